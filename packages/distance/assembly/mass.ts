/**
 * A vector's spans are `lanes` bytes of first bins and then as many of ends (last bin plus one), padded with zeros
 * to a multiple of 16. The region of two values runs from the lesser first bin to the greater end.
 */
import { norm } from './simd/norms';

/** `cuts` holds `cutCount` (a power of two) rising floats a dimension, filled up with at least one infinity. */
export function locate(
  values: usize,
  margins: usize,
  cuts: usize,
  cutCount: usize,
  dimensions: usize,
  lanes: usize,
  spans: usize,
): void {
  for (let dimension: usize = 0; dimension < dimensions; dimension++) {
    const value = load<f32>(values + 4 * dimension);
    const margin = load<f32>(margins + 4 * dimension);
    const list = cuts + 4 * cutCount * dimension;
    let below: usize = 0;
    let upTo: usize = 0;
    for (let step = cutCount >> 1; step > 0; step >>= 1) {
      below += step * <usize>(load<f32>(list + 4 * (below + step - 1)) < value - margin);
      upTo += step * <usize>(load<f32>(list + 4 * (upTo + step - 1)) <= value + margin);
    }
    store<u8>(spans + dimension, below);
    store<u8>(spans + lanes + dimension, upTo + 1);
  }
}

/** The number of bins in the regions of 16 dimensions. */
@inline function binsBetween(x: usize, y: usize, lanes: usize): v128 {
  return i8x16.sub(
    i8x16.max_u(v128.load(x + lanes), v128.load(y + lanes)),
    i8x16.min_u(v128.load(x), v128.load(y)),
  );
}

@inline function sumOfBins(x: usize, y: usize, lanes: usize): f64 {
  let sum = i32x4.splat(0);
  for (let at: usize = 0; at < lanes; at += 16) {
    const pairs = i16x8.extadd_pairwise_i8x16_u(binsBetween(x + at, y + at, lanes));
    sum = i32x4.add(sum, i32x4.extadd_pairwise_i16x8_s(pairs));
  }
  const low = i32x4.extract_lane(sum, 0) + i32x4.extract_lane(sum, 1);
  return <f64>(low + i32x4.extract_lane(sum, 2) + i32x4.extract_lane(sum, 3));
}

@inline function fourPowers(powers: usize, cells: u32): f64 {
  return load<f64>(powers + 8 * (cells & 0xffff)) + load<f64>(powers + 8 * (cells >> 16));
}

/** Two dimensions share one look-up, since WebAssembly cannot gather. */
@inline function sumOfPowers(x: usize, y: usize, lanes: usize, powers: usize, side: u32): f64 {
  const sides = i16x8.splat(<i16>side);
  const lowBytes = i16x8.splat(255);
  let sum: f64 = 0;
  for (let at: usize = 0; at < lanes; at += 16) {
    const bins = binsBetween(x + at, y + at, lanes);
    const cells = i16x8.add(i16x8.mul(i16x8.shr_u(bins, 8), sides), v128.and(bins, lowBytes));
    const low =
      fourPowers(powers, i32x4.extract_lane(cells, 0)) + fourPowers(powers, i32x4.extract_lane(cells, 1));
    const high =
      fourPowers(powers, i32x4.extract_lane(cells, 2)) + fourPowers(powers, i32x4.extract_lane(cells, 3));
    sum += low + high;
  }
  return sum;
}

@inline function root(value: f64, p: f64): f64 {
  return p == 2 ? Math.sqrt(value) : p == 0.5 ? value * value : Math.pow(value, 1 / p);
}

/** Writes `scale` × (Σ binsᵖ)^(1/p) for each of `rows`. `powers` is a square table of jᵖ + kᵖ. */
export function scanMass(
  query: usize,
  table: usize,
  lanes: usize,
  rows: usize,
  count: usize,
  p: f64,
  powers: usize,
  side: u32,
  scale: f64,
  out: usize,
): void {
  for (let index: usize = 0; index < count; index++) {
    const row = table + 2 * lanes * load<u32>(rows + 4 * index);
    const size =
      p == 1 ? sumOfBins(query, row, lanes) : root(sumOfPowers(query, row, lanes, powers, side), p);
    store<f64>(out + 8 * index, scale * size);
  }
}

/**
 * As `scanMass`, but a dimension whose bins exceed its threshold, and whose gap |xᵢ − yᵢ| is below its limit, is
 * weighted by `perDistance` × ED(x, y) + its slope × gap. `plan` is five vectors of floats: the thresholds, the
 * limits, the slopes, zeros, and room to work in.
 */
export function scanHybrid(
  query: usize,
  table: usize,
  queryValues: usize,
  tableValues: usize,
  lanes: usize,
  rows: usize,
  count: usize,
  p: f64,
  plan: usize,
  perDistance: f64,
  scale: f64,
  out: usize,
): void {
  const bytes: usize = 4 * lanes;
  const terms = plan + 4 * bytes;
  for (let index: usize = 0; index < count; index++) {
    const row = load<u32>(rows + 4 * index);
    const spans = table + 2 * lanes * row;
    const values = tableValues + bytes * row;
    const pairWeight = f32x4.splat(
      perDistance == 0 ? 0 : <f32>(perDistance * norm(queryValues, values, bytes, 2)),
    );
    for (let lane: usize = 0, at: usize = 0; lane < lanes; lane += 4, at += 16) {
      const bins = f32x4.convert_i32x4_s(
        i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(binsBetween(query + lane, spans + lane, lanes))),
      );
      const gap = f32x4.abs(f32x4.sub(v128.load(queryValues + at), v128.load(values + at)));
      const chosen = v128.and(
        f32x4.gt(bins, v128.load(plan + at)),
        f32x4.lt(gap, v128.load(plan + bytes + at)),
      );
      const weight = f32x4.add(pairWeight, f32x4.mul(gap, v128.load(plan + 2 * bytes + at)));
      v128.store(terms + at, v128.bitselect(f32x4.mul(bins, weight), bins, chosen));
    }
    store<f64>(out + 8 * index, scale * norm(terms, plan + 3 * bytes, bytes, p));
  }
}
