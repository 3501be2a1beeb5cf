// The inverse F = (I − αS)⁻¹ of a neighbour graph's sparse system, by bordering. Adding node k, with edges s to the earlier
// nodes, adds x xᵀ to F, where u = F s and x = (u, 1) / √(1 − s·u). Since s is sparse, only that update is dense, so the
// inverse costs n³/6 products, a third of a Cholesky factorisation and its inversion. Eight updates are applied at once.
import { dotFloats, scale } from '@kolmo/distance/assembly/algebra/vectors';
import { exp2 } from '@kolmo/distance/assembly/simd/power';
import { findNeighbours, fixRows, multiply } from './algebra';
import { storeTransposed, toInts } from './simd/tiles';

const BLOCK_SIZE = 8;

/** An edge is a node and a weight. A term of a sum of rows is a row's address and a factor. */
const EDGE_BYTES = 8;

/** `fixRows` of algebra.ts. */
export function fixFloatRows(floats: usize, rowCount: i32, length: i32, output: usize, steps: usize): void {
  fixRows(floats, rowCount, length, output, steps);
}

/** Writes the first `dimensions` signed bytes at each of `offsets` as a unit row of `length` values in fixed point. */
export function fixByteRows(bytes: usize, offsets: usize, rowCount: i32, dimensions: i32, length: i32, output: usize, steps: usize): void {
  for (let row = 0; row < rowCount; row++, output += length * 2) {
    const source = bytes + load<u32>(offsets + row * 4);
    let squares = i32x4.splat(0);
    for (let column = 0; column < length; column += 8) {
      const isInside = i16x8.lt_s(i16x8(0, 1, 2, 3, 4, 5, 6, 7), i16x8.splat(<i16>(dimensions - column)));
      const values = v128.and(v128.load8x8_s(source + column), isInside);
      v128.store(output + column * 2, values);
      squares = i32x4.add(squares, i32x4.dot_i16x8_s(values, values));
    }
    squares = i32x4.add(squares, i32x4.shuffle(squares, squares, 2, 3, 0, 1));
    const squareSum = i32x4.extract_lane(squares, 0) + i32x4.extract_lane(squares, 1);
    store<f32>(steps + row * 4, 1 / sqrt(<f32>max(squareSum, 1)));
  }
}

/** The dot products of the first `rowCount` rows, a multiple of 4, with all `stride` rows. */
export function multiplyRows(rows: usize, steps: usize, rowCount: i32, stride: i32, length: i32, products: usize): void {
  multiply(rows, steps, rowCount, rows, steps, stride, length, products, stride);
}

/** `findNeighbours` of algebra.ts. */
export function listNeighbours(products: usize, size: i32, stride: i32, count: i32, scratch: usize, neighbours: usize, squares: usize): void {
  findNeighbours(products, size, stride, count, scratch, neighbours, squares);
}

/**
 * Replaces each squared distance d² by the weight exp(sharpness × (1 − d² / (σᵢ σⱼ))). A node's σ² is the mean d² of its
 * `scaleCount` nearest neighbours, and at least `minSquare`. `scales` is scratch for one float a node.
 */
export function weighEdges(neighbours: usize, squares: usize, size: i32, count: i32, scaleCount: i32, minSquare: f32, sharpness: f32, scales: usize): void {
  for (let node = 0; node < size; node++) {
    let sum: f32 = 0;
    for (let rank = 0; rank < scaleCount; rank++) sum += load<f32>(squares + (node * count + rank) * 4);
    store<f32>(scales + node * 4, 1 / sqrt(max(minSquare, sum / <f32>scaleCount)));
  }
  for (let node = 0, offset = 0; node < size; node++) {
    const ownScale = load<f32>(scales + node * 4);
    for (const end = offset + count * 4; offset < end; offset += 4) {
      const factor = ownScale * load<f32>(scales + load<i32>(neighbours + offset) * 4);
      store<f32>(squares + offset, 1 - load<f32>(squares + offset) * factor);
    }
  }
  const exponentScale = f32x4.splat(sharpness * Mathf.LOG2E);
  for (let offset = 0; offset < size * count * 4; offset += 16) {
    // Below 2⁻⁶⁰ the later products would be slow denormals.
    const exponents = f32x4.pmax(f32x4.mul(v128.load(squares + offset), exponentScale), f32x4.splat(-60));
    v128.store(squares + offset, exp2(exponents));
  }
}

