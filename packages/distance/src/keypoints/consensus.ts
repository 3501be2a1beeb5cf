/**
 * Finds the homography that most correspondences agree with. A keypoint has a scale and an angle, so one
 * correspondence gives a similarity. The best of those hypotheses are refitted to their inliers repeatedly, as in
 * locally optimised RANSAC (Chum, Matas and Kittler), but without random choices.
 */
import type { Correspondence } from './correspondences.js';
import { fitHomography, mapPoint, MODELS, type Homography, type Model } from './homography.js';

const HYPOTHESIS_COUNT = 40;
const REFINED_COUNT = 3;
const MIN_SUPPORT = 5;
/** A similarity from one correspondence errs by up to this share of the distance from it. */
const HYPOTHESIS_ERROR = 0.25;
/** How far a pair's rotation may differ from a hypothesis, and its direction and scale from a homography's. */
const MIN_ROTATION_COSINE = Math.cos(0.6);
const MIN_NORMAL_COSINE = Math.cos(0.45);
const MAX_SCALE_RATIO = 1.5;
/** The greatest ratio of a homography's stretch along two axes. */
const MAX_ANISOTROPY = 5;
/** An inlier's greatest error in the target is `pixels` plus `scales` times its keypoint's scale. */
const TOLERANCE = { pixels: 1, scales: 0.7 };
/** The multiples of the tolerance in successive rounds of refitting. */
const TOLERANCE_SCHEDULE = [6, 3, 1.2];
/** The schedule is repeated while it multiplies the inliers by this much. */
const MIN_GROWTH = 1.05;
const MAX_PASSES = 6;
/** At the tolerance, a pair has 1 / (1 + this) of its weight in the next fit. */
const OUTLIER_DAMPING = 6;
const PARAMETER_COST = 6;
/** With fewer inliers than this, triples of the best `TRIPLE_SEED_COUNT` correspondences are tried too. */
const CONCLUSIVE_COUNT = 40;
const TRIPLE_SEED_COUNT = 28;
/** The fewest inliers to which each model is fitted. */
const MIN_PAIRS = { [MODELS.affine]: 7, [MODELS.projective]: 14 };

interface Inlier extends Pick<Correspondence, 'from' | 'to'> {
  readonly weight: number;
}

export interface Consensus {
  readonly homography: Homography;
  readonly model: Model;
  readonly inliers: readonly Inlier[];
}

function getTolerance({ to }: Correspondence): number {
  return TOLERANCE.pixels + TOLERANCE.scales * to.scale;
}

function createInlier(pair: Correspondence, squaredError: number): Inlier {
  return { from: pair.from, to: pair.to, weight: 1 / ((1 + squaredError) * getTolerance(pair) ** 2) };
}

function findSupport(pairs: readonly Correspondence[], seed: Correspondence): Inlier[] {
  const scale = seed.to.scale / seed.from.scale;
  const { cosine, sine } = seed;
  const support: Inlier[] = [];
  for (const pair of pairs) {
    const x = scale * (pair.from.x - seed.from.x);
    const y = scale * (pair.from.y - seed.from.y);
    const errorX = seed.to.x + cosine * x - sine * y - pair.to.x;
    const errorY = seed.to.y + sine * x + cosine * y - pair.to.y;
    // The position rejects the most pairs, so testing it first makes the branches predictable.
    if (errorX ** 2 + errorY ** 2 > HYPOTHESIS_ERROR ** 2 * (x * x + y * y) + 4 * getTolerance(pair) ** 2)
      continue;
    if (pair.cosine * cosine + pair.sine * sine < MIN_ROTATION_COSINE) continue;
    const ratio = pair.to.scale / (scale * pair.from.scale);
    if (ratio <= MAX_SCALE_RATIO && ratio >= 1 / MAX_SCALE_RATIO) support.push(createInlier(pair, 0));
  }
  return support;
}

