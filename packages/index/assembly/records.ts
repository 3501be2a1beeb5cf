// Scalar quantisation and the scan of quantised vectors. `src/partitioned/records.ts` describes the byte layouts.
// Every `length` is a multiple of 16.

const RECORD_HEADER = 16;
const QUERY_HEADER = 32;

@inline function sumLanes(lanes: v128): f32 {
  lanes = f32x4.add(lanes, f32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1);
}

/** Subtracts `mean` from `values` in place. */
export function subtract(values: usize, mean: usize, length: i32): void {
  for (let offset = 0; offset < 4 * length; offset += 16)
    v128.store(values + offset, f32x4.sub(v128.load(values + offset), v128.load(mean + offset)));
}

export function sumSquares(values: usize, length: i32): f64 {
  let low = f64x2.splat(0), high = low;
  for (const end = values + 4 * length; values < end; values += 16) {
    const a = f64x2.promote_low_f32x4(v128.load64_zero(values));
    const b = f64x2.promote_low_f32x4(v128.load64_zero(values, 8));
    low = f64x2.add(low, f64x2.mul(a, a));
    high = f64x2.add(high, f64x2.mul(b, b));
  }
  low = f64x2.add(low, high);
  return f64x2.extract_lane(low, 0) + f64x2.extract_lane(low, 1);
}

/** Writes the dot product of `values` with each of `axisCount` axes, a multiple of 4. */
export function project(values: usize, length: i32, axes: usize, axisCount: i32, output: usize): void {
  const stride = 4 * length;
  for (const end = output + 4 * axisCount; output < end; output += 16, axes += 4 * stride) {
    let a = f32x4.splat(0), b = a, c = a, d = a;
    for (let offset = 0; offset < stride; offset += 16) {
      const lanes = v128.load(values + offset), axis = axes + offset;
      a = f32x4.add(a, f32x4.mul(lanes, v128.load(axis)));
      b = f32x4.add(b, f32x4.mul(lanes, v128.load(axis + stride)));
      c = f32x4.add(c, f32x4.mul(lanes, v128.load(axis + 2 * stride)));
      d = f32x4.add(d, f32x4.mul(lanes, v128.load(axis + 3 * stride)));
    }
    v128.store(output, f32x4(sumLanes(a), sumLanes(b), sumLanes(c), sumLanes(d)));
  }
}