/**
 * Writes each node's edges to earlier nodes into its row of `edges`, which has room for `size`, and their number into
 * `edgeCounts`. An edge that only one end lists is scaled by `oneSidedFactor`. `isListed` (a byte for each pair),
 * `edgeCounts` and `degrees` must be cleared.
 */
export function listEdges(neighbours: usize, weights: usize, size: i32, count: i32, oneSidedFactor: f32, isListed: usize, edges: usize, edgeCounts: usize, degrees: usize): void {
  for (let node = 0, offset = 0; node < size; node++) {
    for (const end = offset + count * 4; offset < end; offset += 4) store<u8>(isListed + load<i32>(neighbours + offset) * size + node, 1);
  }
  for (let node = 0, offset = 0; node < size; node++) {
    let ownDegree: f32 = 0;
    for (const end = offset + count * 4; offset < end; offset += 4) {
      const other = load<i32>(neighbours + offset);
      const isMutual = <i32>load<u8>(isListed + node * size + other);
      // Without branches, which would be mispredicted. A mutual edge is kept where its later end lists it.
      const weight = load<f32>(weights + offset) * (oneSidedFactor + <f32>isMutual * (1 - oneSidedFactor));
      ownDegree += weight;
      store<f32>(degrees + other * 4, load<f32>(degrees + other * 4) + (1 - <f32>isMutual) * weight);
      const later = max(node, other), edgeCount = load<i32>(edgeCounts + later * 4);
      const edge = edges + (later * size + edgeCount) * EDGE_BYTES;
      store<i32>(edge, node + other - later);
      store<f32>(edge, weight, 4);
      store<i32>(edgeCounts + later * 4, edgeCount + 1 - (isMutual & i32(node < other)));
    }
    store<f32>(degrees + node * 4, load<f32>(degrees + node * 4) + ownDegree);
  }
}

/** Turns the weights into those of αS, each over the roots of both ends' degrees. Every degree first gains `minDegree`. */
export function normaliseEdges(edges: usize, edgeCounts: usize, degrees: usize, size: i32, minDegree: f32, alpha: f32): void {
  for (let node = 0; node < size; node++) {
    const share = sqrt(alpha / (load<f32>(degrees + node * 4) + minDegree));
    store<f32>(degrees + node * 4, share);
    let edge = edges + node * size * EDGE_BYTES;
    for (const end = edge + load<i32>(edgeCounts + node * 4) * EDGE_BYTES; edge < end; edge += EDGE_BYTES) {
      store<f32>(edge, load<f32>(edge, 4) * share * load<f32>(degrees + load<i32>(edge) * 4), 4);
    }
  }
}

@inline function dotEdges(edge: usize, edgeCount: i32, vector: usize): f32 {
  let sum: f32 = 0;
  for (const end = edge + edgeCount * EDGE_BYTES; edge < end; edge += EDGE_BYTES) {
    sum += load<f32>(edge, 4) * load<f32>(vector + load<i32>(edge) * 4);
  }
  return sum;
}

/** Writes the sum of the terms' first `length` values. It reads and writes up to a multiple of 16. */
function sumRows(terms: usize, termsEnd: usize, length: i32, output: usize): void {
  for (let offset = 0; offset < length * 4; offset += 64) {
    let a = f32x4.splat(0);
    let b = a, c = a, d = a;
    for (let term = terms; term < termsEnd; term += EDGE_BYTES) {
      const row = load<usize>(term) + offset, factor = v128.load32_splat(term, 4);
      a = f32x4.add(a, f32x4.mul(factor, v128.load(row)));
      b = f32x4.add(b, f32x4.mul(factor, v128.load(row, 16)));
      c = f32x4.add(c, f32x4.mul(factor, v128.load(row, 32)));
      d = f32x4.add(d, f32x4.mul(factor, v128.load(row, 48)));
    }
    v128.store(output + offset, a);
    v128.store(output + offset, b, 16);
    v128.store(output + offset, c, 32);
    v128.store(output + offset, d, 48);
  }
}

/** Writes the block's vectors in 16 bits. Four nodes take 64 bytes: for each pair of vectors, each node's two values. */
function packBlock(block: usize, rowBytes: i32, length: i32, unit: f32, packed: usize): void {
  const factor = f32x4.splat(unit);
  for (let pair = 0; pair < BLOCK_SIZE / 2; pair++, block += 2 * rowBytes) {
    for (let offset = 0; offset < length * 4; offset += 16) {
      const even = toInts(v128.load(block + offset), factor), odd = toInts(v128.load(block + rowBytes + offset), factor);
      v128.store(packed + offset * 4 + pair * 16, i16x8.shuffle(even, odd, 0, 8, 2, 10, 4, 12, 6, 14));
    }
  }
}