/** Each target keypoint is in at most one inlier. */
function findInliers(pairs: readonly Correspondence[], h: Homography, toleranceFactor: number): Inlier[] {
  const inliers: Inlier[] = [];
  for (const pair of pairs) {
    const { from, to } = pair;
    const w = h[6] * from.x + h[7] * from.y + h[8];
    const x = (h[0] * from.x + h[1] * from.y + h[2]) / w;
    const y = (h[3] * from.x + h[4] * from.y + h[5]) / w;
    const error = ((x - to.x) ** 2 + (y - to.y) ** 2) / (toleranceFactor * getTolerance(pair)) ** 2;
    if (!(w > 0 && error <= MAX_ANISOTROPY) || inliers.at(-1)?.to === to) continue;
    // The Jacobian of the homography.
    const xx = (h[0] - h[6] * x) / w;
    const xy = (h[1] - h[7] * x) / w;
    const yx = (h[3] - h[6] * y) / w;
    const yy = (h[4] - h[7] * y) / w;
    // Its singular values are the sum and the difference of these. A stretch displaces keypoints, so it loosens the tolerance.
    const rotating = Math.sqrt((xx + yy) ** 2 + (yx - xy) ** 2) / 2;
    const stretching = Math.sqrt((xx - yy) ** 2 + (yx + xy) ** 2) / 2;
    const anisotropy = (rotating + stretching) / (rotating - stretching);
    if (error > anisotropy || anisotropy > MAX_ANISOTROPY) continue;
    const ratio = to.scale / (from.scale * Math.sqrt(xx * yy - xy * yx));
    // A gradient is a normal, so it maps by the cofactor matrix.
    const normalX = yy * Math.cos(from.angle) - yx * Math.sin(from.angle);
    const normalY = xx * Math.sin(from.angle) - xy * Math.cos(from.angle);
    const cosine =
      (normalX * Math.cos(to.angle) + normalY * Math.sin(to.angle)) / Math.sqrt(normalX ** 2 + normalY ** 2);
    if (cosine >= MIN_NORMAL_COSINE && ratio <= MAX_SCALE_RATIO && ratio >= 1 / MAX_SCALE_RATIO)
      inliers.push(createInlier(pair, OUTLIER_DAMPING * error));
  }
  return inliers;
}

function listModels(pairCount: number): Model[] {
  return Object.values(MODELS).filter(
    (model) => model === MODELS.similarity || pairCount >= MIN_PAIRS[model],
  );
}

/** By the Bayesian information criterion. A model with needless parameters extrapolates badly to the corners. */
function fitSimplestModel(inliers: readonly Inlier[]): Omit<Consensus, 'inliers'> {
  const fits = listModels(inliers.length).map((model) => {
    const homography = fitHomography(inliers, model);
    const squaredError = inliers.reduce((sum, { from, to, weight }) => {
      const { x, y } = mapPoint(homography, from);
      return sum + weight * ((x - to.x) ** 2 + (y - to.y) ** 2);
    }, 1e-6);
    return { homography, model, cost: 2 * inliers.length * Math.log(squaredError) + PARAMETER_COST * model };
  });
  return fits.reduce((best, fit) => (fit.cost < best.cost ? fit : best));
}

/** Under perspective, the inliers spread outward from the hypothesis over several passes. */
function refineSupport(pairs: readonly Correspondence[], support: readonly Inlier[]): Consensus | undefined {
  let inliers = support;
  for (
    let pass = 0, previousCount = 0;
    pass < MAX_PASSES && inliers.length > MIN_GROWTH * previousCount;
    pass++
  ) {
    previousCount = pass === 0 ? MIN_SUPPORT : inliers.length;
    let refined = inliers;
    for (const toleranceFactor of TOLERANCE_SCHEDULE) {
      const model = refined === support ? MODELS.affine : listModels(refined.length).at(-1)!;
      refined = findInliers(pairs, fitHomography(refined, model), toleranceFactor);
      if (refined.length < MIN_SUPPORT) break;
    }
    if (pass === 0 || refined.length > inliers.length) inliers = refined;
  }
  if (inliers.length < MIN_SUPPORT) return undefined;
  const { homography, model } = fitSimplestModel(inliers);
  return { homography, model, inliers: findInliers(pairs, homography, 1) };
}

