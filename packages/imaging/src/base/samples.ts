/**
 * From a decoder's samples to what a person sees: deep samples go through an intensity window, and
 * transparent pixels are laid on a ground that shows them.
 */
import type { IntensityWindow } from './view.js';

/** Rows of interleaved samples: one or three colours, then alpha if there is one, then any others. */
export interface Samples {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly colours: 1 | 3;
  readonly alpha: boolean;
  /** A Uint8Array holds values for display. Any other array holds deep samples. */
  readonly data: ArrayLike<number>;
  /** Black and white by the file's own account. Alpha runs from 0 to the second. */
  readonly range: IntensityWindow;
  /** True if the low end of the range is white. */
  readonly isInverted?: boolean;
  /** In deep samples, a value that marks missing data. It is treated as NaN. */
  readonly noData?: number;
  /** For deep samples, the file's own mapping to the range from 0 to 1. A view's `window` replaces it. */
  readonly toneCurve?: (value: number) => number;
  /** If several pages or channels were reduced to these samples, the SHA-256 of all their samples. */
  readonly digest?: string;
  /** True if the channels are red, green and blue, followed by constant ones. Their composite then hides nothing. */
  readonly isPaddedRgb?: boolean;
  /** An EXIF orientation that the decoder has not applied. */
  readonly orientation?: number;
  /** An ICC profile that the decoder has not applied. */
  readonly profile?: Uint8Array;
}

/** An opaque image of 8-bit samples. Grey stays one channel until it is small. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly colours: 1 | 3;
  readonly data: Uint8Array;
}

/** The share of samples at each end that may be outliers, such as a sensor's dead and hot pixels. */
const OUTLIERS = 0.001;
const MAX_PROBES = 1 << 16;
const NEARLY_WHITE = 224;

export function getIntegerRange(bitDepth: number, isSigned: boolean): IntensityWindow {
  const min = isSigned ? -(2 ** (bitDepth - 1)) : 0;
  return [min, min + 2 ** bitDepth - 1];
}

/** Converts the first three channels in place, from full-range YCbCr with the BT.601 coefficients. */
export function convertYcbcrToRgb(
  data: { [index: number]: number; length: number },
  channelCount: number,
  maxValue: number,
): void {
  const clampValue = (value: number): number => Math.max(0, Math.min(maxValue, Math.round(value)));
  const neutral = (maxValue + 1) / 2;
  for (let index = 0; index < data.length; index += channelCount) {
    const [luma, blue, red] = [data[index], data[index + 1] - neutral, data[index + 2] - neutral];
    data[index] = clampValue(luma + 1.402 * red);
    data[index + 1] = clampValue(luma - 0.344136 * blue - 0.714136 * red);
    data[index + 2] = clampValue(luma + 1.772 * blue);
  }
}

export function toPixels(samples: Samples, window?: IntensityWindow): Pixels {
  const { width, height, channels, colours, data, range, isInverted } = samples;
  const deep = !(data instanceof Uint8Array);
  if (!deep && channels === colours && range[1] === 255 && !isInverted)
    return { width, height, colours, data };

  if (deep && !window && samples.toneCurve) return applyToneCurve(samples, samples.toneCurve);

  const [low, high] = deep ? (window ?? usedRange(samples)) : range;
  const [black, white] = isInverted ? [high, low] : [low, high];
  const gain = 255 / (white - black);
  const noData = deep ? (samples.noData ?? NaN) : NaN;
  // A clamped array rounds, saturates, and turns NaN into black.
  const levels = new Uint8ClampedArray(width * height * colours);
  for (let colour = 0; colour < colours; colour++) {
    for (let from = colour, to = colour; to < levels.length; from += channels, to += colours) {
      if (data[from] !== noData) levels[to] = (data[from] - black) * gain;
    }
  }
  if (samples.alpha) flatten(levels, samples);
  return { width, height, colours, data: new Uint8Array(levels.buffer) };
}

