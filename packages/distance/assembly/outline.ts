/** The sums behind outlines: see src/copy/outline.ts. */
import { sumOfLanes } from './simd/lanes';

/** out = a × b, for matrices of floats stored by rows. `b` and `out` have `stride` floats a row. It rounds `columns` up to 16. */
export function multiply(a: usize, b: usize, out: usize, rows: usize, inner: usize, columns: usize, stride: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let column: usize = 0; column < columns; column += 16) {
      let first = f32x4.splat(0);
      let second = first;
      let third = first;
      let fourth = first;
      for (let step: usize = 0, from = b + 4 * column; step < inner; step++, from += 4 * stride) {
        const factor = v128.load32_splat(a + 4 * (row * inner + step));
        first = f32x4.add(first, f32x4.mul(factor, v128.load(from)));
        second = f32x4.add(second, f32x4.mul(factor, v128.load(from, 16)));
        third = f32x4.add(third, f32x4.mul(factor, v128.load(from, 32)));
        fourth = f32x4.add(fourth, f32x4.mul(factor, v128.load(from, 48)));
      }
      const to = out + 4 * (row * stride + column);
      v128.store(to, first);
      v128.store(to, second, 16);
      v128.store(to, third, 32);
      v128.store(to, fourth, 48);
    }
  }
}

@inline function readWeighted(corner: usize, offsets: usize, weights: usize, offset: usize): v128 {
  let values = v128.load32_zero(corner + load<u32>(offsets + offset));
  values = v128.load32_lane(corner + load<u32>(offsets + offset, 4), values, 1);
  values = v128.load32_lane(corner + load<u32>(offsets + offset, 8), values, 2);
  values = v128.load32_lane(corner + load<u32>(offsets + offset, 12), values, 3);
  return f32x4.mul(values, v128.load(weights + offset));
}

/** Weights the 48 floats that lie `offsets` bytes past `corner`, and writes them as bytes of length 127. */
export function pack(corner: usize, offsets: usize, weights: usize, out: usize): void {
  let squares = f32x4.splat(0);
  for (let offset: usize = 0; offset < 4 * 48; offset += 16) {
    const values = readWeighted(corner, offsets, weights, offset);
    squares = f32x4.add(squares, f32x4.mul(values, values));
  }
  // The addend is above the rounding errors, which leaves the outline of a flat image empty.
  const scale = f32x4.splat(<f32>(127 / Math.sqrt(sumOfLanes(squares) + 1e-2)));
  for (let offset: usize = 0; offset < 48; offset += 4) {
    const whole = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(scale, readWeighted(corner, offsets, weights, 4 * offset))));
    const halves = i16x8.narrow_i32x4_s(whole, whole);
    v128.store32_lane(out + offset, i8x16.narrow_i16x8_s(halves, halves), 0);
  }
}

@inline function multiplyPairs(low: v128, high: v128, row: usize): v128 {
  return i32x4.add(i32x4.dot_i16x8_s(low, v128.load8x8_s(row)), i32x4.dot_i16x8_s(high, v128.load8x8_s(row, 8)));
}

/** Writes (row, dot product) for each row from `first` up to `end` that reaches `minDot`, and returns the end of its output. */
export function findMatches(outline: usize, rows: usize, first: usize, end: usize, minDot: i32, out: usize): usize {
  const a = v128.load8x8_s(outline), b = v128.load8x8_s(outline, 8), c = v128.load8x8_s(outline, 16);
  const d = v128.load8x8_s(outline, 24), e = v128.load8x8_s(outline, 32), f = v128.load8x8_s(outline, 40);
  for (let row = first, address = rows + 48 * first; row < end; row++, address += 48) {
    let sums = i32x4.add(multiplyPairs(a, b, address), multiplyPairs(c, d, address + 16));
    sums = i32x4.add(sums, multiplyPairs(e, f, address + 32));
    sums = i32x4.add(sums, i32x4.shuffle(sums, sums, 2, 3, 0, 1));
    const dot = i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1);
    if (dot < minDot) continue;
    store<i32>(out, <i32>row);
    store<i32>(out, dot, 4);
    out += 8;
  }
  return out;
}

/**
 * `findMatches` on `leafCount` leaves of a k-d tree: see src/copy/outline-table.ts. `farShares` has 256 floats, and
 * `nodes` has room for two levels of the search, each of `leafCount` + 1 entries of 16 bytes.
 */
export function searchTree(outline: usize, rows: usize, rowCount: i32, leafRows: i32, medians: usize, farShares: usize, leafCount: i32, nodes: usize, minDot: i32, out: usize): usize {
  // An entry is a node, its first row, its end row and its number of leaves. A level at a time needs few branches.
  let current = nodes;
  let next = nodes + <usize>(16 * (leafCount + 1));
  v128.store(current, i32x4(1, 0, rowCount, leafCount));
  for (let level: usize = 0, currentEnd = current + 16; currentEnd > current; level++) {
    const value = <i32>load<i8>(outline + level);
    let nextEnd = next;
    for (let entry = current; entry < currentEnd; entry += 16) {
      const node = load<i32>(entry), first = load<i32>(entry, 4), end = load<i32>(entry, 8), leaves = load<i32>(entry, 12);
      if (end - first <= leafRows) {
        out = findMatches(outline, rows, first, end, minDot, out);
        continue;
      }
      const margin = value - <i32>load<i8>(medians + node);
      const far = <i32>(<f32>leaves * load<f32>(farShares + (abs(margin) << 2)) + 0.49);
      const low = select<i32>(leaves - far, far, margin < 0);
      const middle = (first + end) >>> 1;
      v128.store(nextEnd, i32x4(2 * node, first, middle, low));
      nextEnd += <usize>(low > 0) << 4;
      v128.store(nextEnd, i32x4(2 * node + 1, middle, end, leaves - low));
      nextEnd += <usize>(low < leaves) << 4;
    }
    const finished = current;
    current = next;
    next = finished;
    currentEnd = nextEnd;
  }
  return out;
}
