/**
 * One byte for each value of a vector: its sign, its exponent modulo 15, and its four leading binary digits.
 * A compressor asks only whether two values are equal, so the exponent may wrap, and no scale has to be
 * learned from a collection. Whole numbers from −16 to 16 stay distinct.
 */
export function quantise(vector: Float32Array): Uint8Array {
  return Uint8Array.from(new Uint32Array(Float32Array.from(vector).buffer), (bits) => {
    const rounded = ((bits & 0x7fffffff) + (1 << 19)) >>> 20;
    if (rounded === 0) return 0;
    return ((bits >>> 31) << 7) | ((((rounded >> 3) % 15) + 1) << 3) | (rounded & 7);
  });
}
