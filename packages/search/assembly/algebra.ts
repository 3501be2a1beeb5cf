// Dense products in 16-bit fixed point: twice the speed of floats without fused multiply-add, and exact sums
// that do not depend on their order. Rows are scaled to a length of 32767, so no dot product can overflow.
import { cholesky, orthogonalise } from '@kolmo/distance/assembly/algebra/factors';
import { addScaled, dotFloats, scale, subtractRows } from '@kolmo/distance/assembly/algebra/vectors';
import { storeTransposed, toInts } from './simd/tiles';

/** The sum of the lanes of each argument. */
@inline function sumInts(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = i32x4.add(i32x4.shuffle(a, b, 0, 4, 1, 5), i32x4.shuffle(a, b, 2, 6, 3, 7));
  const cd = i32x4.add(i32x4.shuffle(c, d, 0, 4, 1, 5), i32x4.shuffle(c, d, 2, 6, 3, 7));
  return f32x4.convert_i32x4_s(i32x4.add(i64x2.shuffle(ab, cd, 0, 2), i64x2.shuffle(ab, cd, 1, 3)));
}

/** Writes a row of floats in fixed point and gives the size of one step. */
export function fix(from: usize, length: i32, to: usize): f32 {
  const step = sqrt<f32>(dotFloats(from, from, length)) / 32767;
  const factor = f32x4.splat(step > 0 ? 1 / step : 0);
  for (let at = 0; at < length * 2; at += 16) {
    const low = toInts(v128.load(from + at * 2), factor);
    v128.store(to + at, i16x8.narrow_i32x4_s(low, toInts(v128.load(from + at * 2, 16), factor)));
  }
  return step;
}

/** `fix` for each of `rows` rows. */
export function fixRows(from: usize, rows: i32, length: i32, to: usize, steps: usize): void {
  for (let row = 0; row < rows; row++) store<f32>(steps + row * 4, fix(from + row * length * 4, length, to + row * length * 2));
}

/**
 * out[i][j] = a[i] · b[j] for fixed-point rows with the given steps. `aRows` and `bRows` are multiples of 4.
 */
export function multiply(
  a: usize,
  aSteps: usize,
  aRows: i32,
  b: usize,
  bSteps: usize,
  bRows: i32,
  length: i32,
  out: usize,
  outStride: i32,
): void {
  const bytes = length * 2;
  // A band of a's rows stays in the second-level cache while b streams past it.
  const band = max(2, (262144 / max(bytes, 1)) & ~1);
  for (let first = 0; first < aRows; first += band) {
    for (let j = 0; j < bRows; j += 4) {
      const steps = v128.load(bSteps + j * 4);
      for (let i = first; i < min(first + band, a == b ? min(aRows, j + 4) : aRows); i += 2) {
        let s00 = i32x4.splat(0);
        let s01 = s00, s02 = s00, s03 = s00, s10 = s00, s11 = s00, s12 = s00, s13 = s00;
        let right = b + j * bytes;
        for (let left = a + i * bytes, end = a + (i + 1) * bytes; left < end; left += 16, right += 16) {
          const upper = v128.load(left);
          const lower = v128.load(left + bytes);
          let column = v128.load(right);
          s00 = i32x4.add(s00, i32x4.dot_i16x8_s(upper, column));
          s10 = i32x4.add(s10, i32x4.dot_i16x8_s(lower, column));
          column = v128.load(right + bytes);
          s01 = i32x4.add(s01, i32x4.dot_i16x8_s(upper, column));
          s11 = i32x4.add(s11, i32x4.dot_i16x8_s(lower, column));
          column = v128.load(right + 2 * bytes);
          s02 = i32x4.add(s02, i32x4.dot_i16x8_s(upper, column));
          s12 = i32x4.add(s12, i32x4.dot_i16x8_s(lower, column));
          column = v128.load(right + 3 * bytes);
          s03 = i32x4.add(s03, i32x4.dot_i16x8_s(upper, column));
          s13 = i32x4.add(s13, i32x4.dot_i16x8_s(lower, column));
        }
        const to = out + (i * outStride + j) * 4;
        const top = sumInts(s00, s01, s02, s03);
        const bottom = sumInts(s10, s11, s12, s13);
        v128.store(to, f32x4.mul(top, f32x4.mul(steps, v128.load32_splat(aSteps + i * 4))));
        v128.store(to + outStride * 4, f32x4.mul(bottom, f32x4.mul(steps, v128.load32_splat(aSteps + i * 4, 4))));
      }
    }
  }
  // A matrix times itself is symmetric, so only the upper half was computed.
  const rowBytes = outStride * 4;
  for (let i = 4; a == b && i < aRows; i += 4) {
    for (let j = 0; j < i; j += 4) {
      const tile = out + j * rowBytes + i * 4;
      storeTransposed(out + i * rowBytes + j * 4, rowBytes, v128.load(tile), v128.load(tile + rowBytes), v128.load(tile + 2 * rowBytes), v128.load(tile + 3 * rowBytes));
    }
  }
}

