/** The fidelity profile: what `compareFidelity` needs of an image at full resolution. */
import { packFloats, unpackFloats } from '../features/floats.js';
import { luma } from '../features/luma.js';
import type { Measure } from '../base/measure.js';
import type { Raster } from '../base/raster.js';
import { computeLineStatistics, type LineStatistics } from './margins.js';
import { computeSpectrum, type Lines, SPECTRUM_LENGTH } from './spectrum.js';

const { floor, imul, min } = Math;

/** Margins are classified on an image of at most this width and height. */
const REDUCED_SIDE = 256;

export interface AxisProfile extends LineStatistics {
  /** The raster's size in pixels along this axis. */
  readonly length: number;
  readonly spectrum: Float32Array;
}

export interface FidelityProfile {
  /** Of the luma samples. */
  readonly checksum: number;
  /** Horizontal, then vertical. */
  readonly axes: readonly AxisProfile[];
}

function getRowsAndColumns(samples: Uint8Array, width: number, height: number): [Lines, Lines] {
  return [
    { samples, length: width, count: height, stride: 1, lineStride: width },
    { samples, length: height, count: width, stride: width, lineStride: 1 },
  ];
}

/** Box-filters an image to at most `REDUCED_SIDE` samples on each axis. */
function reduceImage(samples: Uint8Array, width: number, height: number): [Lines, Lines] {
  const [columnCount, rowCount] = [min(REDUCED_SIDE, width), min(REDUCED_SIDE, height)];
  const [sums, counts] = [0, 1].map(() => new Uint32Array(columnCount * rowCount));
  const columns = new Uint16Array(width).map((_, x) => floor((x * columnCount) / width));
  for (let y = 0, index = 0; y < height; y++) {
    const rowOffset = floor((y * rowCount) / height) * columnCount;
    for (let x = 0; x < width; x++) {
      sums[rowOffset + columns[x]] += samples[index++];
      counts[rowOffset + columns[x]]++;
    }
  }
  const means = new Uint8Array(sums.length).map((_, index) => sums[index] / counts[index] + 0.5);
  return getRowsAndColumns(means, columnCount, rowCount);
}

/** FNV-1a, cut to the 24 bits that a float holds exactly. */
function computeChecksum(samples: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < samples.length; index++) hash = imul(hash ^ samples[index], 0x01000193);
  return hash >>> 8;
}

function extractProfile(raster: Raster): Uint8Array {
  const samples = luma(raster);
  const reduced = reduceImage(samples, raster.width, raster.height);
  const axes = getRowsAndColumns(samples, raster.width, raster.height).flatMap((lines, axis) => {
    // A position on one axis is a line along the other.
    const { uniformity, edges } = computeLineStatistics(reduced[1 - axis]);
    return [lines.length, ...computeSpectrum(lines), ...uniformity, ...edges];
  });
  return packFloats([computeChecksum(samples), ...axes]);
}

export function unpackProfile(bytes: Uint8Array): FidelityProfile {
  const values = unpackFloats(bytes);
  let offset = 1;
  const readValues = (count: number): Float32Array => values.subarray(offset, (offset += count));
  const axes = [0, 1].map(() => {
    const [length] = readValues(1);
    const lineCount = min(REDUCED_SIDE, length);
    const spectrum = readValues(SPECTRUM_LENGTH);
    return { length, spectrum, uniformity: readValues(lineCount), edges: readValues(lineCount) };
  });
  return { checksum: values[0], axes };
}

/** Lets feature loaders extract and cache profiles. It ranks nothing, so it is not in the registry. */
export const fidelityMeasure: Measure = {
  name: 'fidelity',
  spec: 'fidelity',
  feature: { input: 'raster', key: 'fidelity/1', size: 'full', extract: extractProfile },
  symmetric: false,
  pairMicroseconds: 0,
  open() {
    throw new TypeError('Fidelity profiles have no distance. Pass them to compareFidelity.');
  },
};
