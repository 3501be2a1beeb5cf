// The symbol streams of `context`. Eight pixels become symbols at a time, and each row is then counted.
// Thresholds are in the planes' sixteenths. src/signature/streams.ts lists the streams and their sizes.
import { strength } from './energies';

/** -1 in the lanes that reach the threshold, else 0. */
@inline function reaches(value: v128, threshold: i16): v128 {
  return i16x8.gt_s(value, i16x8.splat(threshold - 1));
}

/** Turns a count of thresholds reached (negated) into a bucket on either side of `middle`. */
@inline function signed(value: v128, reached: v128, middle: i16): v128 {
  const negative = i16x8.shr_s(value, 15);
  return i16x8.sub(i16x8.splat(middle), i16x8.sub(v128.xor(reached, negative), negative));
}

@inline function fiveWay(value: v128, a: i16, b: i16): v128 {
  const size = i16x8.abs(value);
  return signed(value, i16x8.add(reaches(size, a), reaches(size, b)), 2);
}

@inline function sevenWay(value: v128, a: i16, b: i16, c: i16): v128 {
  const size = i16x8.abs(value);
  return signed(value, i16x8.add(i16x8.add(reaches(size, a), reaches(size, b)), reaches(size, c)), 3);
}

@inline function nineWay(value: v128, a: i16, b: i16, c: i16, d: i16): v128 {
  const size = i16x8.abs(value);
  const low = i16x8.add(reaches(size, a), reaches(size, b));
  return signed(value, i16x8.add(low, i16x8.add(reaches(size, c), reaches(size, d))), 4);
}

/** Appends a digit of the given base to a symbol. */
@inline function join(symbol: v128, base: i16, digit: v128): v128 {
  return i16x8.add(i16x8.mul(symbol, i16x8.splat(base)), digit);
}

/** What is left of a sample after predicting it by the mean of its west and north neighbours. */
@inline function residual(at: usize, stride: i32): v128 {
  return i16x8.sub(v128.load(at), i16x8.shr_s(i16x8.add(v128.load(at - 2), v128.load(at - stride)), 1));
}

/** One of eight directions and seven strengths. */
@inline function gradient(across: v128, down: v128): v128 {
  const x = i16x8.abs(across);
  const y = i16x8.abs(down);
  const length = strength(across, down);
  let reached = i16x8.add(i16x8.add(reaches(length, 32), reaches(length, 80)), reaches(length, 160));
  reached = i16x8.add(reached, i16x8.add(reaches(length, 320), reaches(length, 640)));
  reached = i16x8.add(reached, reaches(length, 1280));
  // Sectors of 22.5° centred on the axes, found by the tangents of 11.25° and 33.75°.
  const shallow = i16x8.splat(6518);
  const steep = i16x8.splat(21895);
  let passed = i16x8.add(i16x8.gt_s(y, i16x8.q15mulr_sat_s(x, shallow)), i16x8.gt_s(y, i16x8.q15mulr_sat_s(x, steep)));
  passed = i16x8.add(passed, i16x8.gt_s(i16x8.q15mulr_sat_s(y, steep), x));
  passed = i16x8.add(passed, i16x8.gt_s(i16x8.q15mulr_sat_s(y, shallow), x));
  const sector = v128.and(signed(v128.xor(across, down), passed, 8), i16x8.splat(7));
  return join(sector, 7, i16x8.neg(reached));
}

@inline function brighter(at: usize, bar: v128, bit: i16): v128 {
  return v128.and(i16x8.gt_s(v128.load(at), bar), i16x8.splat(bit));
}

@inline function count(counts: usize, symbol: usize): void {
  const cell = counts + (<usize>load<u16>(symbol) << 2);
  store<u32>(cell, load<u32>(cell) + 1);
}

/** Counts colour (648 cells), colour by activity (588) and colour by height (588). */
export function countColour(
  luma: usize,
  orange: usize,
  green: usize,
  width: i32,
  height: i32,
  stride: i32,
  symbols: usize,
  counts: usize,
): void {
  for (let row = 0; row < height; row++) {
    const third = i16x8.splat(<i16>((row * 3) / height));
    for (let x = 0; x < width; x += 8) {
      const at = row * stride + x * 2;
      const y = v128.load(luma + at);
      const co = v128.load(orange + at);
      const cg = v128.load(green + at);
      const fine = join(i16x8.shr_s(y, 9), 9, nineWay(co, 48, 160, 352, 720));
      const coarse = join(join(i16x8.shr_s(y, 10), 7, sevenWay(co, 64, 224, 576)), 7, sevenWay(cg, 48, 144, 384));
      const change = i16x8.add(
        i16x8.abs(i16x8.sub(y, v128.load(luma + at - stride))),
        i16x8.abs(i16x8.sub(y, v128.load(luma + at - 2))),
      );
      const activity = i16x8.neg(i16x8.add(reaches(change, 96), reaches(change, 384)));
      const to = symbols + x * 2;
      v128.store(to, join(fine, 9, nineWay(cg, 32, 96, 224, 480)));
      v128.store(to + stride, join(activity, 196, coarse));
      v128.store(to + 2 * stride, join(third, 196, coarse));
    }
    for (let at = symbols, end = symbols + width * 2; at < end; at += 2) {
      count(counts, at);
      count(counts + 648 * 4, at + stride);
      count(counts + 1236 * 4, at + 2 * stride);
    }
  }
}

/** Counts luma residuals (625 cells), chroma residuals (125), gradients (56) and sign patterns (256). */
export function countTexture(
  luma: usize,
  orange: usize,
  green: usize,
  width: i32,
  height: i32,
  stride: i32,
  symbols: usize,
  counts: usize,
): void {
  for (let row = 0; row < height; row++) {
    for (let x = 0; x < width; x += 8) {
      const offset = row * stride + x * 2;
      const at = luma + offset;
      const above = at - stride;
      const below = at + stride;
      const north = v128.load(above);
      const northWest = v128.load(above - 2);
      const west = v128.load(at - 2);
      const surprise = fiveWay(residual(at, stride), 48, 192);
      let context = fiveWay(i16x8.sub(v128.load(above + 2), north), 48, 192);
      context = join(context, 5, fiveWay(i16x8.sub(north, northWest), 48, 192));
      context = join(context, 5, fiveWay(i16x8.sub(northWest, west), 48, 192));
      const chroma = join(surprise, 5, fiveWay(residual(orange + offset, stride), 16, 64));
      const bar = i16x8.add(v128.load(at), i16x8.splat(15));
      let signs = v128.or(v128.or(brighter(above - 2, bar, 1), brighter(above, bar, 2)), brighter(above + 2, bar, 4));
      signs = v128.or(signs, v128.or(brighter(at + 2, bar, 8), brighter(below + 2, bar, 16)));
      signs = v128.or(signs, v128.or(brighter(below, bar, 32), brighter(below - 2, bar, 64)));
      const to = symbols + x * 2;
      v128.store(to, join(context, 5, surprise));
      v128.store(to + stride, join(chroma, 5, fiveWay(residual(green + offset, stride), 11, 40)));
      v128.store(to + 2 * stride, gradient(i16x8.sub(v128.load(at + 2), west), i16x8.sub(v128.load(below), north)));
      v128.store(to + 3 * stride, v128.or(signs, brighter(at - 2, bar, 128)));
    }
    for (let at = symbols, end = symbols + width * 2; at < end; at += 2) {
      count(counts, at);
      count(counts + 625 * 4, at + stride);
      count(counts + 750 * 4, at + 2 * stride);
      count(counts + 806 * 4, at + 3 * stride);
    }
  }
}
