// Vectors of 32-bit floats. Their lengths are multiples of 8.

@inline export function sumLanes(lanes: v128): f32 {
  const pairs = f32x4.add(lanes, f32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

@inline export function dotFloats(a: usize, b: usize, length: i32): f32 {
  let even = f32x4.splat(0);
  let odd = f32x4.splat(0);
  for (let at = 0; at < length * 4; at += 32) {
    even = f32x4.add(even, f32x4.mul(v128.load(a + at), v128.load(b + at)));
    odd = f32x4.add(odd, f32x4.mul(v128.load(a + at, 16), v128.load(b + at, 16)));
  }
  return sumLanes(f32x4.add(even, odd));
}

/** to += factor × from */
@inline export function addScaled(to: usize, from: usize, factor: f32, length: i32): void {
  const factors = f32x4.splat(factor);
  for (let at = 0; at < length * 4; at += 32) {
    v128.store(to + at, f32x4.add(v128.load(to + at), f32x4.mul(v128.load(from + at), factors)));
    v128.store(to + at, f32x4.add(v128.load(to + at, 16), f32x4.mul(v128.load(from + at, 16), factors)), 16);
  }
}

@inline function less(sum: v128, values: v128, factor: v128): v128 {
  return f32x4.sub(sum, f32x4.mul(values, factor));
}

/**
 * Takes from `to` each of `count` rows times its factor, in their order, four in one pass. Rows and factors lie
 * `rowBytes` and `factorBytes` apart. With `lower`, a row ends at the diagonal.
 */
export function subtractRows(to: usize, rows: usize, rowBytes: i32, factors: usize, factorBytes: i32, count: i32, length: i32, lower: bool): void {
  let row = 0;
  for (; row + 4 <= count; row += 4, rows += 4 * rowBytes, factors += 4 * factorBytes) {
    const a = v128.load32_splat(factors), b = v128.load32_splat(factors + factorBytes);
    const c = v128.load32_splat(factors + 2 * factorBytes), d = v128.load32_splat(factors + 3 * factorBytes);
    let first = rows, second = rows + rowBytes, third = second + rowBytes, fourth = third + rowBytes;
    for (let at = to, end = to + 4 * (lower ? (row + 8) & ~7 : length); at < end; at += 32, first += 32, second += 32, third += 32, fourth += 32) {
      v128.store(at, less(less(less(less(v128.load(at), v128.load(first), a), v128.load(second), b), v128.load(third), c), v128.load(fourth), d));
      v128.store(at, less(less(less(less(v128.load(at, 16), v128.load(first, 16), a), v128.load(second, 16), b), v128.load(third, 16), c), v128.load(fourth, 16), d), 16);
    }
  }
  for (; row < count; row++, rows += rowBytes, factors += factorBytes) {
    addScaled(to, rows, -load<f32>(factors), lower ? (row + 8) & ~7 : length);
  }
}

export function scale(vector: usize, factor: f32, length: i32): void {
  const factors = f32x4.splat(factor);
  for (let at = 0; at < length * 4; at += 16) v128.store(vector + at, f32x4.mul(v128.load(vector + at), factors));
}
