/** The planes of a Gaussian pyramid. Pixel (x, y) of a plane is pixel (2x, 2y) of the one with twice its size. */

/** Y = 0.299 R + 0.587 G + 0.114 B. */
export function convertToLuma(rgb: usize, plane: usize, width: i32, height: i32, stride: i32): void {
  const redAndGreen = i8x16(0, -1, 1, -1, 3, -1, 4, -1, 6, -1, 7, -1, 9, -1, 10, -1);
  const blue = i8x16(2, -1, -1, -1, 5, -1, -1, -1, 8, -1, -1, -1, 11, -1, -1, -1);
  for (let y = 0; y < height; y++, rgb += 3 * width, plane += stride) {
    for (let x = 0; x < width; x += 4) {
      const pixels = v128.load(rgb + 3 * x);
      const sum = i32x4.add(
        i32x4.dot_i16x8_s(i8x16.swizzle(pixels, redAndGreen), i32x4.splat((587 << 16) | 299)),
        i32x4.dot_i16x8_s(i8x16.swizzle(pixels, blue), i32x4.splat(114)),
      );
      v128.store(plane + 4 * x, f32x4.mul(f32x4.convert_i32x4_s(sum), f32x4.splat(0.001)));
    }
  }
}

/** Bilinear interpolation to an odd `width` and `height`. */
export function enlargePlane(from: usize, fromStride: i32, to: usize, width: i32, height: i32, stride: i32): void {
  const half = f32x4.splat(0.5);
  for (let y = 0; y < height; y++, to += stride) {
    const upper = from + (y >> 1) * fromStride, lower = from + ((y + 1) >> 1) * fromStride;
    for (let x = 0; x < width; x += 8) {
      const left = f32x4.mul(half, f32x4.add(v128.load(upper + 2 * x), v128.load(lower + 2 * x)));
      const right = f32x4.mul(half, f32x4.add(v128.load(upper + 2 * x, 4), v128.load(lower + 2 * x, 4)));
      const middle = f32x4.mul(half, f32x4.add(left, right));
      v128.store(to + 4 * x, f32x4.shuffle(left, middle, 0, 4, 1, 5));
      v128.store(to + 4 * x, f32x4.shuffle(left, middle, 2, 6, 3, 7), 16);
    }
  }
}

export function decimatePlane(from: usize, fromStride: i32, to: usize, width: i32, height: i32, stride: i32): void {
  for (let y = 0; y < height; y++, from += 2 * fromStride, to += stride) {
    for (let x = 0; x < width; x += 4)
      v128.store(to + 4 * x, f32x4.shuffle(v128.load(from + 8 * x), v128.load(from + 8 * x, 16), 0, 2, 4, 6));
  }
}

// @ts-ignore: decorator
@inline function weighPair(a: usize, b: usize, weight: v128): v128 {
  return f32x4.mul(weight, f32x4.add(v128.load(a), v128.load(b)));
}

/** A symmetric filter of radius 4 along both axes. `taps` has 5 floats, the centre first. The edge repeats. */
export function blurPlane(from: usize, to: usize, width: i32, height: i32, stride: i32, taps: usize, row: usize): void {
  const w0 = v128.load32_splat(taps), w1 = v128.load32_splat(taps, 4), w2 = v128.load32_splat(taps, 8);
  const w3 = v128.load32_splat(taps, 12), w4 = v128.load32_splat(taps, 16);
  const rowBytes = <usize>(4 * width), last = height - 1;
  for (let y = 0; y < height; y++, to += stride) {
    const centre = from + y * stride;
    const up1 = from + max(y - 1, 0) * stride, down1 = from + min(y + 1, last) * stride;
    const up2 = from + max(y - 2, 0) * stride, down2 = from + min(y + 2, last) * stride;
    const up3 = from + max(y - 3, 0) * stride, down3 = from + min(y + 3, last) * stride;
    const up4 = from + max(y - 4, 0) * stride, down4 = from + min(y + 4, last) * stride;
    for (let x: usize = 0; x < rowBytes; x += 16) {
      const inner = f32x4.add(weighPair(up1 + x, down1 + x, w1), weighPair(up2 + x, down2 + x, w2));
      const outer = f32x4.add(weighPair(up3 + x, down3 + x, w3), weighPair(up4 + x, down4 + x, w4));
      v128.store(row + x, f32x4.add(f32x4.add(f32x4.mul(w0, v128.load(centre + x)), inner), outer), 16);
    }
    v128.store(row, v128.load32_splat(row, 16));
    v128.store(row + rowBytes, v128.load32_splat(row + rowBytes, 12), 16);
    for (let x: usize = 0; x < rowBytes; x += 16) {
      const left = row + x;
      const first = f32x4.mul(w1, f32x4.add(v128.load(left, 12), v128.load(left, 20)));
      const second = f32x4.mul(w2, f32x4.add(v128.load(left, 8), v128.load(left, 24)));
      const third = f32x4.mul(w3, f32x4.add(v128.load(left, 4), v128.load(left, 28)));
      const fourth = f32x4.mul(w4, f32x4.add(v128.load(left), v128.load(left, 32)));
      const sum = f32x4.add(f32x4.add(first, second), f32x4.add(third, fourth));
      v128.store(to + x, f32x4.add(f32x4.mul(w0, v128.load(left, 16)), sum));
    }
  }
}