/** `samples` must have one channel. */
function applyToneCurve(
  { width, height, data, isInverted }: Samples,
  toneCurve: (value: number) => number,
): Pixels {
  const levels = new Uint8ClampedArray(width * height);
  const [offset, gain] = isInverted ? [255, -255] : [0, 255];
  for (let index = 0; index < levels.length; index++) levels[index] = offset + gain * toneCurve(data[index]);
  return { width, height, colours: 1, data: new Uint8Array(levels.buffer) };
}

/**
 * The file's own range if the image makes fair use of it: the samples stay about inside it, reach its
 * second quarter and span an eighth of it, and signed samples reach an eighth of it below zero. Otherwise the range
 * of the samples, less outliers.
 */
function usedRange(samples: Samples): IntensityWindow {
  const [black, white] = samples.range;
  const sorted = probeSamples(samples).sort();
  const outliers = Math.floor(sorted.length * OUTLIERS);
  let [low, high] = [sorted[outliers], sorted[sorted.length - 1 - outliers]];
  // On a flat background the outliers are the content. The probes may also all have hit missing data.
  if (!(low < high)) [low, high] = extremes(samples);
  // A constant value is shown as white where it only has to be told from missing data.
  if (low === high && samples.noData !== undefined) return [low - Math.max(1, Math.abs(low)), low];
  if (!(low < high)) return samples.range;
  const eighth = (white - black) / 8;
  const inside = low >= black - eighth && high <= white + eighth;
  const usesSign = black === 0 || low < -eighth;
  const isFairUse = inside && usesSign && high > black + 2 * eighth && high - low >= eighth;
  return isFairUse ? samples.range : [low, high];
}

/** The finite colour samples of visible pixels: of all, or of an even scatter over a large image. */
export function probeSamples({
  width,
  height,
  channels,
  colours,
  alpha,
  data,
  noData,
}: Samples): Float64Array {
  const pixels = width * height;
  const probes = Math.min(pixels, MAX_PROBES);
  const values = new Float64Array(probes * colours);
  let count = 0;
  for (let index = 0; index < probes; index++) {
    // Steps of the golden ratio, unlike a fixed stride, never fall in with columns or stripes.
    const pixel = probes === pixels ? index : Math.floor(((index * 0.6180339887498949) % 1) * pixels);
    const offset = pixel * channels;
    if (alpha && data[offset + colours] === 0) continue;
    for (let colour = 0; colour < colours; colour++) {
      const value = data[offset + colour];
      if (Number.isFinite(value) && value !== noData) values[count++] = value;
    }
  }
  return values.subarray(0, count);
}

function extremes({ channels, colours, alpha, data, noData }: Samples): IntensityWindow {
  let [low, high] = [Infinity, -Infinity];
  for (let at = 0; at < data.length; at += channels) {
    if (alpha && data[at + colours] === 0) continue;
    for (let colour = 0; colour < colours; colour++) {
      const value = data[at + colour];
      if (!Number.isFinite(value) || value === noData) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return [low, high];
}

/** Lays the image on white, or on black if nine tenths of what is drawn is nearly white. */
function flatten(levels: Uint8ClampedArray, { channels, colours, data, range }: Samples): void {
  const opaque = range[1];
  const step = colours >> 1;
  let drawn = 0;
  let white = 0;
  for (let from = colours, to = 0; to < levels.length; from += channels, to += colours) {
    drawn += data[from];
    if (Math.min(levels[to], levels[to + step], levels[to + 2 * step]) >= NEARLY_WHITE) white += data[from];
  }
  const ground = white > 0.9 * drawn ? 0 : 255;
  for (let from = colours, to = 0; to < levels.length; from += channels, to += colours) {
    if (data[from] >= opaque) continue;
    const cover = data[from] / opaque;
    for (let at = to; at < to + colours; at++) levels[at] = ground + (levels[at] - ground) * cover;
  }
}
