/**
 * A signature is a picture's symbol counts. Each stream is scaled to about 127² symbols, so that neither size
 * nor pyramid level decides its weight, and each count is kept as its square root, which fits seven bits.
 * The count of a cell is by definition that root squared. The counts are followed by the spans that
 * streams.ts lists, which `context` does not read and `auto` does.
 */
import { wasm, type Exports } from '../generated/signature.js';
import { Kernel } from '../base/kernel.js';
import type { RasterFeature } from '../base/measure.js';
import type { Raster } from '../base/raster.js';
import { isHomogeneous } from './homogeneity.js';
import {
  APPEARANCE,
  DETAIL_ORIENTATION,
  DETAIL_STRUCTURE,
  EDGE_LAYOUT,
  LUMA_GRID,
  ORIENTATION,
  SHAPE,
  SIGNATURE_CELLS,
  SIGNATURE_LENGTH,
  STREAMS,
  STRUCTURE,
  type Span,
} from './streams.js';

let shared: Kernel<Exports> | undefined;

function withKernel<Result>(work: (kernel: Kernel<Exports>) => Result): Result {
  const kernel = (shared ??= new Kernel<Exports>(wasm));
  return kernel.scoped(() => work(kernel));
}

/** `addresses` are those of the structure moments, the orientation moments and the luma grid, which may be 0. */
function analyseLuma(
  kernel: Kernel<Exports>,
  { width, height, data }: Raster,
  addresses: [number, number, number],
): void {
  const [columns, rows] = [width, height].map((length) => Math.max(1, length >> 2));
  const cells = Math.ceil((columns * rows + 3) / 8) * 8;
  const planeBytes = (4 * columns + 24) * (4 * rows + 24) * 4;
  kernel.scoped(() => {
    const [plane, scratch] = [kernel.allocate(planeBytes), kernel.allocate(planeBytes)];
    const maps = kernel.allocate(82 * cells * 4);
    kernel.exports.analyseLuma(
      kernel.put(data),
      width,
      height,
      columns,
      rows,
      plane,
      scratch,
      maps,
      cells,
      ...addresses,
    );
  });
}

function extract(raster: Raster): Uint8Array {
  const { width, height, data, detail } = raster;
  return withKernel((kernel) => {
    const stride = Math.ceil(width / 8) * 16 + 48;
    const scratch = kernel.allocate(stride * (3 * height + 18));
    const gridCells = Math.ceil((Math.ceil(width / 4) * Math.ceil(height / 4) + 3) / 8) * 8;
    const maps = kernel.allocate(47 * gridCells * 4);
    const counts = kernel.zeroed(SIGNATURE_CELLS * 4);
    const roots = kernel.zeroed(SIGNATURE_LENGTH);
    const packed = kernel.allocate(2 * SIGNATURE_LENGTH);
    const [appearance, shape] = [roots + APPEARANCE.offset, roots + SHAPE.offset];
    kernel.exports.analyse(
      kernel.put(data),
      width,
      height,
      scratch,
      stride,
      maps,
      gridCells,
      counts,
      appearance,
      shape,
      roots + EDGE_LAYOUT.offset,
    );
    analyseLuma(kernel, raster, [
      roots + STRUCTURE.offset,
      roots + ORIENTATION.offset,
      roots + LUMA_GRID.offset,
    ]);
    if (detail)
      analyseLuma(kernel, detail, [roots + DETAIL_STRUCTURE.offset, roots + DETAIL_ORIENTATION.offset, 0]);
    for (const { offset, cells } of STREAMS)
      kernel.exports.takeRoots(counts + offset * 4, cells, roots + offset);
    return kernel.view(Uint8Array, packed, kernel.exports.pack(roots, SIGNATURE_LENGTH, packed)).slice();
  });
}

export const signature: RasterFeature = {
  input: 'raster',
  key: 'signature/3',
  size: 'working',
  needsDetail: isHomogeneous,
  extract,
};

/** The keys of earlier signatures that are a prefix of the current one, so that they can stand in for it. */
export const PREFIX_SIGNATURE_KEYS: readonly string[] = ['signature/2'];

/** Unpacks the first `length` bytes of a signature, a multiple of 16, and passes a temporary view of them to `read`. */
function withUnpacked<Result>(
  packed: Uint8Array,
  length: number,
  read: (bytes: Uint8Array) => Result,
): Result {
  return withKernel((kernel) => {
    // A zero byte is a packed run of 16 zeros, so the padding completes a signature that is a prefix.
    const paddedLength = packed.length + length / 16;
    const [source, destination] = [kernel.allocate(paddedLength), kernel.allocate(length)];
    kernel.view(Uint8Array, source, paddedLength).fill(0, packed.length).set(packed);
    kernel.exports.unpack(source, length, destination);
    return read(kernel.view(Uint8Array, destination, length));
  });
}

/** Fills `roots` from the start of a signature, one byte a cell. */
export function unpackSignature(
  packed: Uint8Array,
  roots: Uint8Array = new Uint8Array(SIGNATURE_CELLS),
): Uint8Array {
  withUnpacked(packed, roots.length, (bytes) => roots.set(bytes));
  return roots;
}

/** Replaces zigzag bytes, from `start` on, by the signed values that they stand for. Both ends are multiples of 4. */
function decodeZigzag(values: Int8Array, start: number): Int8Array {
  const words = new Int32Array(values.buffer, values.byteOffset + start, (values.length - start) / 4);
  for (let index = 0; index < words.length; index++)
    words[index] = ((words[index] >>> 1) & 0x7f7f7f7f) ^ Math.imul(words[index] & 0x01010101, 0xff);
  return values;
}

/** All of a signature as numbers: the roots of the counts, then the signed values. */
export function signatureValues(
  packed: Uint8Array,
  values: Int8Array = new Int8Array(SIGNATURE_LENGTH),
): Int8Array {
  withUnpacked(packed, values.length, (bytes) =>
    values.set(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length)),
  );
  return decodeZigzag(values, SIGNATURE_CELLS);
}

/** One span of signed values, whose ends are multiples of 16. */
export function readSignedSpan(packed: Uint8Array, { offset, cells }: Span): Int8Array {
  return withUnpacked(packed, offset + cells, (bytes) =>
    decodeZigzag(new Int8Array(bytes.slice(offset).buffer), 0),
  );
}
