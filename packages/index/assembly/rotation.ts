// A fixed rotation into 128 dimensions: twice, flip some signs and take the Walsh–Hadamard transform. It spreads
// any vector evenly over the axes. The result is 128 times as long, which fits 16 bits for a sketch.

const BYTES = 256;

@inline function withinLanes(v: v128): v128 {
  v = i16x8.add(i16x8.shuffle(v, v, 1, 0, 3, 2, 5, 4, 7, 6), i16x8.mul(v, i16x8(1, -1, 1, -1, 1, -1, 1, -1)));
  v = i16x8.add(i32x4.shuffle(v, v, 1, 0, 3, 2), i16x8.mul(v, i16x8(1, 1, -1, -1, 1, 1, -1, -1)));
  return i16x8.add(i32x4.shuffle(v, v, 2, 3, 0, 1), i16x8.mul(v, i16x8(1, 1, 1, 1, -1, -1, -1, -1)));
}

function flipAndTransform(values: usize, flips: usize): void {
  for (let at = 0; at < BYTES; at += 16) {
    v128.store(values + at, withinLanes(i16x8.mul(v128.load(values + at), v128.load(flips + at))));
  }
  for (let step = 16; step < BYTES; step <<= 1) {
    for (let at = 0; at < BYTES; at = (at + step + 16) & ~step) {
      const a = v128.load(values + at);
      const b = v128.load(values + at + step);
      v128.store(values + at, i16x8.add(a, b));
      v128.store(values + at + step, i16x8.sub(a, b));
    }
  }
}

/**
 * Rotates `count` vectors of 128 signed bytes, and writes the 128 signs of each to `signs`. `flips` has 256 factors
 * of 16 bits: ±1, or 0 for a byte to leave out. The last rotated vector stays in `values`.
 */
export function rotate(vectors: usize, count: i32, flips: usize, values: usize, signs: usize): void {
  for (const end = vectors + count * 128; vectors < end; vectors += 128, signs += 16) {
    for (let at = 0; at < 128; at += 8) v128.store(values + 2 * at, v128.load8x8_s(vectors + at));
    flipAndTransform(values, flips);
    flipAndTransform(values, flips + BYTES);
    for (let at = 0; at < 16; at++) store<u8>(signs + at, <u8>i16x8.bitmask(v128.load(values + 16 * at)));
  }
}
