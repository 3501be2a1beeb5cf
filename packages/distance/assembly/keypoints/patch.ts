/** The 15×15 gradients of a patch of 16×16 samples, in rows of 16 floats, and their histograms. */

const SAMPLES = memory.data(4 * 17 * 16, 16);
const GRADIENTS_X = memory.data(4 * 15 * 16, 16);
const GRADIENTS_Y = memory.data(4 * 15 * 16, 16);
const MAGNITUDES = memory.data(4 * 15 * 16, 16);
const GRADIENT_BYTES: usize = 4 * 15 * 16;

const HARMONICS = 6;
const DIRECTIONS = 32;
const MOMENTS = memory.data(32 * HARMONICS, 16);
const DENSITIES = memory.data(4 * DIRECTIONS, 16);
const CELLS = memory.data(4 * 128, 16);

// @ts-ignore: decorator
@inline function interpolate(a: v128, b: v128, share: v128): v128 {
  return f32x4.add(a, f32x4.mul(share, f32x4.sub(b, a)));
}

// @ts-ignore: decorator
@inline function multiplyAdd(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

// @ts-ignore: decorator
@inline function sumLanes(values: v128): f32 {
  const pairs = f32x4.add(values, f32x4.shuffle(values, values, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** Interpolates four pixels with their right neighbours. */
// @ts-ignore: decorator
@inline function sampleRow(row: usize, a: i32, b: i32, c: i32, d: i32, share: v128): v128 {
  const first = v128.load64_lane(row + b, v128.load64_zero(row + a), 1);
  const second = v128.load64_lane(row + d, v128.load64_zero(row + c), 1);
  return interpolate(f32x4.shuffle(first, second, 0, 2, 4, 6), f32x4.shuffle(first, second, 1, 3, 5, 7), share);
}

/** Samples outside the plane repeat its edge. */
export function sampleGradients(plane: usize, width: i32, height: i32, stride: i32, centreX: f32, centreY: f32, stepX: f32, stepY: f32): void {
  const zero = f32x4.splat(0), maxX = f32x4.splat(<f32>width - 1.1), maxY = f32x4.splat(<f32>height - 1.1);
  // Adding 2²³ to a whole number leaves it in the low bits of the float.
  const magic = f32x4.splat(8388608), lowBits = i32x4.splat(0x7fffff), strideFloats = f32x4.splat(<f32>(stride >> 2));
  for (let column = 0; column < 4; column++) {
    const across = f32x4.add(f32x4(-7.5, -6.5, -5.5, -4.5), f32x4.splat(4 * <f32>column));
    let nextX = multiplyAdd(f32x4.splat(centreX + 7.5 * stepY), across, f32x4.splat(stepX));
    let nextY = multiplyAdd(f32x4.splat(centreY - 7.5 * stepX), across, f32x4.splat(stepY));
    for (let row = 0; row < 16; row++) {
      const x = f32x4.pmin(f32x4.pmax(nextX, zero), maxX), y = f32x4.pmin(f32x4.pmax(nextY, zero), maxY);
      const left = f32x4.floor(x), top = f32x4.floor(y), share = f32x4.sub(x, left);
      const offsets = i32x4.shl(v128.and(f32x4.add(multiplyAdd(left, top, strideFloats), magic), lowBits), 2);
      const a = i32x4.extract_lane(offsets, 0), b = i32x4.extract_lane(offsets, 1);
      const c = i32x4.extract_lane(offsets, 2), d = i32x4.extract_lane(offsets, 3);
      const value = interpolate(sampleRow(plane, a, b, c, d, share), sampleRow(plane + stride, a, b, c, d, share), f32x4.sub(y, top));
      v128.store(SAMPLES + 64 * row + 16 * column, value);
      nextX = f32x4.sub(nextX, f32x4.splat(stepY));
      nextY = f32x4.add(nextY, f32x4.splat(stepX));
    }
  }
  for (let offset: usize = 0; offset < GRADIENT_BYTES; offset += 16) {
    const falling = f32x4.sub(v128.load(SAMPLES + offset, 68), v128.load(SAMPLES + offset));
    const rising = f32x4.sub(v128.load(SAMPLES + offset, 4), v128.load(SAMPLES + offset, 64));
    const x = f32x4.add(falling, rising), y = f32x4.sub(falling, rising);
    v128.store(GRADIENTS_X + offset, x);
    v128.store(GRADIENTS_Y + offset, y);
    v128.store(MAGNITUDES + offset, f32x4.sqrt(multiplyAdd(multiplyAdd(f32x4.splat(1e-6), x, x), y, y)));
  }
}

// @ts-ignore: decorator
@inline function getDensity(direction: i32): f32 {
  return load<f32>(DENSITIES + 4 * (direction & (DIRECTIONS - 1)));
}

function refineDirection(direction: i32): f32 {
  const before = getDensity(direction - 1), after = getDensity(direction + 1);
  const offset = <f32>0.5 * (after - before) / max(<f32>2 * getDensity(direction) - before - after, 1e-9);
  return (<f32>direction + offset) * (2 * Mathf.PI / <f32>DIRECTIONS);
}

/**
 * The density of gradient directions is a short Fourier series, which needs no arc tangent. `weights` has one float a
 * gradient. `waves` has, for each harmonic, its cosine and then its sine at 32 directions.
 */
export function findOrientations(weights: usize, waves: usize, minPeakRatio: f32, out: usize): void {
  memory.fill(MOMENTS, 0, 32 * HARMONICS);
  for (let offset: usize = 0; offset < GRADIENT_BYTES; offset += 16) {
    const x = v128.load(GRADIENTS_X + offset), y = v128.load(GRADIENTS_Y + offset);
    const magnitude = v128.load(MAGNITUDES + offset), weight = v128.load(weights + offset);
    const twiceCosine = f32x4.div(f32x4.add(x, x), magnitude);
    let previousReal = f32x4.mul(weight, magnitude), previousImaginary = f32x4.splat(0);
    let real = f32x4.mul(weight, x), imaginary = f32x4.mul(weight, y);
    for (let moment = MOMENTS; moment < MOMENTS + 32 * HARMONICS; moment += 32) {
      v128.store(moment, f32x4.add(v128.load(moment), real));
      v128.store(moment, f32x4.add(v128.load(moment, 16), imaginary), 16);
      // Chebyshev's recurrence gives the next harmonic.
      const nextReal = f32x4.sub(f32x4.mul(twiceCosine, real), previousReal);
      const nextImaginary = f32x4.sub(f32x4.mul(twiceCosine, imaginary), previousImaginary);
      previousReal = real;
      previousImaginary = imaginary;
      real = nextReal;
      imaginary = nextImaginary;
    }
  }
  memory.fill(DENSITIES, 0, 4 * DIRECTIONS);
  for (let term = 0; term < 2 * HARMONICS; term++) {
    const coefficient = f32x4.splat(sumLanes(v128.load(MOMENTS + 16 * term)));
    for (let density = DENSITIES; density < DENSITIES + 4 * DIRECTIONS; density += 16, waves += 16)
      v128.store(density, multiplyAdd(v128.load(density), coefficient, v128.load(waves)));
  }
  let first = 0, second = -1;
  for (let direction = 1; direction < DIRECTIONS; direction++) if (getDensity(direction) > getDensity(first)) first = direction;
  let bound = minPeakRatio * getDensity(first);
  for (let direction = 0; direction < DIRECTIONS; direction++) {
    const density = getDensity(direction);
    if (density > bound && direction != first && density > getDensity(direction - 1) && density > getDensity(direction + 1)) {
      second = direction;
      bound = density;
    }
  }
  store<f32>(out, refineDirection(first));
  store<f32>(out, second < 0 ? NaN : refineDirection(second), 4);
}

// @ts-ignore: decorator
@inline function accumulate(cell: usize, weight: v128, positive: v128, negative: v128): void {
  v128.store(cell, multiplyAdd(v128.load(cell), weight, positive));
  v128.store(cell, multiplyAdd(v128.load(cell, 16), weight, negative), 16);
}

/**
 * Writes 4×4 cells of 8 directions as int16: the square roots of their shares of the total, times 4096. A gradient
 * counts for a direction by how far its cosine with it exceeds `selectivity`. `weights` has, for each of the 15
 * positions along an axis, its weight in each of the 4 cells.
 */
export function poolGradients(weights: usize, selectivity: f32, out: usize): void {
  const zero = f32x4.splat(0), minCosine = f32x4.splat(selectivity);
  const cosines = f32x4(1, 0.70710678, 0, -0.70710678), sines = f32x4(0, 0.70710678, 1, 0.70710678);
  memory.fill(CELLS, 0, 4 * 128);
  for (let row: usize = 0; row < 15; row++) {
    let p0 = zero, n0 = zero, p1 = zero, n1 = zero, p2 = zero, n2 = zero, p3 = zero, n3 = zero;
    for (let offset: usize = row << 6, column = weights; column < weights + 16 * 15; offset += 4, column += 16) {
      const along = multiplyAdd(f32x4.mul(cosines, v128.load32_splat(GRADIENTS_X + offset)), sines, v128.load32_splat(GRADIENTS_Y + offset));
      const bound = f32x4.mul(minCosine, v128.load32_splat(MAGNITUDES + offset));
      const positive = f32x4.pmax(f32x4.sub(along, bound), zero);
      const negative = f32x4.pmax(f32x4.sub(f32x4.sub(zero, along), bound), zero);
      let weight = v128.load32_splat(column);
      p0 = multiplyAdd(p0, weight, positive);
      n0 = multiplyAdd(n0, weight, negative);
      weight = v128.load32_splat(column, 4);
      p1 = multiplyAdd(p1, weight, positive);
      n1 = multiplyAdd(n1, weight, negative);
      weight = v128.load32_splat(column, 8);
      p2 = multiplyAdd(p2, weight, positive);
      n2 = multiplyAdd(n2, weight, negative);
      weight = v128.load32_splat(column, 12);
      p3 = multiplyAdd(p3, weight, positive);
      n3 = multiplyAdd(n3, weight, negative);
    }
    for (let cellRow: usize = 0; cellRow < 4; cellRow++) {
      const weight = v128.load32_splat(weights + 16 * row + 4 * cellRow), cells = CELLS + 128 * cellRow;
      accumulate(cells, weight, p0, n0);
      accumulate(cells + 32, weight, p1, n1);
      accumulate(cells + 64, weight, p2, n2);
      accumulate(cells + 96, weight, p3, n3);
    }
  }
  let total = f32x4.splat(1e-9);
  for (let offset: usize = 0; offset < 4 * 128; offset += 16) total = f32x4.add(total, v128.load(CELLS + offset));
  const gain = f32x4.splat(<f32>(4096 * 4096) / sumLanes(total));
  for (let offset: usize = 0; offset < 4 * 128; offset += 32, out += 16) {
    const low = i32x4.trunc_sat_f32x4_s(f32x4.sqrt(f32x4.mul(gain, v128.load(CELLS + offset))));
    const high = i32x4.trunc_sat_f32x4_s(f32x4.sqrt(f32x4.mul(gain, v128.load(CELLS + offset, 16))));
    v128.store(out, i16x8.narrow_i32x4_s(low, high));
  }
}