/** Transposes a fixed-point matrix of `rows` × `columns`, eight columns at a time through 8 × `rows` floats of `scratch`. */
export function transpose(from: usize, steps: usize, rows: i32, columns: i32, scratch: usize, to: usize, toSteps: usize): void {
  const bytes = rows * 4;
  for (let column = 0; column < columns; column += 8) {
    for (let half = 0; half < 8; half += 4) {
      for (let row = 0; row < rows; row += 4) {
        const at = from + (row * columns + column + half) * 2;
        const a = v128.load16x4_s(at);
        const b = v128.load16x4_s(at + columns * 2);
        const c = v128.load16x4_s(at + columns * 4);
        const d = v128.load16x4_s(at + columns * 6);
        const abLow = i32x4.shuffle(a, b, 0, 4, 1, 5);
        const abHigh = i32x4.shuffle(a, b, 2, 6, 3, 7);
        const cdLow = i32x4.shuffle(c, d, 0, 4, 1, 5);
        const cdHigh = i32x4.shuffle(c, d, 2, 6, 3, 7);
        const step = v128.load(steps + row * 4);
        const out = scratch + half * bytes + row * 4;
        v128.store(out, f32x4.mul(step, f32x4.convert_i32x4_s(i64x2.shuffle(abLow, cdLow, 0, 2))));
        v128.store(out + bytes, f32x4.mul(step, f32x4.convert_i32x4_s(i64x2.shuffle(abLow, cdLow, 1, 3))));
        v128.store(out + 2 * bytes, f32x4.mul(step, f32x4.convert_i32x4_s(i64x2.shuffle(abHigh, cdHigh, 0, 2))));
        v128.store(out + 3 * bytes, f32x4.mul(step, f32x4.convert_i32x4_s(i64x2.shuffle(abHigh, cdHigh, 1, 3))));
      }
    }
    for (let k = 0; k < 8; k++) {
      store<f32>(toSteps + (column + k) * 4, fix(scratch + k * bytes, rows, to + (column + k) * rows * 2));
    }
  }
}

export function subtract(vector: usize, other: usize, length: i32): void {
  addScaled(vector, other, -1, length);
}

/** Adds the graph's Laplacian times `matrix` to `output`. Each row has `count` edges, given by `neighbours` and `weights`. */
export function addLaplacianProduct(matrix: usize, rows: i32, stride: i32, count: i32, neighbours: usize, weights: usize, output: usize): void {
  for (let edge = 0; edge < rows * count; edge++) {
    const weight = v128.load32_splat(weights + edge * 4);
    const first = (edge / count) * stride * 4;
    const second = load<i32>(neighbours + edge * 4) * stride * 4;
    for (let offset = 0; offset < stride * 4; offset += 16) {
      const difference = f32x4.mul(weight, f32x4.sub(v128.load(matrix + first + offset), v128.load(matrix + second + offset)));
      v128.store(output + first + offset, f32x4.add(v128.load(output + first + offset), difference));
      v128.store(output + second + offset, f32x4.sub(v128.load(output + second + offset), difference));
    }
  }
}

/** Makes the rows orthonormal by modified Gram–Schmidt. A row that earlier ones span becomes zero. */
export function orthonormalise(matrix: usize, rows: i32, stride: i32): void {
  for (let row = matrix; row < matrix + rows * stride * 4; row += stride * 4) {
    const before = dotFloats(row, row, stride);
    for (let earlier = matrix; earlier < row; earlier += stride * 4) {
      addScaled(row, earlier, -dotFloats(row, earlier, stride), stride);
    }
    const after = dotFloats(row, row, stride);
    scale(row, after > before * 1e-7 ? 1 / sqrt(after) : 0, stride);
  }
}

/** Turns a positive semidefinite matrix into its eigenvectors, each as long as the root of its eigenvalue. */
export function decompose(matrix: usize, size: i32, stride: i32, ridge: f32, eigenvalues: usize): void {
  cholesky(matrix, size, stride, ridge);
  orthogonalise(matrix, size, stride, 0.001, eigenvalues);
}

/** Writes into the cleared `out` the lower triangular W with W (A + ridge × I) Wᵀ = I. A is overwritten. */
export function whiten(matrix: usize, size: i32, stride: i32, ridge: f32, out: usize): void {
  cholesky(matrix, size, stride, ridge);
  for (let i = 0; i < size; i++) {
    const row = out + i * stride * 4;
    store<f32>(row + i * 4, 1);
    subtractRows(row, out, stride * 4, matrix + i * 4, stride * 4, i, stride, true);
    scale(row, 1 / load<f32>(matrix + (i * stride + i) * 4), (i + 8) & ~7);
  }
}

