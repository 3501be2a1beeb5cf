/** A plane is rows of floats, `stride` bytes apart. `stride` is a multiple of 16, and at least 32 more than a row. */
import { findOrientations, poolGradients, sampleGradients } from './keypoints/patch';
import { findExtrema } from './keypoints/extrema';
import { blurPlane, convertToLuma, decimatePlane, enlargePlane } from './keypoints/planes';
import { findNeighbours } from './keypoints/neighbours';

export function readLuma(rgb: usize, plane: usize, width: i32, height: i32, stride: i32): void {
  convertToLuma(rgb, plane, width, height, stride);
}

export function enlarge(from: usize, fromStride: i32, to: usize, width: i32, height: i32, stride: i32): void {
  enlargePlane(from, fromStride, to, width, height, stride);
}

export function decimate(from: usize, fromStride: i32, to: usize, width: i32, height: i32, stride: i32): void {
  decimatePlane(from, fromStride, to, width, height, stride);
}

export function blur(from: usize, to: usize, width: i32, height: i32, stride: i32, taps: usize, row: usize): void {
  blurPlane(from, to, width, height, stride, taps, row);
}

export function detect(planes: usize, width: i32, height: i32, stride: i32, gains: usize, threshold: f32, rows: usize, out: usize, maxCount: i32): i32 {
  return findExtrema(planes, width, height, stride, gains, threshold, rows, out, maxCount);
}

/** Writes the dominant gradient direction around (x, y), then a second one or NaN, in radians. */
export function orient(plane: usize, width: i32, height: i32, stride: i32, x: f32, y: f32, step: f32, weights: usize, waves: usize, minPeakRatio: f32, out: usize): void {
  sampleGradients(plane, width, height, stride, x, y, step, 0);
  findOrientations(weights, waves, minPeakRatio, out);
}

/** Writes the gradient histogram of the patch around (x, y) whose rows advance by (stepX, stepY) a sample. */
export function describe(plane: usize, width: i32, height: i32, stride: i32, x: f32, y: f32, stepX: f32, stepY: f32, weights: usize, selectivity: f32, out: usize): void {
  sampleGradients(plane, width, height, stride, x, y, stepX, stepY);
  poolGradients(weights, selectivity, out);
}

/**
 * Projects a histogram of 128 int16 onto 128 axes, and writes the int32 results and their sign bits. `basis` has,
 * for each group of 16 axes and each pair of dimensions, 16 pairs of int16.
 */
export function project(histogram: usize, basis: usize, offsets: usize, values: usize, code: usize): void {
  for (let group: usize = 0; group < 8; group++, offsets += 64, values += 64) {
    let a = v128.load(offsets), b = v128.load(offsets, 16), c = v128.load(offsets, 32), d = v128.load(offsets, 48);
    for (let offset: usize = 0; offset < 256; offset += 4, basis += 64) {
      const pair = v128.load32_splat(histogram + offset);
      a = i32x4.add(a, i32x4.dot_i16x8_s(pair, v128.load(basis)));
      b = i32x4.add(b, i32x4.dot_i16x8_s(pair, v128.load(basis, 16)));
      c = i32x4.add(c, i32x4.dot_i16x8_s(pair, v128.load(basis, 32)));
      d = i32x4.add(d, i32x4.dot_i16x8_s(pair, v128.load(basis, 48)));
    }
    v128.store(values, a);
    v128.store(values, b, 16);
    v128.store(values, c, 32);
    v128.store(values, d, 48);
    store<u16>(code + 2 * group, i32x4.bitmask(a) | (i32x4.bitmask(b) << 4) | (i32x4.bitmask(c) << 8) | (i32x4.bitmask(d) << 12));
  }
}

/**
 * For each target record, writes its three nearest example codes within `maxDistance` bits, the nearest first, as
 * distance << 16 | example index << 1 | isMirrored, or -1. Mirroring inverts a code's second 64 bits.
 */
export function match(examples: usize, exampleCount: u32, targets: usize, targetCount: u32, recordBytes: usize, maxDistance: u32, out: usize): void {
  findNeighbours(examples, exampleCount, targets, targetCount, recordBytes, maxDistance, out);
}