/** The affine map of three correspondences. Undefined if they are nearly collinear. */
function solveAffine(a: Correspondence, b: Correspondence, c: Correspondence): Homography | undefined {
  const [x1, y1, x2, y2] = [
    b.from.x - a.from.x,
    b.from.y - a.from.y,
    c.from.x - a.from.x,
    c.from.y - a.from.y,
  ];
  const [u1, v1, u2, v2] = [b.to.x - a.to.x, b.to.y - a.to.y, c.to.x - a.to.x, c.to.y - a.to.y];
  const area = x1 * y2 - x2 * y1;
  if (Math.abs(area) < 50 * a.from.scale ** 2) return undefined;
  const [xx, xy] = [(u1 * y2 - u2 * y1) / area, (u2 * x1 - u1 * x2) / area];
  const [yx, yy] = [(v1 * y2 - v2 * y1) / area, (v2 * x1 - v1 * x2) / area];
  return [
    xx,
    xy,
    a.to.x - xx * a.from.x - xy * a.from.y,
    yx,
    yy,
    a.to.y - yx * a.from.x - yy * a.from.y,
    0,
    0,
    1,
  ];
}

/** No similarity approximates a steep view, so these hypotheses come from triples. */
function listAffineSupports(pairs: readonly Correspondence[], seeds: readonly Correspondence[]): Inlier[][] {
  const scales = Float64Array.from(seeds, ({ from, to }) => to.scale / from.scale);
  // Every inlier's scale is near that of the affine map, so this rejects most triples before they are solved.
  const areScalesNear = (a: number, b: number): boolean =>
    scales[a] <= MAX_SCALE_RATIO ** 2 * scales[b] && scales[b] <= MAX_SCALE_RATIO ** 2 * scales[a];
  const supports: Inlier[][] = [];
  for (let third = 2; third < seeds.length; third++) {
    for (let second = 1; second < third; second++) {
      if (!areScalesNear(second, third)) continue;
      for (let first = 0; first < second && supports.length < HYPOTHESIS_COUNT; first++) {
        if (!areScalesNear(first, second) || !areScalesNear(first, third)) continue;
        if (seeds[first].cosine * seeds[second].cosine + seeds[first].sine * seeds[second].sine < 0.5)
          continue;
        const triple = [seeds[first], seeds[second], seeds[third]] as const;
        const affine = solveAffine(...triple);
        if (affine && findInliers(triple, affine, 1).length === 3)
          supports.push(findInliers(pairs, affine, 3));
      }
    }
  }
  return supports;
}

function refineBest(
  pairs: readonly Correspondence[],
  supports: Inlier[][],
  best?: Consensus,
): Consensus | undefined {
  let refinedCount = 0;
  for (const support of supports.sort((a, b) => b.length - a.length)) {
    const known = new Set(best?.inliers.map(({ to }) => to));
    if (refinedCount === REFINED_COUNT || support.length < Math.max(MIN_SUPPORT, known.size / 2)) break;
    if (support.filter(({ to }) => known.has(to)).length > 0.7 * support.length) continue;
    refinedCount++;
    const consensus = refineSupport(pairs, support);
    if (consensus && consensus.inliers.length > known.size) best = consensus;
  }
  return best;
}

export function findConsensus(pairs: readonly Correspondence[]): Consensus | undefined {
  const seeds = pairs
    .toSorted((a, b) => a.distance - a.margin - (b.distance - b.margin))
    .slice(0, HYPOTHESIS_COUNT);
  const best = refineBest(
    pairs,
    seeds.map((seed) => findSupport(pairs, seed)),
  );
  if (best && best.inliers.length >= CONCLUSIVE_COUNT) return best;
  return refineBest(pairs, listAffineSupports(pairs, seeds.slice(0, TRIPLE_SEED_COUNT)), best);
}
