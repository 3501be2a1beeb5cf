// The structure moments: which edges, ridges, spots and corners occur together across four scales, with contrast
// normalised. No channel depends on direction, so the moments do not change under rotation or mirroring.
//
//   0-23  the six invariant maps of each scale       28-31  harmonics 2 and 4 of the neighbourhood, at scales 0 and 2
//  24-27  how strongly one direction dominates       32-33  how much brighter and darker than the mean a cell is
//  34-36  the gradient in the neighbourhood, at scales 0, 1 and 3                    37  the constant
import { INVARIANT_MAP_COUNT, MAPS_PER_SCALE } from './derivatives';
import { blurPlane, computeNorms, scaleLanes, sumPlane } from './float-planes';
import { FINE_GAIN, poolMoments, writeUniformAmplitudes } from './moments';

export const SCALE_COUNT = 4;
const CHANNEL_COUNT = 38;

/** `maps` holds those of each scale, then the luma of each cell. `channels` takes 41 maps, and `scratch` one. */
export function poolStructure(maps: usize, columns: i32, rows: i32, cells: i32, channels: usize, scratch: usize, output: usize): void {
  const bytes = cells * 4;
  const count = columns * rows;
  for (let scale = 0; scale < SCALE_COUNT; scale++) {
    const scaleMaps = maps + scale * MAPS_PER_SCALE * bytes;
    const roots = channels + scale * INVARIANT_MAP_COUNT * bytes;
    for (let offset = 0; offset < INVARIANT_MAP_COUNT * bytes; offset += 16) {
      v128.store(roots + offset, f32x4.sqrt(v128.load(scaleMaps + offset)));
    }
    writeRootOfNorm(scaleMaps + 6 * bytes, bytes, channels + (24 + scale) * bytes);
  }
  const pair = channels + 38 * bytes;
  for (let index = 0; index < 4; index++) {
    memory.copy(pair, maps + ((index & 2) * MAPS_PER_SCALE + 6 + 2 * (index & 1)) * bytes, 2 * bytes);
    for (let pass = 0; pass < 4; pass++) blurPlane(pair + (pass >> 1) * bytes, columns, rows, scratch);
    writeRootOfNorm(pair, bytes, channels + (28 + index) * bytes);
  }
  let contrast: f32 = 0;
  for (let index = 0; index < 3; index++) {
    contrast += sumPlane(channels + index * INVARIANT_MAP_COUNT * bytes, count) / (5 * <f32>count);
    const context = channels + (34 + index) * bytes;
    memory.copy(context, channels + (index == 2 ? 3 : index) * INVARIANT_MAP_COUNT * bytes, bytes);
    for (let pass = 0; pass < 3; pass++) blurPlane(context, columns, rows, scratch);
  }
  const gain: f32 = 1 / (contrast + 0.14);
  for (let address = channels; address < channels + 37 * bytes; address += 16) {
    v128.store(address, scaleLanes(v128.load(address), gain));
  }
  writeRelativeLuma(maps + SCALE_COUNT * MAPS_PER_SCALE * bytes, count, bytes, channels + 32 * bytes);
  writeUniformAmplitudes(channels + 37 * bytes, count, cells);
  poolMoments(channels, CHANNEL_COUNT, cells, 0.7, 0.25, FINE_GAIN, output);
}

/** The square root of the norm of two consecutive maps. */
function writeRootOfNorm(pair: usize, bytes: i32, output: usize): void {
  for (let offset = 0; offset < bytes; offset += 16) {
    v128.store(output + offset, f32x4.sqrt(computeNorms(v128.load(pair + offset), v128.load(pair + bytes + offset))));
  }
}

function writeRelativeLuma(luma: usize, count: i32, bytes: i32, output: usize): void {
  const mean = sumPlane(luma, count) / f32(count);
  let squareSum: f32 = 0;
  for (let index = 0; index < count; index++) {
    const difference = load<f32>(luma + index * 4) - mean;
    squareSum += difference * difference;
  }
  const gain: f32 = 1 / (sqrt(squareSum / f32(count)) + 4);
  for (let offset = 0; offset < bytes; offset += 16) {
    const value = scaleLanes(f32x4.sub(v128.load(luma + offset), f32x4.splat(mean)), gain);
    v128.store(output + offset, f32x4.pmax(value, f32x4.splat(0)));
    v128.store(output + bytes + offset, f32x4.pmax(f32x4.neg(value), f32x4.splat(0)));
  }
}
