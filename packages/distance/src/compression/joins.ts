/**
 * The ways to make one image xy of two, from the NID thesis (section 5.2) and the NID paper (section 4):
 *
 *   seq     y's bytes after x's        bytes   their bytes in turn
 *   h       side by side               hi      their columns in turn
 *   v       one above the other        vi      their rows in turn
 *
 * Where one image runs out first, the rest of the other follows.
 */
import { blank, resize, strip, type PixelBuffer } from './pixel-buffer.js';

export interface Join {
  /** Brings both images to sizes that can be joined. One that fits already is returned as it is. */
  fit(x: PixelBuffer, y: PixelBuffer): [PixelBuffer, PixelBuffer];
  /** How many different joins of a pair there are. The one that compresses best counts. */
  readonly variants: number;
  join(x: PixelBuffer, y: PixelBuffer, variant: number): PixelBuffer;
}

export type JoinName = keyof typeof joins;

export const joins = {
  seq: simple(asTheyAre, (x, y) => strip(inTurn(x.data, y.data, Infinity))),
  bytes: simple(asTheyAre, (x, y) => strip(inTurn(x.data, y.data, 1))),
  h: simple(matchHeights, (x, y) => beside(x, y, Infinity)),
  v: simple(matchWidths, (x, y) => above(x, y, Infinity)),
  hi: simple(matchHeights, (x, y) => beside(x, y, 1)),
  vi: simple(matchWidths, (x, y) => above(x, y, 1)),
};

/** Scanning a join by columns is scanning by rows this other join of the transposed images. */
export const transposedJoin: Record<JoinName, JoinName> = {
  seq: 'seq',
  bytes: 'bytes',
  h: 'v',
  v: 'h',
  hi: 'vi',
  vi: 'hi',
};

function simple(fit: Join['fit'], join: Join['join']): Join {
  return { fit, variants: 1, join };
}

export function asTheyAre(x: PixelBuffer, y: PixelBuffer): [PixelBuffer, PixelBuffer] {
  return [x, y];
}

// The larger image shrinks: growing the smaller one would make a thin image's join huge.
function matchHeights(x: PixelBuffer, y: PixelBuffer): [PixelBuffer, PixelBuffer] {
  const height = Math.min(x.height, y.height);
  return [scale(x, height / x.height), scale(y, height / y.height)];
}

function matchWidths(x: PixelBuffer, y: PixelBuffer): [PixelBuffer, PixelBuffer] {
  const width = Math.min(x.width, y.width);
  return [scale(x, width / x.width), scale(y, width / y.width)];
}

function scale(image: PixelBuffer, factor: number): PixelBuffer {
  const side = (length: number): number => Math.max(1, Math.round(length * factor));
  return resize(image, side(image.width), side(image.height));
}

function beside(x: PixelBuffer, y: PixelBuffer, columns: number): PixelBuffer {
  const xy = blank(x.width + y.width, x.height, x.channels);
  for (let row = 0; row < x.height; row++) {
    inTurn(rowOf(x, row), rowOf(y, row), columns * x.channels, rowOf(xy, row));
  }
  return xy;
}

function above(x: PixelBuffer, y: PixelBuffer, rows: number): PixelBuffer {
  const data = inTurn(x.data, y.data, rows * x.width * x.channels);
  return { width: x.width, height: x.height + y.height, channels: x.channels, data };
}

function rowOf({ width, channels, data }: PixelBuffer, row: number): Uint8Array {
  return data.subarray(row * width * channels, (row + 1) * width * channels);
}

/** Takes `run` bytes from each in turn. */
function inTurn(
  x: Uint8Array,
  y: Uint8Array,
  run: number,
  xy: Uint8Array = new Uint8Array(x.length + y.length),
): Uint8Array {
  const shared = run === Infinity ? 0 : Math.min(x.length, y.length);
  for (let start = 0; start < shared; start += run) {
    for (let at = start; at < start + run; at++) {
      xy[start + at] = x[at];
      xy[start + at + run] = y[at];
    }
  }
  xy.set(x.subarray(shared), 2 * shared);
  xy.set(y.subarray(shared), shared + x.length);
  return xy;
}
