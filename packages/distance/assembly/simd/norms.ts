/** Norms of the difference of two vectors of floats. `bytes` is their length, padded with zeros to a multiple of 64. */
import { greatestLane, sumOfLanes } from './lanes';
import { power, wholePower } from './power';

@inline function gap(x: usize, y: usize, at: usize): v128 {
  return f32x4.sub(v128.load(x + at), v128.load(y + at));
}

@inline function size(x: usize, y: usize, at: usize): v128 {
  return f32x4.abs(gap(x, y, at));
}

@inline function square(lanes: v128): v128 {
  return f32x4.mul(lanes, lanes);
}

function sumOfSquares(x: usize, y: usize, bytes: usize): f64 {
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < bytes; at += 64) {
    const low = f32x4.add(square(gap(x, y, at)), square(gap(x, y, at + 16)));
    const high = f32x4.add(square(gap(x, y, at + 32)), square(gap(x, y, at + 48)));
    sum = f32x4.add(sum, f32x4.add(low, high));
  }
  return sumOfLanes(sum);
}

function cityblock(x: usize, y: usize, bytes: usize): f64 {
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < bytes; at += 64) {
    const low = f32x4.add(size(x, y, at), size(x, y, at + 16));
    const high = f32x4.add(size(x, y, at + 32), size(x, y, at + 48));
    sum = f32x4.add(sum, f32x4.add(low, high));
  }
  return sumOfLanes(sum);
}

function chebyshev(x: usize, y: usize, bytes: usize): f64 {
  let greatest = f32x4.splat(0);
  for (let at: usize = 0; at < bytes; at += 32) {
    greatest = f32x4.pmax(greatest, f32x4.pmax(size(x, y, at), size(x, y, at + 16)));
  }
  return greatestLane(greatest);
}

/** Differences are divided by the greatest one first, so that no power overflows or vanishes. */
function minkowski(x: usize, y: usize, bytes: usize, p: f64): f64 {
  const greatest = chebyshev(x, y, bytes);
  if (greatest == 0) return 0;
  const scale = f32x4.splat(<f32>greatest);
  const exponent = f32x4.splat(<f32>p);
  let sum = f32x4.splat(0);
  const whole = p == floor(p) ? <u32>p : 0;
  for (let at: usize = 0; at < bytes; at += 16) {
    const share = f32x4.div(size(x, y, at), scale);
    sum = f32x4.add(sum, whole > 0 ? wholePower(share, whole) : power(share, exponent));
  }
  return greatest * Math.pow(sumOfLanes(sum), 1 / p);
}

function euclidean(x: usize, y: usize, bytes: usize): f64 {
  const sum = sumOfSquares(x, y, bytes);
  return sum > 1e-30 && sum < 1e30 ? Math.sqrt(sum) : minkowski(x, y, bytes, 2);
}

/** The Minkowski distance of order `p`, which may be infinite. */
export function norm(x: usize, y: usize, bytes: usize, p: f64): f64 {
  if (p == 2) return euclidean(x, y, bytes);
  if (p == 1) return cityblock(x, y, bytes);
  return p == Infinity ? chebyshev(x, y, bytes) : minkowski(x, y, bytes, p);
}
