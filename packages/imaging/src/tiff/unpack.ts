/** From the decompressed bytes of a block to sample values: byte order, bit packing and predictors. */
import { endianness } from 'node:os';
import { unsupportedVariant } from '../base/failures.js';
import { TAG } from '../formats/tiff-structure/directory.js';
import {
  COMPRESSION,
  getRowByteLength,
  SAMPLE_FORMAT,
  type TiffLayout,
} from '../formats/tiff-structure/layout.js';

export type SampleArray =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float16Array
  | Float32Array
  | Float64Array;

interface SampleArrayType {
  new (length: number): SampleArray;
  new (buffer: ArrayBuffer): SampleArray;
  readonly BYTES_PER_ELEMENT: number;
}

const PREDICTOR = { none: 1, horizontal: 2, float: 3 } as const;
const IS_HOST_LITTLE_ENDIAN = endianness() === 'LE';

/** The narrowest array type that holds the layout's samples. 64-bit integers are rounded to doubles. */
export function getSampleArrayType({ bitDepth, sampleFormat }: TiffLayout): SampleArrayType {
  if (sampleFormat > SAMPLE_FORMAT.undefined) throw unsupportedVariant('a TIFF with complex samples');
  if (bitDepth === 64) return Float64Array;
  if (sampleFormat === SAMPLE_FORMAT.float) {
    if (bitDepth === 16) return Float16Array;
    if (bitDepth === 32) return Float32Array;
    throw unsupportedVariant(`a TIFF with ${bitDepth}-bit floating-point samples`);
  }
  // libtiff and GDAL store 24-bit integers in opposite byte orders, and the file does not say which it has.
  if (bitDepth < 1 || bitDepth > 32 || bitDepth === 24)
    throw unsupportedVariant(`a TIFF with ${bitDepth}-bit integer samples`);
  const types =
    sampleFormat === SAMPLE_FORMAT.signed
      ? [Int8Array, Int16Array, Int32Array]
      : [Uint8Array, Uint16Array, Uint32Array];
  return types.find((type) => 8 * type.BYTES_PER_ELEMENT >= bitDepth)!;
}

/** `bytes` must hold whole rows. It is not modified. */
export function unpackSamples(bytes: Uint8Array, layout: TiffLayout): SampleArray {
  const { bitDepth, sampleFormat, directory } = layout;
  const predictor = getPredictor(layout);
  const ArrayType = getSampleArrayType(layout);
  const isPacked = bitDepth !== 8 * ArrayType.BYTES_PER_ELEMENT;
  if (predictor > PREDICTOR.float || (isPacked && predictor > PREDICTOR.none))
    throw unsupportedVariant(`a TIFF with predictor ${predictor} on ${bitDepth}-bit samples`);
  if (isPacked) return unpackBits(bytes, layout);

  const { buffer } = new Uint8Array(bytes);
  if (predictor === PREDICTOR.float) undoFloatPredictor(new Uint8Array(buffer), layout);
  const isLittleEndian = directory.isLittleEndian && predictor !== PREDICTOR.float;
  if (bitDepth > 8 && isLittleEndian !== IS_HOST_LITTLE_ENDIAN)
    Buffer.from(buffer)[`swap${bitDepth as 16 | 32 | 64}`]();
  if (predictor === PREDICTOR.horizontal) {
    // The differences are of the bit patterns as unsigned integers, for floats too.
    const WordArray = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array }[bitDepth] ?? BigUint64Array;
    const { blockWidth, blockChannelCount } = layout;
    accumulateRows(new WordArray(buffer), blockWidth * blockChannelCount, blockChannelCount);
  }
  if (bitDepth < 64 || sampleFormat === SAMPLE_FORMAT.float) return new ArrayType(buffer);
  const integers =
    sampleFormat === SAMPLE_FORMAT.signed ? new BigInt64Array(buffer) : new BigUint64Array(buffer);
  return new Float64Array(buffer).map((_, index) => Number(integers[index]));
}

/** As in libtiff, the tag has no effect under a compression that does not use a predictor. */
function getPredictor({ directory, compression }: TiffLayout): number {
  const { lzw, deflate, oldDeflate, zstd, lzma } = COMPRESSION;
  const usesPredictor = [lzw, deflate, oldDeflate, zstd, lzma].some((scheme) => scheme === compression);
  return usesPredictor ? directory.getNumber(TAG.predictor, PREDICTOR.none) : PREDICTOR.none;
}

/** Replaces differences by running sums within each row, in place. Typed arrays wrap on overflow. */
function accumulateRows(values: ArrayLike<number> | BigUint64Array, rowLength: number, stride: number): void {
  // `+=` is valid for numbers and for bigints, which one TypeScript type cannot express.
  const sums = values as number[];
  for (let start = 0; start < sums.length; start += rowLength) {
    for (let index = start + stride; index < start + rowLength; index++) sums[index] += sums[index - stride];
  }
}

/** Each row holds differenced byte planes, most significant first. The result is big-endian in any file. */
function undoFloatPredictor(bytes: Uint8Array, layout: TiffLayout): void {
  const rowByteLength = getRowByteLength(layout);
  const sampleSize = layout.bitDepth / 8;
  accumulateRows(bytes, rowByteLength, layout.blockChannelCount);
  const row = new Uint8Array(rowByteLength);
  for (let start = 0; start < bytes.length; start += rowByteLength) {
    for (let plane = 0, source = start; plane < sampleSize; plane++) {
      for (let target = plane; target < rowByteLength; target += sampleSize) row[target] = bytes[source++];
    }
    bytes.set(row, start);
  }
}

/** Packed samples are stored most significant bit first. The file's byte order does not apply. */
function unpackBits(bytes: Uint8Array, layout: TiffLayout): SampleArray {
  const { bitDepth, blockWidth, blockChannelCount } = layout;
  const rowByteLength = getRowByteLength(layout);
  const rowLength = blockWidth * blockChannelCount;
  const samples = new (getSampleArrayType(layout))((bytes.length / rowByteLength) * rowLength);
  const isSigned = layout.sampleFormat === SAMPLE_FORMAT.signed;
  const unusedBits = 32 - bitDepth;
  for (let start = 0, target = 0; start < bytes.length; start += rowByteLength) {
    for (let index = 0; index < rowLength; index++) {
      const offset = start + Math.floor((index * bitDepth) / 8);
      const shift = (index * bitDepth) & 7;
      // The sample, left-aligned in 32 bits. Reads past the end give undefined, which shifts as 0.
      const word =
        (bytes[offset] << (24 + shift)) |
        (bytes[offset + 1] << (16 + shift)) |
        (bytes[offset + 2] << (8 + shift)) |
        (bytes[offset + 3] << shift) |
        (bytes[offset + 4] >> (8 - shift));
      samples[target++] = isSigned ? word >> unusedBits : word >>> unusedBits;
    }
  }
  return samples;
}
