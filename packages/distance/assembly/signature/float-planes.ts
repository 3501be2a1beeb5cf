// Dense planes of floats, row after row without padding. Every function may read one float before a plane, and may read
// and write up to three floats past its end.

@inline export function scaleLanes(value: v128, factor: f32): v128 {
  return f32x4.mul(value, f32x4.splat(factor));
}

@inline export function computeNorms(x: v128, y: v128): v128 {
  return f32x4.sqrt(f32x4.add(f32x4.mul(x, x), f32x4.mul(y, y)));
}

@inline function filterBinomial(before: usize, centre: usize, after: usize): v128 {
  const value = v128.load(centre);
  return scaleLanes(f32x4.add(f32x4.add(v128.load(before), v128.load(after)), f32x4.add(value, value)), 0.25);
}

/** Filters `plane` in place with [1 2 1] / 4 along both axes, repeating its border. `scratch` holds one plane. */
export function blurPlane(plane: usize, width: i32, height: i32, scratch: usize): void {
  const rowBytes = width * 4;
  for (let y = 0; y < height; y++) {
    const row = plane + y * rowBytes;
    const above = y > 0 ? row - rowBytes : row;
    const below = y < height - 1 ? row + rowBytes : row;
    for (let offset = 0; offset < rowBytes; offset += 16) {
      v128.store(scratch + y * rowBytes + offset, filterBinomial(above + offset, row + offset, below + offset));
    }
  }
  const last = rowBytes - 4;
  const inner = min(4, last);
  for (let y = 0; y < height; y++) {
    const source = scratch + y * rowBytes;
    const row = plane + y * rowBytes;
    for (let offset = 0; offset < rowBytes; offset += 16) {
      v128.store(row + offset, filterBinomial(source + offset - 4, source + offset, source + offset + 4));
    }
    store<f32>(row, 0.75 * load<f32>(source) + 0.25 * load<f32>(source + inner));
    store<f32>(row + last, 0.75 * load<f32>(source + last) + 0.25 * load<f32>(source + last - inner));
  }
}

/** The sums of adjacent pairs among eight floats. */
@inline export function addPairs(low: v128, high: v128): v128 {
  return f32x4.add(f32x4.shuffle(low, high, 0, 2, 4, 6), f32x4.shuffle(low, high, 1, 3, 5, 7));
}

/** Writes the means of 2×2 samples to `output`. `width` and `height` are even. It reads up to seven floats too far. */
export function halvePlane(plane: usize, width: i32, height: i32, output: usize): void {
  const rowBytes = width * 4;
  for (let y = 0; y < height; y += 2, output += rowBytes >> 1) {
    for (let offset = 0; offset < rowBytes; offset += 32) {
      const upper = plane + y * rowBytes + offset;
      const low = f32x4.add(v128.load(upper), v128.load(upper + rowBytes));
      const high = f32x4.add(v128.load(upper, 16), v128.load(upper + rowBytes, 16));
      v128.store(output + (offset >> 1), scaleLanes(addPairs(low, high), 0.25));
    }
  }
}

export function sumPlane(plane: usize, count: i32): f32 {
  let sum: f32 = 0;
  for (let index = 0; index < count; index++) sum += load<f32>(plane + index * 4);
  return sum;
}

/** Writes `count` floats times `factor` as zigzag bytes, clamped to ±127. */
export function quantiseValues(values: usize, count: i32, factor: f32, output: usize): void {
  for (let index = 0; index < count; index++) {
    const level = <i32>nearest(max<f32>(-127, min<f32>(127, load<f32>(values + index * 4) * factor)));
    store<u8>(output + index, (level << 1) ^ (level >> 31));
  }
}
