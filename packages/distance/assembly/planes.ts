/**
 * Operations on planes of floats that are stored by rows: see src/copy/planes.ts. `spans` points to two i32 for each
 * row, the first column of a region and the column after its last.
 */
import { sumOfLanes } from './simd/lanes';

export function widenBytes(bytes: usize, out: usize, count: usize): void {
  for (let index: usize = 0; index < count; index += 4) {
    const values = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(bytes + index)));
    v128.store(out + 4 * index, f32x4.convert_i32x4_s(values));
  }
}

/** In place: gain × value + offset, clamped to the range from `low` to `high`. */
export function mapTones(plane: usize, count: usize, gain: f32, offset: f32, low: f32, high: f32): void {
  for (let address = plane; address < plane + 4 * count; address += 16) {
    const values = f32x4.add(f32x4.mul(v128.load(address), f32x4.splat(gain)), f32x4.splat(offset));
    v128.store(address, f32x4.pmin(f32x4.pmax(values, f32x4.splat(low)), f32x4.splat(high)));
  }
}

@inline function filter(before: v128, centre: v128, after: v128, weight: v128): v128 {
  return f32x4.add(centre, f32x4.mul(weight, f32x4.sub(f32x4.add(before, after), f32x4.add(centre, centre))));
}

/** In place: the filter (w, 1 − 2w, w) along each axis, with edges repeated. `scratch` has room for two rows and 16 floats. */
export function blur(plane: usize, width: usize, height: usize, weightX: f32, weightY: f32, scratch: usize): void {
  const stride: usize = 4 * width;
  const previous = scratch;
  const line = scratch + stride + 32;
  memory.copy(previous, plane, stride);
  for (let y: usize = 0, row = plane; y < height; y++, row += stride) {
    const next = y + 1 < height ? row + stride : row;
    for (let x: usize = 0; x < stride; x += 16) {
      const centre = v128.load(row + x);
      v128.store(line + x, filter(v128.load(previous + x), centre, v128.load(next + x), f32x4.splat(weightY)));
      v128.store(previous + x, centre);
    }
    store<f32>(line - 4, load<f32>(line));
    store<f32>(line + stride, load<f32>(line + stride - 4));
    const overwritten = v128.load(row + stride);
    for (let x: usize = 0; x < stride; x += 16) {
      const from = line + x;
      v128.store(row + x, filter(v128.load(from - 4), v128.load(from), v128.load(from, 4), f32x4.splat(weightX)));
    }
    v128.store(row + stride, overwritten);
  }
}

/** Bilinear interpolation of `source` at (a·x + b·y + c, d·x + e·y + f), with edges repeated. It needs 2 × 2 samples. */
export function warp(source: usize, sourceWidth: i32, sourceHeight: i32, out: usize, width: i32, height: i32, a: f32, b: f32, c: f32, d: f32, e: f32, f: f32): void {
  const stride = <usize>(4 * sourceWidth);
  const zero = f32x4.splat(0);
  const maxX = f32x4.splat(<f32>sourceWidth - 1.001);
  const maxY = f32x4.splat(<f32>sourceHeight - 1.001);
  // Adding 2²³ leaves a whole number in the low bits of a float.
  const integerBias = f32x4.splat(8388608);
  for (let row = 0; row < height; row++) {
    const startX = f32x4.splat(b * <f32>row + c);
    const startY = f32x4.splat(e * <f32>row + f);
    let columns = f32x4(0, 1, 2, 3);
    for (let column = 0; column < width; column += 4) {
      const x = f32x4.pmin(f32x4.pmax(zero, f32x4.add(startX, f32x4.mul(columns, f32x4.splat(a)))), maxX);
      const y = f32x4.pmin(f32x4.pmax(zero, f32x4.add(startY, f32x4.mul(columns, f32x4.splat(d)))), maxY);
      const left = f32x4.floor(x);
      const top = f32x4.floor(y);
      const indices = f32x4.add(f32x4.add(f32x4.mul(top, f32x4.splat(<f32>sourceWidth)), left), integerBias);
      const addresses = i32x4.add(i32x4.shl(i32x4.sub(indices, integerBias), 2), i32x4.splat(<i32>source));
      const first = <usize>i32x4.extract_lane(addresses, 0);
      const second = <usize>i32x4.extract_lane(addresses, 1);
      const third = <usize>i32x4.extract_lane(addresses, 2);
      const fourth = <usize>i32x4.extract_lane(addresses, 3);
      const fractionY = f32x4.sub(y, top);
      const low = interpolate(loadPairs(first, second), loadPairs(first + stride, second + stride), f32x4.shuffle(fractionY, fractionY, 0, 0, 1, 1));
      const high = interpolate(loadPairs(third, fourth), loadPairs(third + stride, fourth + stride), f32x4.shuffle(fractionY, fractionY, 2, 2, 3, 3));
      const values = interpolate(f32x4.shuffle(low, high, 0, 2, 4, 6), f32x4.shuffle(low, high, 1, 3, 5, 7), f32x4.sub(x, left));
      v128.store(out + <usize>(4 * (row * width + column)), values);
      columns = f32x4.add(columns, f32x4.splat(4));
    }
  }
}

