/** Blobs and saddles: maxima of the absolute determinant of the Hessian over position and scale (Lindeberg). */

const LEVELS = 5;
/** Nearer to the edge than this many pixels, most of a patch would lie outside the image. */
const MARGIN = 4;

function computeResponses(row: usize, width: i32, stride: i32, gain: v128, out: usize): void {
  const quarter = f32x4.splat(0.25);
  const rowBytes = <usize>(4 * (width - 1));
  for (let x: usize = 0; x < rowBytes; x += 16) {
    const middle = row + x, upper = middle - stride, lower = middle + stride;
    const centre = v128.load(middle, 4);
    const twice = f32x4.add(centre, centre);
    const xx = f32x4.sub(f32x4.add(v128.load(middle), v128.load(middle, 8)), twice);
    const yy = f32x4.sub(f32x4.add(v128.load(upper, 4), v128.load(lower, 4)), twice);
    const xy = f32x4.mul(quarter, f32x4.sub(
      f32x4.add(v128.load(upper), v128.load(lower, 8)),
      f32x4.add(v128.load(upper, 8), v128.load(lower)),
    ));
    v128.store(out + x, f32x4.mul(gain, f32x4.abs(f32x4.sub(f32x4.mul(xx, yy), f32x4.mul(xy, xy)))), 4);
  }
}

// @ts-ignore: decorator
@inline function getRowMax(centre: usize): v128 {
  return f32x4.pmax(f32x4.pmax(v128.load(centre - 4), v128.load(centre)), v128.load(centre, 4));
}

// @ts-ignore: decorator
@inline function getBlockMax(upper: usize, middle: usize, lower: usize): v128 {
  return f32x4.pmax(f32x4.pmax(getRowMax(upper), getRowMax(middle)), getRowMax(lower));
}

/** The offset of the vertex of the parabola through three samples, of which the middle one is the greatest. */
// @ts-ignore: decorator
@inline function findVertex(before: f32, peak: f32, after: f32): f32 {
  return <f32>0.5 * (after - before) / (<f32>2.0001 * peak - before - after);
}

/**
 * `planes` holds the 5 levels of one octave, and `gains` their scale normalisation. `rows` is scratch space for 15
 * rows. Writes the floats (x, y, level, response) of each maximum on the 3 inner levels, and returns their count.
 */
export function findExtrema(planes: usize, width: i32, height: i32, stride: i32, gains: usize, threshold: f32, rows: usize, out: usize, maxCount: i32): i32 {
  let count = 0;
  const minResponse = f32x4.splat(threshold);
  for (let y = MARGIN - 2; y < height - MARGIN; y++) {
    // The responses of the last three rows form a ring.
    const upperRows = rows + ((y + 2) % 3) * LEVELS * stride;
    const middleRows = rows + (y % 3) * LEVELS * stride;
    const lowerRows = rows + ((y + 1) % 3) * LEVELS * stride;
    for (let level = 0; level < LEVELS; level++)
      computeResponses(planes + (level * height + y + 1) * stride, width, stride, v128.load32_splat(gains + 4 * level), lowerRows + level * stride);
    if (y < MARGIN) continue;
    for (let level = 1; level < LEVELS - 1; level++) {
      for (let x = MARGIN; x < width - MARGIN; x += 4) {
        const offset = level * stride + 4 * x;
        const upper = upperRows + offset, middle = middleRows + offset, lower = lowerRows + offset;
        const values = v128.load(middle);
        let bound = f32x4.pmax(f32x4.pmax(v128.load(middle - stride), v128.load(middle + stride)), minResponse);
        bound = f32x4.pmax(bound, getBlockMax(upper, middle, lower));
        if (!v128.any_true(f32x4.ge(values, bound))) continue;
        bound = f32x4.pmax(bound, getBlockMax(upper - stride, middle - stride, lower - stride));
        bound = f32x4.pmax(bound, getBlockMax(upper + stride, middle + stride, lower + stride));
        for (let mask = i32x4.bitmask(f32x4.ge(values, bound)); mask; mask &= mask - 1) {
          const lane = ctz(mask), shift = 4 * lane;
          if (x + lane >= width - MARGIN || count == maxCount) break;
          const peak = load<f32>(middle + shift);
          store<f32>(out, <f32>(x + lane) + findVertex(load<f32>(middle + shift - 4), peak, load<f32>(middle + shift, 4)));
          store<f32>(out, <f32>y + findVertex(load<f32>(upper + shift), peak, load<f32>(lower + shift)), 4);
          store<f32>(out, <f32>level + findVertex(load<f32>(middle + shift - stride), peak, load<f32>(middle + shift + stride)), 8);
          store<f32>(out, peak, 12);
          out += 16;
          count++;
        }
      }
    }
  }
  return count;
}
