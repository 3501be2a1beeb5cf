/** A Gaussian pyramid in the kernel's memory, and its extrema. */
import type { Raster } from '../base/raster.js';
import type { KeypointKernel } from './kernel.js';

/** An octave has one more level on each side, which only bounds the extrema. */
const LEVELS_PER_OCTAVE = 3;
const LEVEL_COUNT = LEVELS_PER_OCTAVE + 2;
/** The blur of an octave's first level and the blur assumed of a raster, as standard deviations in pixels. */
const BASE_SIGMA = 1;
const RASTER_SIGMA = 0.5;
const MIN_OCTAVE_SIDE = 16;
/** Weaker extrema are JPEG noise. A blob with a contrast of c grey levels has a response of about (c / 4)². */
const MIN_RESPONSE = 0.3;

export interface Octave {
  /** The size of its pixels in pixels of the raster. */
  readonly pixelSize: number;
  readonly width: number;
  readonly height: number;
  readonly stride: number;
  /** The address of its first level. The others follow it. */
  readonly address: number;
}

/** Coordinates are in pixels of the octave. */
export interface Extremum {
  readonly octave: Octave;
  readonly x: number;
  readonly y: number;
  /** Interpolated between levels. */
  readonly level: number;
  readonly response: number;
}

export function getSigma(level: number): number {
  return BASE_SIGMA * Math.exp((Math.LN2 * level) / LEVELS_PER_OCTAVE);
}

export function getLevelAddress({ address, height, stride }: Octave, level: number): number {
  return address + level * height * stride;
}

function allocateOctave(kernel: KeypointKernel, width: number, height: number, pixelSize: number): Octave {
  const stride = 16 * Math.ceil(width / 4) + 32;
  return { pixelSize, width, height, stride, address: kernel.allocate(LEVEL_COUNT * height * stride + 32) };
}

function blurLevel(kernel: KeypointKernel, octave: Octave, from: number, to: number, sigma: number): void {
  const weights = [0, 1, 2, 3, 4].map((offset) => Math.exp(-0.5 * (offset / sigma) ** 2));
  const total = weights.reduce((sum, weight) => sum + 2 * weight, -1);
  kernel.scoped(() =>
    kernel.exports.blur(
      getLevelAddress(octave, from),
      getLevelAddress(octave, to),
      octave.width,
      octave.height,
      octave.stride,
      kernel.put(Float32Array.from(weights, (weight) => weight / total)),
      kernel.allocate(octave.stride + 32),
    ),
  );
}

function createFirstOctave(kernel: KeypointKernel, raster: Raster, enlarges: boolean): Octave {
  const { width, height } = raster;
  const native = allocateOctave(kernel, width, height, 1);
  const luma = getLevelAddress(native, 1);
  kernel.scoped(() => kernel.exports.readLuma(kernel.put(raster.data), luma, width, height, native.stride));
  if (!enlarges) {
    blurLevel(kernel, native, 1, 0, Math.sqrt(BASE_SIGMA ** 2 - RASTER_SIGMA ** 2));
    return native;
  }
  const large = allocateOctave(kernel, 2 * width - 1, 2 * height - 1, 0.5);
  kernel.exports.enlarge(luma, native.stride, large.address, large.width, large.height, large.stride);
  return large;
}

/** With `enlarges`, the first octave has twice the raster's resolution, which finds smaller details. */
export function buildPyramid(kernel: KeypointKernel, raster: Raster, enlarges: boolean): Octave[] {
  const octaves: Octave[] = [];
  for (let octave = createFirstOctave(kernel, raster, enlarges); ;) {
    for (let level = 1; level < LEVEL_COUNT; level++)
      blurLevel(kernel, octave, level - 1, level, Math.sqrt(getSigma(level) ** 2 - getSigma(level - 1) ** 2));
    octaves.push(octave);
    const [width, height] = [Math.ceil(octave.width / 2), Math.ceil(octave.height / 2)];
    if (Math.min(width, height) < MIN_OCTAVE_SIDE) return octaves;
    const next = allocateOctave(kernel, width, height, 2 * octave.pixelSize);
    const source = getLevelAddress(octave, LEVELS_PER_OCTAVE);
    kernel.exports.decimate(source, octave.stride, next.address, width, height, next.stride);
    octave = next;
  }
}

export function findExtrema(kernel: KeypointKernel, octave: Octave): Extremum[] {
  const { address, width, height, stride } = octave;
  return kernel.scoped(() => {
    // Finite differences add about 0.2 to the variance of the blur.
    const gains = Float32Array.from({ length: LEVEL_COUNT }, (_, level) => (getSigma(level) ** 2 + 0.2) ** 2);
    const maxCount = Math.ceil((width * height) / 16);
    const output = kernel.allocate(16 * maxCount);
    const [gainAddress, rows] = [kernel.put(gains), kernel.allocate(3 * LEVEL_COUNT * stride)];
    const count = kernel.exports.detect(
      address,
      width,
      height,
      stride,
      gainAddress,
      MIN_RESPONSE,
      rows,
      output,
      maxCount,
    );
    const values = kernel.view(Float32Array, output, 4 * count);
    const extrema: Extremum[] = [];
    for (let offset = 0; offset < values.length; offset += 4) {
      const level = values[offset + 2];
      extrema.push({ octave, x: values[offset], y: values[offset + 1], level, response: values[offset + 3] });
    }
    return extrema;
  });
}
