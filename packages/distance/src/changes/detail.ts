/**
 * A detail image: the luma at a resolution at which small print is legible, and the colours at a quarter of that. It
 * is as large as a decoded file, so it is extracted only for images that have a near-duplicate, and never stored.
 *
 * Its bytes are the width and height as uint32, the luma, and then red less luma and blue less luma, halved, plus 128.
 */
import type { Measure } from '../base/measure.js';
import type { Raster } from '../base/raster.js';
import type { Size } from '../copy/geometry.js';
import { luma } from '../features/luma.js';

const { floor, max } = Math;

const MAX_BYTES = 2.4e6;
const HEADER_BYTES = 8;
const CHROMA_STEP = 4;

export interface DetailImage extends Size {
  readonly luma: Uint8Array;
  readonly chromaSize: Size;
  readonly chroma: readonly Uint8Array[];
}

function getChromaSize({ width, height }: Size): Size {
  return { width: max(2, floor(width / CHROMA_STEP)), height: max(2, floor(height / CHROMA_STEP)) };
}

export function unpackDetail(bytes: Uint8Array): DetailImage {
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  const size = { width: header.getUint32(0, true), height: header.getUint32(4, true) };
  const chromaSize = getChromaSize(size);
  let offset = HEADER_BYTES;
  const [samples, ...chroma] = [size, chromaSize, chromaSize].map(({ width, height }) =>
    bytes.subarray(offset, (offset += width * height)),
  );
  return { ...size, luma: samples, chromaSize, chroma };
}

function extractDetail(raster: Raster): Uint8Array {
  const { width, height, data } = raster;
  const grey = luma(raster);
  const { width: columnCount, height: rowCount } = getChromaSize(raster);
  const cellCount = columnCount * rowCount;
  const bytes = new Uint8Array(HEADER_BYTES + grey.length + 2 * cellCount);
  const header = new DataView(bytes.buffer);
  header.setUint32(0, width, true);
  header.setUint32(4, height, true);
  bytes.set(grey, HEADER_BYTES);
  const [reds, blues, counts] = [0, 1, 2].map(() => new Int32Array(cellCount));
  const columns = new Uint32Array(width).map((_, x) => ((x + 0.5) * columnCount) / width);
  for (let y = 0, pixel = 0; y < height; y++) {
    const rowOffset = floor(((y + 0.5) * rowCount) / height) * columnCount;
    for (let x = 0; x < width; x++, pixel++) {
      const cell = rowOffset + columns[x];
      reds[cell] += data[3 * pixel] - grey[pixel];
      blues[cell] += data[3 * pixel + 2] - grey[pixel];
      counts[cell]++;
    }
  }
  unpackDetail(bytes).chroma.forEach((plane, index) => {
    const sums = [reds, blues][index];
    for (let cell = 0; cell < cellCount; cell++) plane[cell] = 128.5 + sums[cell] / (2 * counts[cell] || 1);
  });
  return bytes;
}

/** Lets feature loaders extract detail images. It ranks nothing, so it is not in the registry. */
export const detailMeasure: Measure = {
  name: 'detail',
  spec: 'detail',
  feature: {
    input: 'raster',
    key: 'detail/1',
    size: 'screen',
    estimatedBytes: MAX_BYTES,
    isTransient: true,
    extract: extractDetail,
  },
  symmetric: false,
  pairMicroseconds: 0,
  open() {
    throw new TypeError('Detail images have no distance. Pass them to compareCopies.');
  },
};