/** Adds to four values of `output` the products of a node's packed values with those of four others, `a` to `d`. */
@inline function addProducts(output: usize, node: usize, a: v128, b: v128, c: v128, d: v128): v128 {
  const low = i32x4.add(i32x4.dot_i16x8_s(a, v128.load32_splat(node)), i32x4.dot_i16x8_s(b, v128.load32_splat(node, 16)));
  const high = i32x4.add(i32x4.dot_i16x8_s(c, v128.load32_splat(node, 32)), i32x4.dot_i16x8_s(d, v128.load32_splat(node, 48)));
  const sums = f32x4.add(v128.load(output), f32x4.convert_i32x4_s(i32x4.add(low, high)));
  v128.store(output, sums);
  return sums;
}

/** Adds x xᵀ for each vector x of the packed block. It computes the lower triangle in tiles of 4 × 4, and mirrors each. */
function addOuterProducts(packed: usize, length: i32, rowBytes: i32, inverse: usize): void {
  for (let column = 0; column < length; column += 4) {
    const columns = packed + column * 16;
    const a = v128.load(columns), b = v128.load(columns, 16), c = v128.load(columns, 32), d = v128.load(columns, 48);
    let tile = inverse + column * (rowBytes + 4), mirror = tile;
    for (let nodes = columns, end = packed + length * 16; nodes < end; nodes += 64, tile += 4 * rowBytes, mirror += 16) {
      const first = addProducts(tile, nodes, a, b, c, d), second = addProducts(tile + rowBytes, nodes + 4, a, b, c, d);
      const third = addProducts(tile + 2 * rowBytes, nodes + 8, a, b, c, d), fourth = addProducts(tile + 3 * rowBytes, nodes + 12, a, b, c, d);
      storeTransposed(mirror, rowBytes, first, second, third, fourth);
    }
  }
}

/**
 * Writes `unit`² × F into the cleared `inverse`, whose `stride` is a multiple of 16. `unit` × x must fit 16 bits, and
 * x² ≤ 1 / (1 − α). `scratch` is cleared and has room for 16 × `stride` floats.
 */
export function invertSystem(edges: usize, edgeCounts: usize, size: i32, stride: i32, unit: f32, scratch: usize, inverse: usize): void {
  const rowBytes = stride * 4;
  const block = scratch, packed = block + BLOCK_SIZE * rowBytes, terms = packed + 4 * rowBytes;
  for (let first = 0; first < size; first += BLOCK_SIZE) {
    const end = min(size, first + BLOCK_SIZE);
    let vector = block;
    for (let node = first; node < end; node++, vector += rowBytes) {
      const ownEdges = edges + node * size * EDGE_BYTES, edgeCount = load<i32>(edgeCounts + node * 4);
      let term = terms;
      for (let offset = 0; offset < edgeCount * EDGE_BYTES; offset += EDGE_BYTES, term += EDGE_BYTES) {
        store<usize>(term, inverse + load<i32>(ownEdges + offset) * rowBytes);
        store<f32>(term, load<f32>(ownEdges + offset, 4) * (1 / (unit * unit)), 4);
      }
      // `inverse` lacks the updates of this block's earlier nodes.
      for (let earlier = block; earlier < vector; earlier += rowBytes, term += EDGE_BYTES) {
        const factor = dotEdges(ownEdges, edgeCount, earlier);
        store<usize>(term, earlier);
        store<f32>(term, select<f32>(factor, 0, factor > 1e-6), 4);
      }
      sumRows(terms, term, node + 1, vector);
      store<f32>(vector + node * 4, 1);
      scale(vector, 1 / sqrt<f32>(1 - dotEdges(ownEdges, edgeCount, vector)), node + 1);
    }
    memory.fill(vector, 0, block + BLOCK_SIZE * rowBytes - vector);
    packBlock(block, rowBytes, end, unit, packed);
    addOuterProducts(packed, end, rowBytes, inverse);
  }
}

/** Writes the component of `vector` in the direction of each row. */
export function projectOntoRows(matrix: usize, rowCount: i32, stride: i32, vector: usize, output: usize): void {
  for (let index = 0, row = matrix; index < rowCount; index++, row += stride * 4) {
    store<f32>(output + index * 4, dotFloats(row, vector, stride) / sqrt(dotFloats(row, row, stride)));
  }
}
