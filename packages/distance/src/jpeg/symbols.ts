/**
 * Counts the symbols that a baseline JPEG encoder (ITU-T T.81, F.1.2) would give its Huffman coder: YCbCr with
 * chroma halved both ways, the difference of each block's DC from the last, and runs of zeros among the ACs.
 * A symbol's low four bits are the number of raw bits that follow it.
 */
import { wasm, type Exports } from '../generated/jpeg.js';
import { Kernel } from '../base/kernel.js';
import type { Raster } from '../base/raster.js';
import { cosineBasis, quantisationSteps, ZIGZAG } from './tables.js';

/** The counts are four tables in a row: luma DC, luma AC, chroma DC and chroma AC. */
export const TABLES = 4;
export const TABLE_SIZE = 256;

/** A coding unit is four blocks of luma and one of each chroma. */
const UNIT = 16;

const BASIS = Float32Array.from({ length: 128 }, (_, at) =>
  at < 64 ? cosineBasis(at >> 3, at & 7) : cosineBasis(at & 7, (at >> 3) & 7),
);

let shared: Kernel<Exports> | undefined;

export function countSymbols(raster: Raster, quality: number, input: 'colour' | 'grey'): Uint32Array {
  const kernel = (shared ??= new Kernel<Exports>(wasm));
  return kernel.scoped(() => countStripes(kernel, raster, quality, input === 'colour' ? 3 : 1));
}

/** One stripe at a time is copied in, so that a large photo takes little memory. */
function countStripes(
  kernel: Kernel<Exports>,
  raster: Raster,
  quality: number,
  components: number,
): Uint32Array {
  const { width, height, data } = raster;
  const { toPlanes, sample, quantise, countRuns } = kernel.exports;
  const rowBytes = 4 * UNIT * Math.ceil(width / UNIT);
  const { luma, chroma } = quantisationSteps(quality);
  const steps = [luma, chroma].map((table) => kernel.put(Float32Array.from(table)));
  const [basis, zigzag] = [kernel.put(BASIS), kernel.put(Uint8Array.from(ZIGZAG))];
  const [pixels, planes, block] = [3 * UNIT * width, 3 * UNIT * rowBytes, 512].map((bytes) =>
    kernel.allocate(bytes),
  );
  const tables = kernel.zeroed(4 * TABLES * TABLE_SIZE);
  const counts = kernel.view(Uint32Array, tables, TABLES * TABLE_SIZE);
  const stripe = kernel.view(Uint8Array, pixels, 3 * UNIT * width);
  const lastDc = [0, 0, 0];

  function countBlock(component: number, left: number, top: number): void {
    const kind = Math.min(component, 1);
    sample(planes + (component * UNIT + top) * rowBytes + 4 * left, rowBytes, kind, block);
    const dc = quantise(block, basis, steps[kind]);
    counts[2 * kind * TABLE_SIZE + 32 - Math.clz32(Math.abs(dc - lastDc[component]))]++;
    lastDc[component] = dc;
    countRuns(block, zigzag, tables + 4 * (2 * kind + 1) * TABLE_SIZE);
  }

  for (let top = 0; top < height; top += UNIT) {
    const rows = Math.min(UNIT, height - top);
    stripe.set(data.subarray(3 * width * top, 3 * width * (top + rows)));
    toPlanes(pixels, width, rows, rowBytes / 4, planes);
    for (let left = 0; left < width; left += UNIT) {
      for (let down = 0; down < rows; down += 8) {
        countBlock(0, left, down);
        if (left + 8 < width) countBlock(0, left + 8, down);
      }
      for (let component = 1; component < components; component++) countBlock(component, left, 0);
    }
  }
  return counts.slice();
}
