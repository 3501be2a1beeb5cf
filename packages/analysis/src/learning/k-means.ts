/** Spherical k-means on sketches, seeded as in k-means++ (Arthur and Vassilvitskii, 2007). */
import { splitIntoBatches } from '@kolmo/core';
import {
  addScaled,
  argMax,
  stackRows,
  normalise,
  getRow,
  getRows,
  createMatrix,
  type Matrix,
} from '@kolmo/core/math';
import { seededRandom } from '@kolmo/distance';
import { selectVectors, type ListedVectors } from '@kolmo/index';
import { Workspace, type FixedPointMatrix } from '@kolmo/search/algebra';
import { BATCH_SIZE } from './classifier.js';

const SAMPLE = 8192;
const ROUNDS = 20;

interface Membership {
  readonly cluster: number;
  readonly similarity: number;
}

function assignClusters(
  workspace: Workspace,
  vectors: Matrix | FixedPointMatrix,
  centres: Matrix,
): Membership[] {
  return getRows(workspace.dots(vectors, centres)).map((similarities) => {
    const cluster = argMax(similarities);
    return { cluster, similarity: similarities[cluster] };
  });
}

function chooseSeeds(
  workspace: Workspace,
  sample: Matrix,
  loadedSample: FixedPointMatrix,
  count: number,
): Matrix {
  const random = seededRandom(1);
  const seedDistances = new Float32Array(sample.rows).fill(2);
  const chosen = Array.from({ length: count }, () => {
    let remainder = random() * seedDistances.reduce((sum, distance) => sum + distance * distance, 0);
    const seed = getRow(
      sample,
      Math.max(
        0,
        seedDistances.findIndex((distance) => (remainder -= distance * distance) < 0),
      ),
    );
    const [products] = getRows(workspace.dots(stackRows([seed], sample.columns), loadedSample));
    products.forEach(
      (product, index) => (seedDistances[index] = Math.min(seedDistances[index], Math.max(0, 1 - product))),
    );
    return seed;
  });
  return stackRows(chosen, sample.columns);
}

/** Up to `count` clusters of ids, the largest first, each in descending order of similarity to its centre. */
export function runKMeans({ ids, vectors, count }: ListedVectors & { count: number }): Uint32Array[] {
  const workspace = new Workspace();
  const allPositions = Array.from(ids.keys());
  const sample = selectVectors(vectors, allPositions.slice(0, SAMPLE));
  const loadedSample = workspace.loadMatrix(sample);
  let centres = chooseSeeds(workspace, sample, loadedSample, count);
  for (let round = 0; round < ROUNDS; round++) {
    const sums = createMatrix(count, sample.columns);
    assignClusters(workspace, loadedSample, centres).forEach(({ cluster }, row) =>
      addScaled(getRow(sums, cluster), getRow(sample, row), 1),
    );
    getRows(sums).forEach(normalise);
    centres = sums;
  }
  const members = [...splitIntoBatches(allPositions, BATCH_SIZE)].flatMap((batch) =>
    assignClusters(workspace, selectVectors(vectors, batch), centres),
  );
  const clusters = Array.from({ length: count }, (): number[] => []);
  members.forEach(({ cluster }, index) => clusters[cluster].push(index));
  return clusters
    .filter((positions) => positions.length > 0)
    .sort((a, b) => b.length - a.length)
    .map((positions) =>
      Uint32Array.from(
        positions.sort((a, b) => members[b].similarity - members[a].similarity),
        (index) => ids[index],
      ),
    );
}
