/**
 * Calibrates a measure's distances without labels. A few images of the collection, chosen by content hash, serve as
 * probes: the distances to their nearest neighbours show what "similar" means in this collection.
 */
import { packByteTable } from '@kolmo/core';
import { getBatchSize, type Measure } from '@kolmo/distance';
import { rerankTasks } from '../rerank/task-table.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { getQuantile } from '../scoring/quantile.js';
import type { DistanceScale } from '../scoring/verdict.js';

const PROBE_COUNT = { min: 6, max: 48 };
const BUDGET_MICROSECONDS = 20_000;

/** How many of its nearest sketches a probe is measured against. */
const NEIGHBOUR_COUNT = 3;

/** Sketches cannot preselect for a measure on vectors, so a probe is measured against this many sampled images. */
const VECTOR_SAMPLE_SIZE = 1000;

/** The share of probes whose nearest neighbour is `SIMILAR`. */
const SIMILAR_QUANTILE = 0.92;

/** Where neighbours are about as far as unrelated images, `similar` stops at this share of the way to `unrelated`. */
const MAX_SIMILAR_SHARE = 0.9;

async function findSketchNeighbours({ reader }: Snapshot, id: number): Promise<number[]> {
  const { ids } = await reader.findNearest({
    examples: [await reader.readSketches([id])],
    exampleWeights: [1],
    field: 'embedding',
    limit: NEIGHBOUR_COUNT,
    filter: { excludedIds: [[id]] },
    approximate: true,
  });
  return [...ids];
}

/** Undefined if fewer than two sampled images have the feature. `statistics` are those of a data-dependent measure. */
export async function fitDistanceScale(
  snapshot: Snapshot,
  measure: Measure,
  statistics: Uint8Array | undefined,
): Promise<DistanceScale | undefined> {
  const { reader, featureTables, dependencies } = snapshot;
  const usesSketches = measure.feature.input === 'raster';
  const affordableCount = Math.min(
    BUDGET_MICROSECONDS / (measure.pairMicroseconds * (NEIGHBOUR_COUNT + 2)),
    getBatchSize(measure.feature, Infinity) / (NEIGHBOUR_COUNT + 1),
  );
  const probeCount = Math.max(PROBE_COUNT.min, Math.min(PROBE_COUNT.max, Math.floor(affordableCount)));
  const sampleIds = [...(await reader.sampleIds(usesSketches ? probeCount : VECTOR_SAMPLE_SIZE))];
  const neighbourIds = usesSketches
    ? await Promise.all(sampleIds.map((id) => findSketchNeighbours(snapshot, id)))
    : [];

  const ids = Uint32Array.from(new Set([...sampleIds, ...neighbourIds.flat()]));
  const features: Uint8Array[] = [];
  const positions = new Map<number, number>();
  (await featureTables.loadFeatures(measure, ids)).forEach((feature, index) => {
    if (feature) positions.set(ids[index], features.push(feature) - 1);
  });
  const toPositions = (idList: readonly number[]): number[] =>
    idList.flatMap((id) => positions.get(id) ?? []);
  const sample = toPositions(sampleIds);
  if (sample.length < 2) return undefined;

  // Each list holds the probe itself, an unrelated image, and then the candidates for its nearest neighbour.
  const positionLists = sampleIds
    .flatMap((id, index) => toPositions([id]).map((position) => ({ position, index })))
    .slice(0, probeCount)
    .map(({ position, index }, rank) =>
      Uint32Array.of(
        position,
        sample[(rank + 1) % sample.length],
        ...(usesSketches ? toPositions(neighbourIds[index]) : sample.filter((other) => other !== position)),
      ),
    );
  const task = { spec: measure.spec, table: packByteTable(features), statistics, positionLists };
  const distanceLists = await dependencies.workerPool.run(rerankTasks, 'computeProbeDistances', task);
  const getProbeQuantile = (select: (distances: Float64Array) => number, quantile: number): number =>
    getQuantile(distanceLists.map(select), quantile);
  const self = getProbeQuantile((distances) => distances[0], 0.5);
  const unrelated = Math.max(
    self,
    getProbeQuantile((distances) => distances[1], 0.5),
  );
  // A neighbour that is a copy says nothing about how far similar images are.
  const nearest = getProbeQuantile(
    (distances) => Math.min(distances[1], ...distances.subarray(2).filter((value) => value > distances[0])),
    SIMILAR_QUANTILE,
  );
  const similar = Math.max(self, Math.min(nearest, self + MAX_SIMILAR_SHARE * (unrelated - self)));
  return { self, similar, unrelated };
}
