/**
 * How far two aligned images disagree. Each block with detail has about one vote, however faint the detail is.
 * So the strong edges that two pages of text share do not outweigh their different words, a watermark costs only
 * the blocks that it covers, and an empty ground is no evidence at all.
 */
import { type SampleRegion, visitSamples } from './geometry.js';

const { abs, floor, max, min, sqrt } = Math;

const BLOCKS = 8;
/** The variance of slopes that compression and rounding leave in a flat block. */
const NOISE = 16;
/** A change of tone may raise the contrast of a block by this much. */
const MAX_GAIN = 1.8;
/** Where one block is above this tone and the other is darker but not far below, brightening has clipped it. */
const [WHITE, BRIGHTENING] = [245, { min: 10, max: 90 }];
/** A straight edge that is not parallel to an axis leaves this share of its variance in the other direction. */
const JAGGEDNESS = 0.02;
const MIN_BLOCK_SAMPLES = 4;

/** The samples of two aligned planes, and the region in which both are valid. */
export interface PlanePair {
  readonly inner: Float32Array;
  readonly outer: Float32Array;
  readonly region: SampleRegion;
}

/** The variances of two images' slopes along one axis, and their covariance. */
type Spread = [x: number, y: number, shared: number];

interface Block {
  readonly tones: [x: number, y: number];
  readonly spreads: [across: Spread, down: Spread];
  /** From 0 for a flat block or a straight edge to 1 for corners and texture. */
  readonly texture: number;
}

/** Spreads are taken about the block's mean slope, because smooth shading is no detail. */
function readBlock(
  pair: PlanePair,
  left: number,
  right: number,
  top: number,
  bottom: number,
): Block | undefined {
  const { inner: x, outer: y } = pair;
  const { width: side, spans } = pair.region;
  let count = 0;
  // a and b are the slopes of x and y across; c and d are their slopes down.
  let [sumX, sumY, sumA, sumB, sumC, sumD] = [0, 0, 0, 0, 0, 0];
  let [aa, bb, ab, cc, dd, cd, ac, bd] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let row = top; row < bottom; row++) {
    const end = row * side + min(right, spans[2 * row + 1]);
    for (let index = row * side + max(left, spans[2 * row]); index < end; index++, count++) {
      const a = x[index + 1] - x[index - 1];
      const b = y[index + 1] - y[index - 1];
      const c = x[index + side] - x[index - side];
      const d = y[index + side] - y[index - side];
      sumX += x[index];
      sumY += y[index];
      sumA += a;
      sumB += b;
      sumC += c;
      sumD += d;
      aa += a * a;
      bb += b * b;
      ab += a * b;
      cc += c * c;
      dd += d * d;
      cd += c * d;
      ac += a * c;
      bd += b * d;
    }
  }
  if (count < MIN_BLOCK_SAMPLES) return undefined;
  const about = (products: number, u: number, v: number): number => (products - (u * v) / count) / count;
  const across: Spread = [about(aa, sumA, sumA), about(bb, sumB, sumB), about(ab, sumA, sumB)];
  const down: Spread = [about(cc, sumC, sumC), about(dd, sumD, sumD), about(cd, sumC, sumD)];
  // The smaller eigenvalue of the slopes' covariance is large only where they vary in two directions.
  const [p, q] = [across[0] + across[1], down[0] + down[1]];
  const minEigenvalue =
    (p + q) / 2 - sqrt((p - q) ** 2 / 4 + (about(ac, sumA, sumC) + about(bd, sumB, sumD)) ** 2);
  return {
    tones: [sumX / count, sumY / count],
    spreads: [across, down],
    texture: max(0, minEigenvalue) / (abs(minEigenvalue) + NOISE / 2 + JAGGEDNESS * (p + q)),
  };
}

function isClipped({ tones: [x, y], spreads: [across, down] }: Block): boolean {
  const [bright, dark] = x > y ? [0, 1] : [1, 0];
  const lostDetail = across[bright] + down[bright] < across[dark] + down[dark];
  return lostDetail && max(x, y) > WHITE && abs(x - y) > BRIGHTENING.min && abs(x - y) < BRIGHTENING.max;
}

/** The first column and the column after the last, then the same of the rows. */
function findExtent({ width, height, spans }: SampleRegion): number[][] {
  let [left, right, top, bottom] = [width, 0, height, 0];
  for (let row = 0; row < height; row++) {
    if (spans[2 * row] >= spans[2 * row + 1]) continue;
    [left, right] = [min(left, spans[2 * row]), max(right, spans[2 * row + 1])];
    [top, bottom] = [min(top, row), row + 1];
  }
  return [
    [left, right],
    [top, bottom],
  ];
}

/**
 * From 0 for the same detail to about 1 for unrelated detail, or for far fewer than `minEvidence` blocks of corners
 * and texture that agree. A block with any edge that agrees adds `edgeEvidence` of such a block.
 */
export function computeDetailMismatch(pair: PlanePair, minEvidence: number, edgeEvidence = 0): number {
  const [getColumn, getRow] = findExtent(pair.region).map(
    ([start, end]) =>
      (edge: number): number =>
        start + floor(((end - start) * edge) / BLOCKS),
  );
  // The axes vote apart, as pages of text share their lines but not their words.
  // The initial vote outweighs rounding errors on an axis without any detail.
  const axes = [0, 1].map(() => ({ votes: 1e-3, against: 0 }));
  let evidence = 0;
  for (let index = 0; index < BLOCKS * BLOCKS; index++) {
    const [column, row] = [index % BLOCKS, floor(index / BLOCKS)];
    const block = readBlock(pair, getColumn(column), getColumn(column + 1), getRow(row), getRow(row + 1));
    if (!block || isClipped(block)) continue;
    block.spreads.forEach((spread, axis) => {
      const [weak, strong] = [max(1e-6, min(spread[0], spread[1])), max(1e-6, spread[0], spread[1])];
      const gain = min(MAX_GAIN, sqrt(strong / weak));
      const energy = strong + gain * gain * weak;
      const against = max(0, energy - 2 * gain * spread[2]) / (energy + NOISE);
      axes[axis].votes += energy / (energy + NOISE);
      axes[axis].against += against;
      evidence += (block.texture * max(0, 1 - against)) / 2;
      evidence += edgeEvidence * (energy / (energy + NOISE) - against);
    });
  }
  const agreement = 1 - max(...axes.map(({ votes, against }) => against / votes));
  return 1 - agreement * min(1, evidence / minEvidence);
}

/** The variance of colour differences below which a image counts as grey. */
const GREY = 16;

/** From 0 where the hues agree or either image is grey, to 1 and more where both have colours and they differ. */
export function computeHueMismatch(chroma: readonly PlanePair[]): number {
  let [xx, yy, xy] = [0, 0, 0];
  for (const { inner, outer, region } of chroma) {
    visitSamples(region, (index) => {
      xx += inner[index] ** 2;
      yy += outer[index] ** 2;
      xy += inner[index] * outer[index];
    });
  }
  const both = sqrt(xx * yy);
  return (both - xy) / (both + GREY * max(1, chroma[0].region.sampleCount));
}
