// The appearance moments: which edges, spots, brightness and hues occur together, and where.
//
// Maps 0 to 35 come in as the energies of three pyramid levels, and leave as these 44 channels:
//   0-11  the energies of the first level          22-29  the third level's, opposite directions merged
//  12-21  the second level's, without chroma       30-32  brightness, as three cosines
//  33-40  eight hues     41  height     42  distance from the middle     43  the constant
import { ENERGIES } from './energies';
import { COARSE_GAIN, emphasis, poolMoments, position } from './moments';

const CHANNELS = 44;

export function poolAppearance(luma: usize, orange: usize, green: usize, columns: i32, rows: i32, stride: i32, maps: usize, cells: i32, out: usize): void {
  const bytes = cells * 4;
  for (let energy = 0; energy < 22; energy++) {
    takeRoot(maps + energy * bytes, maps + energy * bytes, 0, bytes, energy == 10 || energy == 11 ? 0.66 : 0.5);
  }
  const third = maps + 2 * ENERGIES * bytes;
  for (let direction = 0; direction < 4; direction++) {
    takeRoot(maps + (22 + direction) * bytes, third + direction * bytes, third + (direction + 4) * bytes, bytes, 0.5);
  }
  for (let other = 0; other < 4; other++) {
    takeRoot(maps + (26 + other) * bytes, third + (8 + other) * bytes, 0, bytes, other < 2 ? 0.5 : 0.66);
  }
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column += 4) {
      const from = row * stride + column * 2;
      const to = maps + (row * columns + column) * 4;
      writeBrightness(to + 30 * bytes, bytes, samples(luma + from));
      writeHues(to + 33 * bytes, bytes, soften(samples(orange + from), 24), soften(samples(green + from), 14));
    }
  }
  memory.fill(maps + 43 * bytes, 0, bytes);
  for (let row = 0, to = maps + 41 * bytes; row < rows; row++) {
    const y = position(row, rows);
    for (let column = 0; column < columns; column++, to += 4) {
      const x = position(column, columns);
      store<f32>(to, y);
      store<f32>(to + bytes, x * x + y * y);
      store<f32>(to + 2 * bytes, emphasis(x * x + y * y, 0.16));
    }
  }
  poolMoments(maps, CHANNELS, cells, 0.7, 0.25, COARSE_GAIN, out);
}

/** to = weight × √(from + also); `also` may be 0 for none. */
function takeRoot(to: usize, from: usize, also: usize, bytes: i32, weight: f32): void {
  for (let at = 0; at < bytes; at += 16) {
    const energy = also ? f32x4.add(v128.load(from + at), v128.load(also + at)) : v128.load(from + at);
    v128.store(to + at, times(f32x4.sqrt(energy), weight));
  }
}

@inline function times(value: v128, factor: f32): v128 {
  return f32x4.mul(value, f32x4.splat(factor));
}

@inline function samples(at: usize): v128 {
  return times(f32x4.convert_i32x4_s(v128.load16x4_s(at)), 1.0 / 16);
}

/** Squeezes a chroma value into -2 to 2, half of which `knee` reaches. */
@inline function soften(value: v128, knee: f32): v128 {
  return f32x4.div(times(value, 2), f32x4.add(f32x4.abs(value), f32x4.splat(knee)));
}

/** About cos(πy), cos(2πy) and cos(3πy) for y from 0 to 1. */
@inline function writeBrightness(to: usize, bytes: i32, luma: v128): void {
  const t = f32x4.sub(f32x4.splat(1), times(luma, 2.0 / 255));
  const first = f32x4.mul(t, f32x4.sub(f32x4.splat(1.5), times(f32x4.mul(t, t), 0.5)));
  const second = f32x4.sub(times(f32x4.mul(first, first), 2), f32x4.splat(1));
  v128.store(to, times(first, 1.3));
  v128.store(to + bytes, times(second, 0.65));
  v128.store(to + 2 * bytes, times(f32x4.sub(times(f32x4.mul(first, second), 2), first), 0.43));
}

@inline function writeHues(to: usize, bytes: i32, orange: v128, green: v128): void {
  const yellow = times(f32x4.add(orange, green), Mathf.SQRT1_2);
  const teal = times(f32x4.sub(green, orange), Mathf.SQRT1_2);
  writeOpposites(to, bytes, orange, green);
  writeOpposites(to + bytes, bytes, yellow, teal);
  writeOpposites(to + 2 * bytes, bytes, green, orange);
  writeOpposites(to + 3 * bytes, bytes, teal, yellow);
}

@inline function writeOpposites(to: usize, bytes: i32, along: v128, across: v128): void {
  const aside = times(f32x4.abs(across), 0.5);
  v128.store(to, f32x4.pmax(f32x4.sub(along, aside), f32x4.splat(0)));
  v128.store(to + 4 * bytes, f32x4.pmax(f32x4.sub(f32x4.neg(along), aside), f32x4.splat(0)));
}
