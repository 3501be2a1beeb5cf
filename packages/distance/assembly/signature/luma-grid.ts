// The luma grid: the image's luma at 24×24, whatever its aspect, with brightness and contrast normalised.
import { quantiseValues, scaleLanes, sumPlane } from './float-planes';
import { position } from './moments';

const SIDE = 24;
const CELL_COUNT = SIDE * SIDE;
const VALUES = memory.data(CELL_COUNT * 4, 16);

/** The standard deviation of the stored values. */
const TARGET_DEVIATION: f32 = 20;

/** Below this standard deviation in grey levels, an image is uniform and its grid is all zero. */
const MIN_DEVIATION: f32 = 0.5;

/** The weight of `sample` in `cell`: a triangle filter that is at least one sample wide. */
@inline function getWeight(cell: i32, sample: i32, sampleCount: i32): f32 {
  const distance = abs(position(cell, SIDE) - position(sample, sampleCount)) * <f32>min(sampleCount, SIDE);
  return max<f32>(0, 1 - distance / 2);
}

@inline function getFirstSample(cell: i32, sampleCount: i32): i32 {
  return max(0, ((cell - 1) * sampleCount) / SIDE - 1);
}

@inline function getEndSample(cell: i32, sampleCount: i32): i32 {
  return min(sampleCount, ((cell + 2) * sampleCount) / SIDE + 2);
}

/** `luma` has `width` × `height` floats in rows `rowBytes` apart. `scratch` takes 24 × (`width` + 4) floats. */
export function writeLumaGrid(luma: usize, width: i32, height: i32, rowBytes: i32, scratch: usize, output: usize): void {
  const scratchRowBytes = (width + 4) * 4;
  memory.fill(scratch, 0, SIDE * scratchRowBytes);
  for (let row = 0; row < SIDE; row++) {
    const sums = scratch + row * scratchRowBytes;
    const first = getFirstSample(row, height);
    const end = getEndSample(row, height);
    let weightSum: f32 = 0;
    for (let y = first; y < end; y++) weightSum += getWeight(row, y, height);
    for (let y = first; y < end; y++) {
      const weight = getWeight(row, y, height) / weightSum;
      for (let offset = 0; weight > 0 && offset < width * 4; offset += 16) {
        v128.store(sums + offset, f32x4.add(v128.load(sums + offset), scaleLanes(v128.load(luma + y * rowBytes + offset), weight)));
      }
    }
  }
  memory.fill(VALUES, 0, CELL_COUNT * 4);
  for (let column = 0; column < SIDE; column++) {
    const first = getFirstSample(column, width);
    const end = getEndSample(column, width);
    let weightSum: f32 = 0;
    for (let x = first; x < end; x++) weightSum += getWeight(column, x, width);
    for (let x = first; x < end; x++) {
      const weight = getWeight(column, x, width) / weightSum;
      for (let row = 0; weight > 0 && row < SIDE; row++) {
        const value = VALUES + (row * SIDE + column) * 4;
        store<f32>(value, load<f32>(value) + weight * load<f32>(scratch + row * scratchRowBytes + x * 4));
      }
    }
  }
  const mean = sumPlane(VALUES, CELL_COUNT) / f32(CELL_COUNT);
  let squareSum: f32 = 0;
  for (let address = VALUES; address < VALUES + CELL_COUNT * 4; address += 4) {
    const value = load<f32>(address) - mean;
    store<f32>(address, value);
    squareSum += value * value;
  }
  const deviation = sqrt(squareSum / f32(CELL_COUNT));
  quantiseValues(VALUES, CELL_COUNT, deviation < MIN_DEVIATION ? 0 : TARGET_DEVIATION / deviation, output);
}
