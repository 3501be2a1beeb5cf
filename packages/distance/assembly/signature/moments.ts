// Second-order pooling. Given a few dozen channels on a grid, it sums up which of them rise together, as the
// matrix of their products, and takes a fractional power of that matrix so that no strong pattern drowns the
// rest (Carreira, Caseiro, Batista and Sminchisescu, 2012).
import { cholesky, orthogonalise } from '../algebra/factors';
import { addScaled, dotFloats, sumLanes } from '../algebra/vectors';

const STRIDE = 48;
const MATRIX_BYTES = STRIDE * STRIDE * 4;
const PRODUCTS = memory.data(MATRIX_BYTES, 16);
const POWER = memory.data(MATRIX_BYTES, 16);
const EIGENVALUES = memory.data(STRIDE * 4, 16);

/** Quantisation levels per unit, near zero, for a matrix of unit norm. */
export const COARSE_GAIN: f32 = 254;
export const FINE_GAIN: f32 = 508;

/** The place of a cell along one side, from -1 to 1. */
@inline export function position(cell: i32, cells: i32): f32 {
  return f32(cell * 2 + 1) / f32(cells) - 1;
}

/** The amplitude of a cell at a squared distance from the middle, where subjects tend to be. */
@inline export function emphasis(squaredRadius: f32, falloff: f32): f32 {
  const spread: f32 = 1 + falloff * squaredRadius;
  return 1 / (spread * spread);
}

/** Writes the amplitude 1 for `count` cells, and 0 for the padding up to `cells`. */
export function writeUniformAmplitudes(map: usize, count: i32, cells: i32): void {
  for (let cell = 0; cell < cells; cell++) store<f32>(map + cell * 4, cell < count ? 1 : 0);
}

/**
 * Pools `channels` maps of `cells` floats (a multiple of 8). The last map holds each cell's amplitude, zero in
 * the padding, and stands for a constant channel. Writes the upper triangle, row by row, as zigzag bytes.
 * `centring` is the share of a channel's mean that is subtracted; the rest keeps the means in the matrix.
 */
export function poolMoments(maps: usize, channels: i32, cells: i32, centring: f32, exponent: f32, gain: f32, out: usize): void {
  weigh(maps, channels, cells, centring);
  multiply(maps, channels, cells);
  let trace: f32 = 0;
  for (let i = 0; i < channels; i++) trace += load<f32>(PRODUCTS + i * (STRIDE + 1) * 4);
  for (let at = 0; at < MATRIX_BYTES; at += 4) store<f32>(PRODUCTS + at, load<f32>(PRODUCTS + at) / trace);
  cholesky(PRODUCTS, channels, STRIDE, 2e-6);
  orthogonalise(PRODUCTS, channels, STRIDE, 0.01, EIGENVALUES);
  memory.fill(POWER, 0, MATRIX_BYTES);
  let squaredNorm: f32 = 0;
  for (let k = 0; k < channels; k++) {
    const vector = PRODUCTS + k * STRIDE * 4;
    const eigenvalue = load<f32>(EIGENVALUES + k * 4);
    const raised = Mathf.pow(eigenvalue, exponent);
    const weight = raised / eigenvalue;
    squaredNorm += raised * raised;
    for (let i = 0; i < channels; i++) {
      const first = i & ~7;
      addScaled(POWER + (i * STRIDE + first) * 4, vector + first * 4, weight * load<f32>(vector + i * 4), STRIDE - first);
    }
  }
  const unit: f32 = 1 / sqrt(squaredNorm);
  for (let i = 0; i < channels; i++) {
    for (let j = i; j < channels; j++) {
      // An entry off the diagonal stands for two. Small entries get the finer steps.
      const value = load<f32>(POWER + (i * STRIDE + j) * 4) * (i == j ? unit : unit * Mathf.SQRT2);
      const level = <i32>nearest((value * gain) / (abs(value) * (gain / 127 - 1) + 1));
      store<u8>(out++, (level << 1) ^ (level >> 31));
    }
  }
}

function weigh(maps: usize, channels: i32, cells: i32, centring: f32): void {
  const amplitudes = maps + (channels - 1) * cells * 4;
  const total = dotFloats(amplitudes, amplitudes, cells);
  for (let map = maps; map < amplitudes; map += cells * 4) {
    for (let at = 0; at < cells * 4; at += 16) {
      const amplitude = v128.load(amplitudes + at);
      // The padding of a map may hold anything, even NaN, which a product with zero would keep.
      const value = v128.and(v128.load(map + at), f32x4.gt(amplitude, f32x4.splat(0)));
      v128.store(map + at, f32x4.mul(value, amplitude));
    }
    addScaled(map, amplitudes, (-centring * dotFloats(map, amplitudes, cells)) / total, cells);
  }
}

/** The upper triangle of the products, two rows by four columns at a time. It reads up to three maps too far. */
function multiply(maps: usize, channels: i32, cells: i32): void {
  const bytes = cells * 4;
  memory.fill(PRODUCTS, 0, MATRIX_BYTES);
  for (let i = 0; i < channels; i += 2) {
    for (let j = i; j < channels; j += 4) {
      let s00 = f32x4.splat(0);
      let s01 = s00, s02 = s00, s03 = s00, s10 = s00, s11 = s00, s12 = s00, s13 = s00;
      let right = maps + j * bytes;
      for (let left = maps + i * bytes, end = left + bytes; left < end; left += 16, right += 16) {
        const upper = v128.load(left);
        const lower = v128.load(left + bytes);
        let column = v128.load(right);
        s00 = f32x4.add(s00, f32x4.mul(upper, column));
        s10 = f32x4.add(s10, f32x4.mul(lower, column));
        column = v128.load(right + bytes);
        s01 = f32x4.add(s01, f32x4.mul(upper, column));
        s11 = f32x4.add(s11, f32x4.mul(lower, column));
        column = v128.load(right + 2 * bytes);
        s02 = f32x4.add(s02, f32x4.mul(upper, column));
        s12 = f32x4.add(s12, f32x4.mul(lower, column));
        column = v128.load(right + 3 * bytes);
        s03 = f32x4.add(s03, f32x4.mul(upper, column));
        s13 = f32x4.add(s13, f32x4.mul(lower, column));
      }
      const inside = i32x4.lt_s(i32x4.add(i32x4.splat(j), i32x4(0, 1, 2, 3)), i32x4.splat(channels));
      const to = PRODUCTS + (i * STRIDE + j) * 4;
      v128.store(to, v128.and(f32x4(sumLanes(s00), sumLanes(s01), sumLanes(s02), sumLanes(s03)), inside));
      if (i + 1 == channels) continue;
      v128.store(to, v128.and(f32x4(sumLanes(s10), sumLanes(s11), sumLanes(s12), sumLanes(s13)), inside), STRIDE * 4);
    }
  }
}