/** Above this many candidates of a row, only the nearest are retained. */
const MAX_CANDIDATES = 64;

/**
 * Writes the `count` lowest of `length` candidates in ascending order, the earlier of equal ones first. Each one's
 * rank is counted, since the branches of a sort would be mispredicted.
 */
function selectLowest(candidateSquares: usize, candidateRows: usize, length: i32, count: i32, rows: usize, squares: usize): void {
  v128.store(candidateSquares + length * 4, f32x4.splat(Infinity));
  for (let index = 0; index < length; index++) {
    const square = v128.load32_splat(candidateSquares + index * 4);
    const ownOffset = (index & ~3) * 4;
    const isEarlier = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(index & 3));
    let ranks = v128.and(isEarlier, f32x4.eq(v128.load(candidateSquares + ownOffset), square));
    let offset = 0;
    for (; offset < ownOffset; offset += 16) ranks = i32x4.add(ranks, f32x4.le(v128.load(candidateSquares + offset), square));
    for (; offset < length * 4; offset += 16) ranks = i32x4.add(ranks, f32x4.lt(v128.load(candidateSquares + offset), square));
    ranks = i32x4.add(ranks, i32x4.shuffle(ranks, ranks, 2, 3, 0, 1));
    const rank = -(i32x4.extract_lane(ranks, 0) + i32x4.extract_lane(ranks, 1));
    // The others are written to the spare slot after the last.
    const slot = select(rank, count, rank < count) * 4;
    store<f32>(squares + slot, f32x4.extract_lane(square, 0));
    store<i32>(rows + slot, load<i32>(candidateRows + index * 4));
  }
}

/**
 * Writes each row's `count` (1 to 16) nearest other rows and their squared distances, from the dot products of `size`
 * vectors. `scratch` has room for 2 × `stride` + 272 floats. `rows` and `squares` need one spare value at their ends.
 */
export function findNeighbours(products: usize, size: i32, stride: i32, count: i32, scratch: usize, rows: usize, squares: usize): void {
  const lengths = scratch, distances = scratch + stride * 4;
  const candidateSquares = distances + stride * 4, candidateRows = candidateSquares + 136 * 4;
  for (let row = 0; row < stride; row++) {
    store<f32>(lengths + row * 4, row < size ? load<f32>(products + row * (stride + 1) * 4) : Infinity);
  }
  for (let row = 0; row < size; row++, products += stride * 4, rows += count * 4, squares += count * 4) {
    const own = v128.load32_splat(lengths + row * 4);
    store<f32>(lengths + row * 4, Infinity);
    // The four lowest values of each lane belong to sixteen different rows, so their largest bounds the search.
    let a = f32x4.splat(Infinity);
    let b = a, c = a, d = a;
    for (let offset = 0; offset < stride * 4; offset += 16) {
      const product = v128.load(products + offset);
      const square = f32x4.sub(f32x4.add(own, v128.load(lengths + offset)), f32x4.add(product, product));
      v128.store(distances + offset, square);
      d = f32x4.pmin(d, f32x4.pmax(c, square));
      c = f32x4.pmin(c, f32x4.pmax(b, square));
      b = f32x4.pmin(b, f32x4.pmax(a, square));
      a = f32x4.pmin(a, square);
    }
    v128.store32_lane(lengths + row * 4, own, 0);
    let bound = f32x4.pmax(d, f32x4.shuffle(d, d, 2, 3, 0, 1));
    bound = f32x4.pmax(bound, f32x4.shuffle(bound, bound, 1, 0, 3, 2));
    let length = 0;
    for (let first = 0; first < stride; first += 64) {
      let mask: u64 = 0;
      for (let column = min(stride, first + 64) - 8; column >= first; column -= 8) {
        const low = f32x4.le(v128.load(distances + column * 4), bound), high = f32x4.le(v128.load(distances + column * 4, 16), bound);
        mask = (mask << 8) | <u64>i16x8.bitmask(i16x8.narrow_i32x4_s(low, high));
      }
      for (; mask != 0; mask &= mask - 1, length++) {
        const column = first + <i32>ctz(mask);
        store<f32>(candidateSquares + length * 4, load<f32>(distances + column * 4));
        store<i32>(candidateRows + length * 4, column);
      }
      if (length <= MAX_CANDIDATES) continue;
      selectLowest(candidateSquares, candidateRows, length, count, rows, squares);
      memory.copy(candidateSquares, squares, count * 4);
      memory.copy(candidateRows, rows, count * 4);
      length = count;
      bound = v128.load32_splat(squares + (count - 1) * 4);
    }
    selectLowest(candidateSquares, candidateRows, length, count, rows, squares);
  }
}
