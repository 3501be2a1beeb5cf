/** Windows and OS/2 bitmaps: https://learn.microsoft.com/windows/win32/gdi/bitmap-storage */
import { cutShort, damaged, invalidImage } from '../base/failures.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from './encoded.js';

const [RGB, RLE8, RLE4, BITFIELDS, ALPHA_BITFIELDS] = [0, 1, 2, 3, 6];
const DEPTHS: Record<number, number[] | undefined> = {
  [RGB]: [1, 2, 4, 8, 16, 24, 32],
  [RLE8]: [8],
  [RLE4]: [4],
  [BITFIELDS]: [16, 32],
  [ALPHA_BITFIELDS]: [16, 32],
};
const FILE_HEADER = 14;
const CORE_HEADER = 12;
const MASKS_AT = 54;

interface Bitmap {
  readonly bytes: Buffer;
  readonly headerLength: number;
  readonly width: number;
  readonly height: number;
  readonly topDown: boolean;
  readonly depth: number;
  readonly compression: number;
  readonly pixelsAt: number;
}

export function openBmp(bytes: Buffer): Encoded {
  const headerLength = bytes.readUInt32LE(FILE_HEADER);
  const pixelsAt = bytes.readUInt32LE(10);
  if (bytes.length <= Math.max(pixelsAt, FILE_HEADER + headerLength)) throw cutShort();
  const [width, rows, depth, compression] =
    headerLength === CORE_HEADER
      ? [bytes.readUInt16LE(18), bytes.readUInt16LE(20), bytes.readUInt16LE(24), RGB]
      : [bytes.readInt32LE(18), bytes.readInt32LE(22), bytes.readUInt16LE(28), bytes.readUInt32LE(30)];
  if (!DEPTHS[compression]?.includes(depth)) {
    throw invalidImage(`A BMP of ${depth} bits with compression ${compression} is not read. Save it as PNG.`);
  }
  const height = Math.abs(rows);
  const bitmap = { bytes, headerLength, width, height, topDown: rows < 0, depth, compression, pixelsAt };
  return { width, height, decode: () => (depth <= 8 ? decodeIndexed(bitmap) : decodeDirect(bitmap)) };
}

/** Gives the place in the file of each row from the top, once the file is known to hold them all. */
function rowFinder({ bytes, width, height, topDown, depth, pixelsAt }: Bitmap): (y: number) => number {
  const stride = Math.ceil((width * depth) / 32) * 4;
  // Some writers leave out the padding of the last row.
  if (pixelsAt + stride * (height - 1) + Math.ceil((width * depth) / 8) > bytes.length) throw cutShort();
  return (y) => pixelsAt + stride * (topDown ? y : height - 1 - y);
}

/** The `x`th value of `depth` bits from `start`, high bits first. */
function packed(bytes: Buffer, start: number, x: number, depth: number): number {
  const bit = x * depth;
  return (bytes[start + (bit >>> 3)] >> (8 - depth - (bit & 7))) & ((1 << depth) - 1);
}

function decodeIndexed(bitmap: Bitmap): Samples {
  const { bytes, headerLength, width, height, pixelsAt } = bitmap;
  const indices = bitmap.compression === RGB ? unpackRows(bitmap) : expandRuns(bitmap);
  const entryBytes = headerLength === CORE_HEADER ? 3 : 4;
  // Padded, so that an index past the file's palette is black.
  const palette = new Uint8Array(256 * entryBytes);
  palette.set(bytes.subarray(FILE_HEADER + headerLength, pixelsAt).subarray(0, palette.length));
  const data = new Uint8Array(indices.length * 3);
  for (let at = 0, to = 0; at < indices.length; at++) {
    const entry = indices[at] * entryBytes;
    data[to++] = palette[entry + 2];
    data[to++] = palette[entry + 1];
    data[to++] = palette[entry];
  }
  return { width, height, channels: 3, colours: 3, alpha: false, data, range: [0, 255] };
}

function unpackRows(bitmap: Bitmap): Uint8Array {
  const { bytes, width, height, depth } = bitmap;
  const rowAt = rowFinder(bitmap);
  const indices = new Uint8Array(width * height);
  for (let y = 0, to = 0; y < height; y++) {
    const start = rowAt(y);
    for (let x = 0; x < width; x++) indices[to++] = packed(bytes, start, x, depth);
  }
  return indices;
}

function expandRuns({ bytes, width, height, topDown, depth, pixelsAt }: Bitmap): Uint8Array {
  const indices = new Uint8Array(width * height);
  let [at, x, y] = [pixelsAt, 0, 0];
  const put = (index: number): void => {
    if (x < width) indices[(topDown ? y : height - 1 - y) * width + x++] = index;
  };
  while (y < height - 1 || (y < height && x < width)) {
    if (at + 2 > bytes.length) throw cutShort();
    const [count, code] = [bytes[at], bytes[at + 1]];
    at += 2;
    if (count > 0) {
      for (let n = 0; n < count; n++) put(packed(bytes, at - 1, n % (8 / depth), depth));
    } else if (code === 0) {
      [x, y] = [0, y + 1];
    } else if (code === 1) {
      break;
    } else {
      const length = code === 2 ? 2 : Math.ceil((code * depth) / 16) * 2;
      if (at + length > bytes.length) throw cutShort();
      if (code === 2) [x, y] = [x + bytes[at], y + bytes[at + 1]];
      else for (let n = 0; n < code; n++) put(packed(bytes, at, n, depth));
      at += length;
    }
  }
  return indices;
}

/** The bits of red, green, blue and, if the file has it, alpha. */
function channelMasks({ bytes, headerLength, depth, compression }: Bitmap): number[] {
  const count = headerLength >= 56 || compression === ALPHA_BITFIELDS ? 4 : 3;
  if (compression === RGB) {
    return depth === 16 ? [0x7c00, 0x3e0, 0x1f] : [0xff0000, 0xff00, 0xff, 0xff000000].slice(0, depth / 8);
  }
  if (bytes.length < MASKS_AT + 4 * count) throw cutShort();
  const masks = Array.from({ length: count }, (_, channel) => bytes.readUInt32LE(MASKS_AT + 4 * channel));
  if (masks.every((mask) => mask === 0)) throw damaged('its colour masks are empty');
  return masks;
}

function decodeDirect(bitmap: Bitmap): Samples {
  const { bytes, width, height, depth } = bitmap;
  const rowAt = rowFinder(bitmap);
  const masks = channelMasks(bitmap);
  const channels = masks.length;
  const data = new Uint8Array(width * height * channels);
  masks.forEach((mask, channel) => {
    if (mask === 0) return;
    const shift = 31 - Math.clz32(mask & -mask);
    const gain = 255 / (mask >>> shift);
    for (let y = 0, to = channel; y < height; y++) {
      for (let x = 0, at = rowAt(y); x < width; x++, at += depth / 8, to += channels) {
        let pixel = bytes[at] | (bytes[at + 1] << 8);
        if (depth > 16) pixel |= bytes[at + 2] << 16;
        if (depth > 24) pixel |= bytes[at + 3] << 24;
        data[to] = ((pixel & mask) >>> shift) * gain + 0.5;
      }
    }
  });
  // Many writers leave the fourth byte at zero, and viewers then show the image opaque.
  const alpha = channels === 4 && data.some((value, at) => at % 4 === 3 && value > 0);
  return { width, height, channels, colours: 3, alpha, data, range: [0, 255] };
}
