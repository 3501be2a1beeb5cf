/**
 * Decides which of two copies is closer to the original. Each kind of evidence adds to an advantage whose unit is
 * the natural logarithm of a ratio of real pixels: a weight of 0.7 offsets twice the real detail.
 */
import { alignFingerprints } from '../copy/distance.js';
import { findOrientation, type Interval, MIRROR_ACROSS, MIRROR_DOWN, SWAP_AXES } from '../copy/geometry.js';
import { type AlignedPair, removeOrientation } from '../copy/hypothesis.js';
import { invertHomography } from '../keypoints/homography.js';
import { compareColour, compareOverlays } from './appearance.js';
import { classifyCorners } from './corners.js';
import { classifyMargins } from './margins.js';
import { type AxisProfile, unpackProfile } from './profile.js';
import { getBandVariance } from './spectrum.js';

const { abs, log, max, min, sign, tanh } = Math;

const WEIGHTS = { colour: 2.5, padding: 1, extraScene: 2.5, resampling: 0.1, overlay: 0.01, encoding: 0.001 };
/** Below this logarithm of the ratio of pixels in the shared area, two images have the same scale. */
const SAME_SCALE = 0.05;
/** Below this shear, the edges of two images are parallel. */
const MIN_TILT = 0.02;
/** The variance that rounding to 8 bits adds to a band. */
const VARIANCE_FLOOR = 0.02;
const LOSSY_FORMATS = new Set(['jpeg', 'heic', 'avif', 'webp']);

/** Frequencies as fractions of a Nyquist frequency. */
type Band = readonly [low: number, high: number];

const BANDS = {
  coarse: [0.1, 0.35],
  medium: [0.35, 0.7],
  fine: [0.7, 1],
  belowNyquist: [0.7, 0.85],
  aboveNyquist: [1, 1.2],
} satisfies Record<string, Band>;
/** Logarithms of a loss of fine detail: one that shows a HEIC to be the copy, and one that does so for any file. */
const DETAIL_LOSS = { heic: 0.5, anyFormat: 1 };

export interface FileEncoding {
  readonly format: string;
  readonly byteSize: number;
}

export interface CopyEvidence extends FileEncoding {
  /** The feature of the measure `copy`. */
  readonly fingerprint: Uint8Array;
  /** The feature of `fidelityMeasure`. */
  readonly profile: Uint8Array;
}

/** One image of an aligned pair, with its axes in the order of the outer image's. */
interface AlignedImage extends FileEncoding {
  readonly checksum: number;
  readonly axes: readonly AxisProfile[];
  readonly sharedSpans: readonly Interval[];
  /** In pixels. */
  readonly sharedLengths: readonly number[];
}

function describeImage(image: CopyEvidence, spans: Interval[], orientation: number): AlignedImage {
  const { checksum, axes: storedAxes } = unpackProfile(image.profile);
  const axes = orientation & SWAP_AXES ? storedAxes.toReversed() : storedAxes;
  const sharedSpans = spans.map(([start, end], axis): Interval => {
    const isMirrored = orientation & [MIRROR_ACROSS, MIRROR_DOWN][axis];
    return isMirrored ? [max(0, 1 - end), min(1, 1 - start)] : [max(0, start), min(1, end)];
  });
  const sharedLengths = sharedSpans.map(([start, end], axis) => (end - start) * axes[axis].length);
  return { ...image, checksum, axes, sharedSpans, sharedLengths };
}

/** The logarithm of the variance in a band, whose limits are fractions of the Nyquist frequency of `reference`. */
function measureBand(image: AlignedImage, reference: AlignedImage, [low, high]: Band): number {
  const variances = image.axes.map(({ spectrum }, axis) => {
    const scale = reference.sharedLengths[axis] / image.sharedLengths[axis];
    return getBandVariance(spectrum, low * scale, high * scale);
  });
  return log(VARIANCE_FLOOR + variances[0] + variances[1]);
}

/** The logarithm of the ratio of the variance in a band of `image` to that of `reference`, at equal contrast. */
function compareBand(image: AlignedImage, reference: AlignedImage, band: Band): number {
  const [imageLevel, referenceLevel] = [image, reference].map(
    (one) => measureBand(one, reference, band) - measureBand(one, reference, BANDS.coarse),
  );
  return imageLevel - referenceLevel;
}

/**
 * A resampling filter weakens the frequencies just below the smaller image's Nyquist frequency, so the source has
 * more of them; sharpening raises the medium frequencies as well, and so cancels out. The spectrum of an enlargement
 * also drops steeply across that frequency. The coefficients are from a logistic regression on photos that were
 * enlarged or shrunk with common filters, with and without sharpening.
 */