@inline function loadPairs(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}

@inline function interpolate(from: v128, to: v128, fraction: v128): v128 {
  return f32x4.add(from, f32x4.mul(fraction, f32x4.sub(to, from)));
}

@inline function addProduct(sum: v128, x: v128, y: v128): v128 {
  return f32x4.add(sum, f32x4.mul(x, y));
}

@inline function getSlope(address: usize, step: usize): v128 {
  return f32x4.sub(v128.load(address + step), v128.load(address - step));
}

@inline function getCurvature(address: usize, step: usize): v128 {
  const centre = v128.load(address);
  return f32x4.sub(f32x4.add(v128.load(address + step), v128.load(address - step)), f32x4.add(centre, centre));
}

@inline function maskLanes(values: v128, count: i32): v128 {
  return v128.and(values, i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count)));
}

@inline function accumulate(out: usize, index: usize, values: v128, factor: f32): void {
  v128.store(out + 16 * index, addProduct(v128.load(out + 16 * index), values, f32x4.splat(factor)));
}

/** Adds a row's sums of a term times 1, u and u² to its sums times u², uv, u, v², v and 1. */
@inline function accumulateMoments(out: usize, sum: v128, sumU: v128, sumUU: v128, v: f32): void {
  accumulate(out, 0, sumUU, 1);
  accumulate(out, 1, sumU, v);
  accumulate(out, 2, sumU, 1);
  accumulate(out, 3, sum, v * v);
  accumulate(out, 4, sum, v);
  accumulate(out, 5, sum, 1);
}

/**
 * The normal equations of src/copy/align.ts, as 26 vectors whose lanes are to be added: six moments each of the xx, xy
 * and yy entries of H², three each of the x and y entries of H·r, then the product and the energy of the gradients.
 */
export function sumNormalEquations(fixed: usize, moving: usize, width: i32, height: i32, spans: usize, noise: f32, out: usize): void {
  const stride = <usize>(4 * width);
  const one = f32x4.splat(1);
  memory.fill(out, 0, 26 * 16);
  for (let row = 0; row < height; row++) {
    const start = load<i32>(spans + 8 * row);
    const end = load<i32>(spans + 8 * row, 4);
    const zero = f32x4.splat(0);
    let xx = zero, xxU = zero, xxUU = zero, xy = zero, xyU = zero, xyUU = zero, yy = zero, yyU = zero, yyUU = zero;
    let pullX = zero, pullXU = zero, pullY = zero, pullYU = zero, product = zero, energy = zero;
    for (let column = start; column < end; column += 4) {
      const f = fixed + <usize>(4 * (row * width + column));
      const m = f - fixed + moving;
      const fx = getSlope(f, 4), fy = getSlope(f, stride), mx = getSlope(m, 4), my = getSlope(m, stride);
      const hxx = f32x4.add(getCurvature(f, 4), getCurvature(m, 4));
      const hyy = f32x4.add(getCurvature(f, stride), getCurvature(m, stride));
      const below = f32x4.add(getSlope(f + stride, 4), getSlope(m + stride, 4));
      const above = f32x4.add(getSlope(f - stride, 4), getSlope(m - stride, 4));
      const hxy = f32x4.mul(f32x4.sub(below, above), f32x4.splat(0.25));
      const rx = f32x4.sub(fx, mx), ry = f32x4.sub(fy, my);
      const residual = addProduct(f32x4.mul(rx, rx), ry, ry);
      const shared = addProduct(f32x4.mul(fx, mx), fy, my);
      const total = addProduct(residual, shared, f32x4.splat(2));
      const floor = f32x4.add(f32x4.splat(noise), residual);
      const weight = maskLanes(f32x4.div(one, addProduct(floor, total, f32x4.splat(0.25))), end - column);
      const u = f32x4.sub(f32x4.mul(f32x4.add(f32x4.splat(<f32>column), f32x4(0.5, 1.5, 2.5, 3.5)), f32x4.splat(2 / <f32>width)), one);
      const uu = f32x4.mul(u, u);
      let term = maskLanes(f32x4.mul(weight, addProduct(f32x4.mul(hxx, hxx), hxy, hxy)), end - column);
      xx = f32x4.add(xx, term), xxU = addProduct(xxU, term, u), xxUU = addProduct(xxUU, term, uu);
      term = maskLanes(f32x4.mul(weight, f32x4.mul(hxy, f32x4.add(hxx, hyy))), end - column);
      xy = f32x4.add(xy, term), xyU = addProduct(xyU, term, u), xyUU = addProduct(xyUU, term, uu);
      term = maskLanes(f32x4.mul(weight, addProduct(f32x4.mul(hyy, hyy), hxy, hxy)), end - column);
      yy = f32x4.add(yy, term), yyU = addProduct(yyU, term, u), yyUU = addProduct(yyUU, term, uu);
      term = maskLanes(f32x4.mul(weight, addProduct(f32x4.mul(hxx, rx), hxy, ry)), end - column);
      pullX = f32x4.add(pullX, term), pullXU = addProduct(pullXU, term, u);
      term = maskLanes(f32x4.mul(weight, addProduct(f32x4.mul(hxy, rx), hyy, ry)), end - column);
      pullY = f32x4.add(pullY, term), pullYU = addProduct(pullYU, term, u);
      const scale = f32x4.div(one, f32x4.add(total, f32x4.splat(4 * noise)));
      product = f32x4.add(product, maskLanes(f32x4.mul(shared, scale), end - column));
      energy = f32x4.add(energy, maskLanes(f32x4.mul(total, scale), end - column));
    }
    const v: f32 = (<f32>row * 2 + 1) / <f32>height - 1;
    accumulateMoments(out, xx, xxU, xxUU, v);
    accumulateMoments(out + 6 * 16, xy, xyU, xyUU, v);
    accumulateMoments(out + 12 * 16, yy, yyU, yyUU, v);
    accumulate(out, 18, pullXU, 1);
    accumulate(out, 19, pullX, v);
    accumulate(out, 20, pullX, 1);
    accumulate(out, 21, pullYU, 1);
    accumulate(out, 22, pullY, v);
    accumulate(out, 23, pullY, 1);
    accumulate(out, 24, product, 2);
    accumulate(out, 25, energy, 1);
  }
}

