import type { Measure } from '@kolmo/distance';
import { EQUAL_SKETCH_SIMILARITY } from '../rerank/diffusion.js';
import { scoreCosine } from '../scoring/sketch-distance.js';
import { scoreDistance } from '../scoring/verdict.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { fitDistanceScale } from './distance-scale.js';
import type { QueryRanker, RankResult } from './ranker.js';

/** The score of the hit at `rank`, before it is capped by those of earlier hits. */
export type MatchScorer = (rank: number, distance: number) => number;

/** Distances this close to that of an image to itself differ by rounding only. */
const COPY_TOLERANCE = 1e-6;

/** The embeddings of fewer images are nearly orthogonal whatever they show, so `auto` then scores by its distances. */
const MIN_SAMPLE_SIZE_FOR_COSINES = 32;

async function createDistanceScorer(
  snapshot: Snapshot,
  ranker: QueryRanker,
  measure: Measure,
): Promise<(distance: number) => number> {
  if (measure.scoreDistance) return measure.scoreDistance;
  const scale = await snapshot.distanceScales.getOrCompute(measure.spec, async () =>
    fitDistanceScale(snapshot, measure, await ranker.reranker.getStatistics()),
  );
  // Without a scale, the next query tries again, since unreadable files may be back by then.
  if (!scale) snapshot.distanceScales.delete(measure.spec);
  const { self = 0, similar = 0, unrelated = 0 } = scale ?? {};
  // The distance of an image to itself is the same for all images only where it is 0.
  return (distance) =>
    self <= COPY_TOLERANCE && distance <= COPY_TOLERANCE
      ? 1
      : scoreDistance(distance, { self, similar, unrelated });
}

export async function createMatchScorer(
  snapshot: Snapshot,
  ranker: QueryRanker,
  measure: Measure,
  { ids, scores = [], similarities, novelty = 0 }: RankResult,
): Promise<MatchScorer> {
  if (scores.length >= ids.length) return (rank) => scores[rank];
  if (similarities && snapshot.space.sampleSize >= MIN_SAMPLE_SIZE_FOR_COSINES) {
    const { similarDistance } = snapshot.space.calibration;
    return (rank, distance) =>
      scores[rank] ??
      // An exact copy that was not verified: of a uniform image, or one of very many.
      (similarities[rank] === EQUAL_SKETCH_SIMILARITY && distance === 0
        ? 1
        : scoreCosine(similarities[rank], novelty, similarDistance));
  }
  const scoreByDistance = await createDistanceScorer(snapshot, ranker, measure);
  return (rank, distance) => scores[rank] ?? scoreByDistance(distance);
}
