/**
 * Tells a watermark from a change of the scene. A watermark is an intricate, translucent pattern on a small part of
 * one image. It adds edges and hides none, whereas an object that appears or moves hides what lies behind it.
 */
import type { SampleRegion } from '../copy/geometry.js';
import { computeComplexity } from './document.js';
import type { Changes } from './windows.js';

const { abs, max, min } = Math;

/** Samples that differ by more levels than this are part of the change. */
const MIN_DIFFERENCE = 10;
const MAX_AREA_SHARE = 0.15;
/** The shape is where the difference exceeds `contrastFraction` of the contrast, which is this quantile of the differences. */
const SHAPE = { quantile: 0.95, minContrast: 17, contrastFraction: 0.35, minComplexity: 80 };
/** At most `maxShare` of the change may need an opacity above `max`. */
const OPACITY = { max: 0.72, maxShare: 0.08 };
/** An edge has at least `minGradient`, and is hidden where the other image keeps less than `minTransmission` of it. */
const EDGE = { minGradient: 12, minTransmission: 0.25 };
/** A watermark may hide `byChance` of the edges under it, or up to `max` of them if that is at most `ofAdded` of those that it adds. */
const HIDDEN_SHARES = { byChance: 0.05, max: 0.12, ofAdded: 0.2 };
/** `max` applies only to shapes as intricate as a word. */
const MIN_TEXT_COMPLEXITY = 220;
/** `byChance` applies only up to this median mismatch. Two shots of a still scene exceed it. */
const MAX_EXACT_MEDIAN = 0.004;
/** On a flat ground, noise decides the few edges. This share of the change is counted as further edges. */
const PRIOR_EDGE_SHARE = 0.05;

/** Of one image's samples within the change. */
interface SampleCounts {
  /** Those that only a nearly opaque layer could turn into the other image's. */
  readonly opaque: number;
  readonly edges: number;
  readonly hiddenEdges: number;
}

function countSamples(
  image: Float32Array,
  other: Float32Array,
  indices: readonly number[],
  width: number,
): SampleCounts {
  const getSquaredGradient = (samples: Float32Array, index: number): number =>
    (samples[index + 1] - samples[index - 1]) ** 2 + (samples[index + width] - samples[index - width]) ** 2;
  const counts = { opaque: 0, edges: PRIOR_EDGE_SHARE * indices.length, hiddenEdges: 0 };
  for (const index of indices) {
    const difference = other[index] - image[index];
    if (abs(difference) > OPACITY.max * (difference > 0 ? 255 - image[index] : image[index])) counts.opaque++;
    const gradient = getSquaredGradient(image, index);
    if (gradient < EDGE.minGradient ** 2) continue;
    counts.edges++;
    if (getSquaredGradient(other, index) < EDGE.minTransmission ** 2 * gradient) counts.hiddenEdges++;
  }
  return counts;
}

/** `first` and `second` are the samples of the registered planes. */
export function isWatermark(
  first: Float32Array,
  second: Float32Array,
  region: SampleRegion,
  { windows, medianMismatch }: Changes,
): boolean {
  const { width, height, spans } = region;
  const mask = new Uint8Array(first.length);
  const indices: number[] = [];
  for (const { x, y, side } of windows) {
    for (let row = y; row < min(height, y + side); row++) {
      const end = row * width + min(x + side, spans[2 * row + 1]);
      for (let index = row * width + max(x, spans[2 * row]); index < end; index++) {
        if (mask[index] || abs(first[index] - second[index]) <= MIN_DIFFERENCE) continue;
        mask[index] = 1;
        indices.push(index);
      }
    }
  }
  if (indices.length > MAX_AREA_SHARE * region.sampleCount) return false;
  // Noise around a plain shape must not make it look intricate.
  const differences = Float32Array.from(indices, (index) => abs(first[index] - second[index]));
  const contrast = differences.toSorted()[Math.floor(SHAPE.quantile * indices.length)];
  indices.forEach(
    (index, rank) => (mask[index] = Number(differences[rank] > SHAPE.contrastFraction * contrast)),
  );
  const complexity = computeComplexity(mask, width);
  if (!(contrast >= SHAPE.minContrast) || complexity < SHAPE.minComplexity) return false;
  const [clean, covered] = [
    countSamples(first, second, indices, width),
    countSamples(second, first, indices, width),
  ].sort((a, b) => a.hiddenEdges - b.hiddenEdges);
  const maxHiddenCount = max(
    medianMismatch <= MAX_EXACT_MEDIAN ? HIDDEN_SHARES.byChance * clean.edges : 0,
    min(
      (complexity < MIN_TEXT_COMPLEXITY ? HIDDEN_SHARES.byChance : HIDDEN_SHARES.max) * clean.edges,
      HIDDEN_SHARES.ofAdded * covered.hiddenEdges,
    ),
  );
  return clean.opaque <= OPACITY.maxShare * indices.length && clean.hiddenEdges <= maxHiddenCount;
}