function isEnlargement(larger: AlignedImage, smaller: AlignedImage): boolean {
  const [fine, medium] = [BANDS.fine, BANDS.medium].map((band) => compareBand(larger, smaller, band));
  const slope =
    measureBand(larger, smaller, BANDS.aboveNyquist) - measureBand(larger, smaller, BANDS.belowNyquist);
  // In a soft image the fine band holds only compression noise. Then the larger file is the safe choice, unless it
  // has lost medium frequencies too.
  const sharpness = measureBand(smaller, smaller, BANDS.fine) - measureBand(smaller, smaller, BANDS.medium);
  if (sharpness < -2.5 && medium > -0.06) return false;
  const excess = fine - 1.2 * medium;
  return excess < 0 && slope < -0.5 && excess + 0.33 * slope + 0.57 < 0;
}

function compareResolution(first: AlignedImage, second: AlignedImage): number {
  const pixelRatio = log(
    (first.sharedLengths[0] * first.sharedLengths[1]) / (second.sharedLengths[0] * second.sharedLengths[1]),
  );
  if (abs(pixelRatio) < SAME_SCALE) return 0;
  const [larger, smaller] = pixelRatio > 0 ? [first, second] : [second, first];
  return isEnlargement(larger, smaller) ? -sign(pixelRatio) * WEIGHTS.resampling : pixelRatio;
}

/** From −1 to 1: the tie-break between two encodings of the same view at the same scale. */
function compareEncodings(first: AlignedImage, second: AlignedImage): number {
  // A trim of a few pixels is within the error of the alignment.
  const [firstArea, secondArea] = [first, second].map(({ axes }) => axes[0].length * axes[1].length);
  if (firstArea !== secondArea) return sign(firstArea - secondArea);
  const lossy = Number(LOSSY_FORMATS.has(first.format)) - Number(LOSSY_FORMATS.has(second.format));
  // Only a lossless export of a lossy file reproduces its samples exactly.
  if (lossy !== 0 && first.checksum === second.checksum) return lossy;
  // Cameras write HEIC, and a conversion from it takes more bytes for no more detail.
  const heic = Number(first.format === 'heic') - Number(second.format === 'heic');
  const detail = (compareBand(first, second, BANDS.fine) - compareBand(second, first, BANDS.fine)) / 2;
  if (heic !== 0 && heic * detail > -DETAIL_LOSS.heic) return heic;
  return abs(detail) > DETAIL_LOSS.anyFormat ? sign(detail) : tanh(log(first.byteSize / second.byteSize));
}

function compareAligned(outerImage: CopyEvidence, innerImage: CopyEvidence, pair: AlignedPair): number {
  const [a, b, c, d, e, f] = removeOrientation(pair.map);
  // The middles of the inner image's edges, on the outer image.
  const spans: Interval[] = [
    [c + b / 2, c + b / 2 + a],
    [f + d / 2, f + d / 2 + e],
  ];
  const inverseSpans = spans.map(([start, end]): Interval => [
    -start / (end - start),
    (1 - start) / (end - start),
  ]);
  const outer = describeImage(outerImage, spans, 0);
  const inner = describeImage(innerImage, inverseSpans, findOrientation(pair.map));
  const framings =
    max(abs(b), abs(d)) < MIN_TILT
      ? [outer, inner].map(({ axes, sharedSpans }) => classifyMargins(axes, sharedSpans))
      : [classifyCorners(pair.outer, invertHomography(pair.map)), classifyCorners(pair.inner, pair.map)];
  const [outerFraming, innerFraming] = framings.map(
    ({ extraScene, isPadded }) => WEIGHTS.extraScene * extraScene - WEIGHTS.padding * Number(isPadded),
  );
  return (
    outerFraming -
    innerFraming +
    compareResolution(outer, inner) +
    WEIGHTS.colour * compareColour(pair) +
    WEIGHTS.overlay * compareOverlays(pair) +
    WEIGHTS.encoding * compareEncodings(outer, inner)
  );
}

/** Positive if `first` is the better file to keep, negative if `second` is. The two must be copies under `copy`. */
export function compareFidelity(first: CopyEvidence, second: CopyEvidence): number {
  const pair = alignFingerprints(first.fingerprint, second.fingerprint);
  if (!pair) return 0;
  return pair.outer === first.fingerprint
    ? compareAligned(first, second, pair)
    : -compareAligned(second, first, pair);
}