/** The weight with which `blur` along `step` bytes brings `first` closest to `second`; negative if `second` is the sharper. */
export function fitBlurWeight(first: usize, second: usize, width: i32, height: i32, spans: usize, step: usize): f64 {
  let product: f64 = 0;
  let energy: f64 = 1e-6;
  for (let row = 0; row < height; row++) {
    const end = load<i32>(spans + 8 * row, 4);
    let products = f32x4.splat(0);
    let energies = products;
    for (let column = load<i32>(spans + 8 * row); column < end; column += 4) {
      const offset = <usize>(4 * (row * width + column));
      const x = maskLanes(getCurvature(first + offset, step), end - column);
      const y = maskLanes(getCurvature(second + offset, step), end - column);
      const before = f32x4.sub(v128.load(first + offset), v128.load(first + offset - step));
      const other = f32x4.sub(v128.load(second + offset), v128.load(second + offset - step));
      // Summed by parts, so that an offset between the two planes drops out.
      products = f32x4.add(products, maskLanes(f32x4.mul(f32x4.sub(before, other), f32x4.add(before, other)), end - column));
      energies = addProduct(addProduct(energies, x, x), y, y);
    }
    product += sumOfLanes(products);
    energy += sumOfLanes(energies);
  }
  return product / energy;
}

/** For each cell of 4 × 4 samples, five floats: the means of x, y, x², y² and xy. */
export function averageCells(first: usize, second: usize, width: usize, height: usize, out: usize): void {
  for (let top: usize = 0; top + 4 <= height; top += 4) {
    for (let left: usize = 0; left + 4 <= width; left += 4, out += 20) {
      const zero = f32x4.splat(0);
      let sumX = zero, sumY = zero, xx = zero, yy = zero, xy = zero;
      for (let row = top; row < top + 4; row++) {
        const x = v128.load(first + 4 * (row * width + left));
        const y = v128.load(second + 4 * (row * width + left));
        sumX = f32x4.add(sumX, x), sumY = f32x4.add(sumY, y);
        xx = addProduct(xx, x, x), yy = addProduct(yy, y, y), xy = addProduct(xy, x, y);
      }
      v128.store(out, f32x4.mul(addPairs(addPairs(sumX, sumY), addPairs(xx, yy)), f32x4.splat(1.0 / 16)));
      store<f32>(out, <f32>(sumOfLanes(xy) / 16), 16);
    }
  }
}

@inline function addPairs(x: v128, y: v128): v128 {
  return f32x4.add(f32x4.shuffle(x, y, 0, 2, 4, 6), f32x4.shuffle(x, y, 1, 3, 5, 7));
}
