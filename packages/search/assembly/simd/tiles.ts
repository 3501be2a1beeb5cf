@inline export function toInts(values: v128, factor: v128): v128 {
  // Adding 1.5 × 2²³ leaves the nearest integer in the low bits.
  const magic = f32x4.splat(12582912);
  return i32x4.sub(f32x4.add(f32x4.mul(values, factor), magic), magic);
}

/** Writes the 4 × 4 tile whose columns are `a` to `d`. */
@inline export function storeTransposed(output: usize, rowBytes: i32, a: v128, b: v128, c: v128, d: v128): void {
  const abLow = i32x4.shuffle(a, b, 0, 4, 1, 5), cdLow = i32x4.shuffle(c, d, 0, 4, 1, 5);
  v128.store(output, i64x2.shuffle(abLow, cdLow, 0, 2));
  v128.store(output + rowBytes, i64x2.shuffle(abLow, cdLow, 1, 3));
  const abHigh = i32x4.shuffle(a, b, 2, 6, 3, 7), cdHigh = i32x4.shuffle(c, d, 2, 6, 3, 7);
  v128.store(output + 2 * rowBytes, i64x2.shuffle(abHigh, cdHigh, 0, 2));
  v128.store(output + 3 * rowBytes, i64x2.shuffle(abHigh, cdHigh, 1, 3));
}
