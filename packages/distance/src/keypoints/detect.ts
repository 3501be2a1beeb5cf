/** Finds keypoints, and describes each by a histogram of the gradients around it, in the manner of SIFT (Lowe). */
import type { Raster } from '../base/raster.js';
import type { KeypointFrame } from './format.js';
import { getKernel } from './kernel.js';
import { buildPyramid, findExtrema, getLevelAddress, getSigma } from './pyramid.js';
import { selectExtrema } from './select.js';

export const HISTOGRAM_LENGTH = 128;

const MIN_SIDE = 8;
/** The distance between a patch's samples, in units of the keypoint's scale. */
const ORIENTATION_STEP = 0.8;
const DESCRIPTOR_STEP = 1;
/** The cosine of the greatest angle at which a gradient counts for a direction of the histogram. */
const SELECTIVITY = 0.6;
/** Standard deviations in samples: of the weights of directions, of a cell and of the whole patch. */
const SIGMAS = { orientation: 3.5, cell: 2.1, patch: 8 };
const CELL_SPACING = 3.6;

export interface DetectorOptions {
  readonly maxCount: number;
  /** The higher it is, the more evenly the keypoints spread, whatever the contrast. */
  readonly rankPenalty: number;
  /** A raster of fewer pixels is enlarged first. */
  readonly minPixels: number;
  /** A second direction whose density is this share of the first one's gives a second keypoint. */
  readonly minPeakRatio: number;
}

export interface Detection {
  /** By priority. */
  readonly frames: KeypointFrame[];
  /** `HISTOGRAM_LENGTH` values a keypoint. */
  readonly histograms: Int16Array;
}

function getGaussian(distance: number, sigma: number): number {
  return Math.exp(-0.5 * (distance / sigma) ** 2);
}

/** The constant inputs of the kernel's `findOrientations` and `poolGradients`. */
function createTables(): Float32Array[] {
  const createTable = (length: number, getValue: (index: number) => number): Float32Array =>
    Float32Array.from({ length }, (_, index) => getValue(index));
  return [
    createTable(15 * 16, (index) => {
      const radius = Math.hypot((index & 15) - 7, (index >> 4) - 7);
      return radius < 7.5 ? getGaussian(radius, SIGMAS.orientation) : 0;
    }),
    createTable(6 * 64, (index) => {
      const harmonic = 1 + (index >> 6);
      const phase = (harmonic * (index & 31) * Math.PI) / 16;
      return getGaussian(harmonic, 3.5) * (index & 32 ? Math.sin(phase) : Math.cos(phase));
    }),
    createTable(
      15 * 4,
      (index) =>
        getGaussian((index >> 2) - 7 - CELL_SPACING * ((index & 3) - 1.5), SIGMAS.cell) *
        getGaussian((index >> 2) - 7, SIGMAS.patch),
    ),
  ];
}

let tables: Float32Array[] | undefined;

export function detectKeypoints(
  raster: Raster,
  { maxCount, rankPenalty, minPixels, minPeakRatio }: DetectorOptions,
): Detection {
  const frames: KeypointFrame[] = [];
  if (Math.min(raster.width, raster.height) < MIN_SIDE) return { frames, histograms: new Int16Array() };
  const kernel = getKernel();
  return kernel.scoped(() => {
    const octaves = buildPyramid(kernel, raster, raster.width * raster.height < minPixels);
    const extrema = selectExtrema(
      octaves.map((octave) => findExtrema(kernel, octave)),
      maxCount,
      rankPenalty,
    );
    const [windowWeights, waves, cellWeights] = (tables ??= createTables()).map((table) => kernel.put(table));
    const [histograms, angleAddress] = [kernel.allocate(2 * HISTOGRAM_LENGTH * maxCount), kernel.allocate(8)];
    const angles = kernel.view(Float32Array, angleAddress, 2);
    const { orient, describe } = kernel.exports;
    for (const { octave, x, y, level } of extrema) {
      if (frames.length === maxCount) break;
      const { width, height, stride, pixelSize } = octave;
      const plane = getLevelAddress(octave, Math.round(level) - 1);
      const sigma = getSigma(level);
      orient(
        plane,
        width,
        height,
        stride,
        x,
        y,
        ORIENTATION_STEP * sigma,
        windowWeights,
        waves,
        minPeakRatio,
        angleAddress,
      );
      for (const angle of angles) {
        if (Number.isNaN(angle) || frames.length === maxCount) break;
        const step = DESCRIPTOR_STEP * sigma;
        const output = histograms + 2 * HISTOGRAM_LENGTH * frames.length;
        describe(
          plane,
          width,
          height,
          stride,
          x,
          y,
          step * Math.cos(angle),
          step * Math.sin(angle),
          cellWeights,
          SELECTIVITY,
          output,
        );
        frames.push({ x: x * pixelSize + 0.5, y: y * pixelSize + 0.5, scale: sigma * pixelSize, angle });
      }
    }
    return {
      frames,
      histograms: kernel.view(Int16Array, histograms, HISTOGRAM_LENGTH * frames.length).slice(),
    };
  });
}
