/** Scores images by the votes of an example's keypoints that agree on one rotation, scale and translation. */
import { readKeypoints, type KeypointFrame } from '@kolmo/distance/keypoints';
import { collectVotes, MAX_SIGNATURE_DISTANCE, VOTE_FIELDS, VOTE_WORDS, type Votes } from './lookup.js';
import { POSE_SCALES, POSE_STEPS } from './posting.js';
import type { Segment } from './segment.js';

const MIN_AGREEING_COUNT = 2;
/** Only this many images, those with the greatest total weight, have their votes' geometry checked. */
const MAX_CHECKED_IMAGES = 1000;
/** An image's heaviest votes each propose a transformation. */
const HYPOTHESIS_COUNT = 6;
/** These allow for the quantisation of poses, and for perspective. */
const MAX_ROTATION = 0.55;
const MAX_SCALE_RATIO = 1.7;
const POSITION_ERROR = { steps: 1.2, relative: 0.35 };

const DISTANCE_WEIGHTS = Array.from({ length: MAX_SIGNATURE_DISTANCE + 1 }, (_, distance) =>
  Math.exp(-((distance / 4) ** 2)),
);

export interface Candidate {
  readonly id: number;
  readonly score: number;
}

/** A keypoint that votes for many images, as a letter or a logo does, counts less for each. */
function weighVotes(votes: Votes, queryCount: number): Float32Array {
  const counts = new Int32Array(queryCount);
  for (let word = 0; word < votes.length; word += VOTE_WORDS) counts[votes[word + VOTE_FIELDS.query]]++;
  const queryWeights = Float32Array.from(counts, (count) => 1 / Math.sqrt(count + 1));
  const weights = new Float32Array(votes.length / VOTE_WORDS);
  for (let vote = 0, word = 0; vote < weights.length; vote++, word += VOTE_WORDS)
    weights[vote] =
      queryWeights[votes[word + VOTE_FIELDS.query]] * DISTANCE_WEIGHTS[votes[word + VOTE_FIELDS.pose] >> 16];
  return weights;
}

/** The indices of the votes of each slot that is worth checking. */
function groupVotes(votes: Votes, weights: Float32Array, slotCount: number): Map<number, number[]> {
  const [totals, counts] = [new Float32Array(slotCount), new Int32Array(slotCount)];
  const slots: number[] = [];
  for (let vote = 0; vote < weights.length; vote++) {
    const slot = votes[VOTE_WORDS * vote + VOTE_FIELDS.slot];
    totals[slot] += weights[vote];
    if (++counts[slot] === MIN_AGREEING_COUNT) slots.push(slot);
  }
  const minTotal =
    Float32Array.from(slots, (slot) => totals[slot])
      .sort()
      .at(-MAX_CHECKED_IMAGES) ?? 0;
  const groups = new Map<number, number[]>();
  for (let vote = 0; vote < weights.length; vote++) {
    const slot = votes[VOTE_WORDS * vote + VOTE_FIELDS.slot];
    if (totals[slot] >= minTotal && counts[slot] >= MIN_AGREEING_COUNT)
      groups.getOrInsertComputed(slot, () => []).push(vote);
  }
  return groups;
}

/** The total weight of the votes of `group` that agree with `seed`, or 0 if they are too few. */
function scoreHypothesis(
  votes: Votes,
  weights: Float32Array,
  frames: readonly KeypointFrame[],
  group: number[],
  seed: number,
): number {
  const seedQuery = votes[VOTE_WORDS * seed + VOTE_FIELDS.query];
  const seedPose = votes[VOTE_WORDS * seed + VOTE_FIELDS.pose];
  const seedFrame = frames[seedQuery >> 1];
  const sign = seedQuery & 1 ? -1 : 1;
  const stepAngle = (2 * Math.PI) / POSE_STEPS;
  const rotation =
    (((seedPose >> 8) & 15) + 0.5) * stepAngle - sign * seedFrame.angle + (seedQuery & 1) * Math.PI;
  const scale = POSE_SCALES[(seedPose >> 12) & 15] / seedFrame.scale;
  const cosine = scale * Math.cos(rotation);
  const sine = scale * Math.sin(rotation);
  let score = 0;
  let count = 0;
  let previousQuery = -1;
  for (const vote of group) {
    const query = votes[VOTE_WORDS * vote + VOTE_FIELDS.query];
    if ((query ^ seedQuery) & 1 || query === previousQuery) continue;
    const pose = votes[VOTE_WORDS * vote + VOTE_FIELDS.pose];
    const frame = frames[query >> 1];
    const turns =
      ((((pose >> 8) & 15) - ((seedPose >> 8) & 15)) * stepAngle - sign * (frame.angle - seedFrame.angle)) /
      (2 * Math.PI);
    if (Math.abs(turns - Math.round(turns)) > MAX_ROTATION / (2 * Math.PI)) continue;
    const ratio = POSE_SCALES[(pose >> 12) & 15] / (scale * frame.scale);
    if (ratio > MAX_SCALE_RATIO || ratio < 1 / MAX_SCALE_RATIO) continue;
    const x = sign * (frame.x - seedFrame.x);
    const y = frame.y - seedFrame.y;
    const errorX = cosine * x - sine * y - ((pose & 15) - (seedPose & 15));
    const errorY = sine * x + cosine * y - (((pose >> 4) & 15) - ((seedPose >> 4) & 15));
    if (
      errorX ** 2 + errorY ** 2 >
      POSITION_ERROR.steps ** 2 + (POSITION_ERROR.relative * scale) ** 2 * (x * x + y * y)
    )
      continue;
    score += weights[vote];
    count++;
    previousQuery = query;
  }
  return count >= MIN_AGREEING_COUNT ? score : 0;
}

/** The best first. */
export function findCandidates({
  segments,
  feature,
}: {
  segments: readonly Segment[];
  feature: Uint8Array;
}): Candidate[] {
  const { frames } = readKeypoints(feature);
  const votes = collectVotes(segments, feature);
  const weights = weighVotes(votes, 2 * frames.length);
  const slotCount = segments.reduce((sum, { ids }) => sum + ids.length, 0);
  const getId = (slot: number, index = 0): number =>
    segments[index].ids[slot] ?? getId(slot - segments[index].ids.length, index + 1);
  const candidates: Candidate[] = [];
  for (const [slot, group] of groupVotes(votes, weights, slotCount)) {
    const seeds =
      group.length > HYPOTHESIS_COUNT
        ? group.toSorted((a, b) => weights[b] - weights[a]).slice(0, HYPOTHESIS_COUNT)
        : group;
    let score = 0;
    for (const seed of seeds) score = Math.max(score, scoreHypothesis(votes, weights, frames, group, seed));
    if (score > 0) candidates.push({ id: getId(slot), score });
  }
  return candidates.sort((a, b) => b.score - a.score || a.id - b.id);
}
