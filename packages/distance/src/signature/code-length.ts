/**
 * The length of an entropy code from symbol counts alone. A stream of N symbols with counts n takes
 * N log N − Σ n log n bits, and the counts of a join are the sums of the counts.
 */
import { STREAMS, type Aspect, type Stream } from './streams.js';

const ROUNDING_BITS = 1e-6;

function nLogN(count: number): number {
  return count > 0 ? count * Math.log2(count) : 0;
}

/** The bits that it takes to tell which of two sources each of a + b symbols came from. */
export function mixingBits(a: number, b: number): number {
  return nLogN(a + b) - (nLogN(a) + nLogN(b));
}

/** C(x) of one unpacked signature, or C(xy) of several joined, in bits and without the table of counts. */
export function codeLength(joined: readonly Uint8Array[], streams: readonly Stream[] = STREAMS): number {
  let bits = 0;
  for (const { offset, cells } of streams) {
    let total = 0;
    for (let cell = offset; cell < offset + cells; cell++) {
      let count = 0;
      for (const roots of joined) count += roots[cell] * roots[cell];
      total += count;
      bits -= nLogN(count);
    }
    bits += nLogN(total);
  }
  return bits;
}

/** The share of each aspect in the excess of a join, and so in the `context` distance. All zero for equal counts. */
export function excessShares(x: Uint8Array, y: Uint8Array): Record<Aspect, number> {
  const excess = (aspect: Aspect): number => {
    const streams = STREAMS.filter((stream) => stream.aspect === aspect);
    const bits = codeLength([x, y], streams) - codeLength([x], streams) - codeLength([y], streams);
    return bits < ROUNDING_BITS ? 0 : bits;
  };
  const [colour, texture, layout] = [excess('colour'), excess('texture'), excess('layout')];
  const total = colour + texture + layout || 1;
  return { colour: colour / total, texture: texture / total, layout: layout / total };
}