/** Writes a query whose integers range from `-maxCode` to `maxCode`. `inputError` is added to its error. */
export function quantise(values: usize, length: i32, maxCode: f32, inputError: f64, query: usize): void {
  let lanes = f32x4.splat(1e-30);
  for (let offset = 0; offset < 4 * length; offset += 16) lanes = f32x4.pmax(lanes, f32x4.abs(v128.load(values + offset)));
  lanes = f32x4.pmax(lanes, f32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  const step = max(f32x4.extract_lane(lanes, 0), f32x4.extract_lane(lanes, 1)) / maxCode;
  const scale = f32x4.splat(1 / step);
  let errors = f32x4.splat(0), squares = i64x2.splat(0);
  for (let index = 0; index < length; index += 4) {
    const scaled = f32x4.mul(v128.load(values + 4 * index), scale), rounded = f32x4.nearest(scaled);
    const error = f32x4.sub(scaled, rounded), codes = i32x4.trunc_sat_f32x4_s(rounded);
    errors = f32x4.add(errors, f32x4.mul(error, error));
    squares = i64x2.add(squares, i64x2.add(i64x2.extmul_low_i32x4_s(codes, codes), i64x2.extmul_high_i32x4_s(codes, codes)));
    v128.store64_lane(query + QUERY_HEADER + 2 * index, i16x8.narrow_i32x4_s(codes, codes), 0);
  }
  const squareSum = <f64>(i64x2.extract_lane(squares, 0) + i64x2.extract_lane(squares, 1));
  store<f64>(query, step);
  // The second term covers the rounding of 32-bit floats.
  store<f64>(query, inputError + step * (1.001 * sqrt(<f64>sumLanes(errors)) + 1e-6 * sqrt(squareSum)), 8);
  store<f64>(query, squareSum, 16);
}

/** Converts a query with a `maxCode` of 127 to a record. */
export function pack(query: usize, length: i32, tag: i32, record: usize): void {
  store<i32>(record, tag);
  store<f32>(record, <f32>load<f64>(query), 4);
  store<f32>(record, <f32>load<f64>(query, 8), 8);
  store<i32>(record, <i32>load<f64>(query, 16), 12);
  for (let index = 0; index < length; index += 16) {
    const codes = query + QUERY_HEADER + 2 * index;
    v128.store(record + RECORD_HEADER + index, i8x16.narrow_i16x8_s(v128.load(codes), v128.load(codes, 16)));
  }
}

@inline function dot16(record: usize, query: usize): v128 {
  return i32x4.add(
    i32x4.dot_i16x8_s(v128.load8x8_s(record, RECORD_HEADER), v128.load(query, QUERY_HEADER)),
    i32x4.dot_i16x8_s(v128.load8x8_s(record, RECORD_HEADER + 8), v128.load(query, QUERY_HEADER + 16)),
  );
}

@inline function dot64(record: usize, query: usize): v128 {
  return i32x4.add(
    i32x4.add(dot16(record, query), dot16(record + 16, query + 32)),
    i32x4.add(dot16(record + 32, query + 64), dot16(record + 48, query + 96)),
  );
}

@inline function computeSquaredDistance(record: usize, length: i32, query: usize, queryStep: f64, querySquares: f64): f64 {
  let sum = i32x4.splat(0);
  if (length == 64) {
    sum = dot64(record, query);
  } else {
    let index = 0;
    for (; index + 64 <= length; index += 64) sum = i32x4.add(sum, dot64(record + index, query + 2 * index));
    for (; index < length; index += 16) sum = i32x4.add(sum, dot16(record + index, query + 2 * index));
  }
  sum = i32x4.add(sum, i32x4.shuffle(sum, sum, 2, 3, 0, 1));
  const dot = <f64>(i32x4.extract_lane(sum, 0) + i32x4.extract_lane(sum, 1));
  const step = <f64>load<f32>(record, 4);
  return querySquares + step * (step * <f64>load<i32>(record, 12) - 2 * queryStep * dot);
}

/**
 * Appends to `hits` each of `count` records that may lie within `radius` of `query`, as three 64-bit floats: its tag,
 * its distance, and the error of that distance. A record's own error is multiplied by `errorScale`. Unless `mask` is 0,
 * a record is skipped if the bit of its tag is clear. Returns the number of hits.
 */
export function scan(records: usize, length: i32, count: i32, mask: usize, query: usize, radius: f64, errorScale: f64, hits: usize): i32 {
  const stride = RECORD_HEADER + length;
  const queryStep = load<f64>(query), queryError = load<f64>(query, 8);
  const querySquares = queryStep * queryStep * load<f64>(query, 16);
  let hitCount = 0;
  for (const end = records + count * stride; records < end; records += stride) {
    const tag = load<u32>(records);
    if (mask != 0 && ((load<u32>(mask + 4 * (tag >> 5)) >> tag) & 1) == 0) continue;
    const squared = computeSquaredDistance(records, length, query, queryStep, querySquares);
    const error = queryError + errorScale * load<f32>(records, 8);
    if (squared > (radius + error) * (radius + error)) continue;
    const hit = hits + 24 * hitCount++;
    store<f64>(hit, <f64>tag);
    store<f64>(hit, sqrt(max(squared, 0)), 8);
    store<f64>(hit, error, 16);
  }
  return hitCount;
}

/** The index of the nearest of `count` records of 64 values. */
export function findNearest(records: usize, count: i32, query: usize): i32 {
  const queryStep = load<f64>(query);
  let nearest = 0, minSquared = Infinity;
  for (let index = 0; index < count; index++, records += RECORD_HEADER + 64) {
    const squared = computeSquaredDistance(records, 64, query, queryStep, 0);
    if (squared >= minSquared) continue;
    minSquared = squared;
    nearest = index;
  }
  return nearest;
}
