// A plane holds one channel as 16-bit samples, in sixteenths of an 8-bit step. Its address is that of the
// top left sample, its rows lie `stride` bytes apart, and a border of repeated samples surrounds it (a whole
// vector of them on the right), so that every pixel has eight neighbours.

/** Splits RGB into Y = (R + 2G + B) / 4, Co = (R − B) / 2 and Cg = (2G − R − B) / 4. */
export function splitChannels(
  rgb: usize,
  width: i32,
  height: i32,
  luma: usize,
  orange: usize,
  green: usize,
  stride: i32,
): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x += 8) {
      const from = rgb + (y * width + x) * 3;
      const first = v128.load(from);
      const second = v128.load64_zero(from, 16);
      const r = i8x16.shuffle(first, second, 0, 31, 3, 31, 6, 31, 9, 31, 12, 31, 15, 31, 18, 31, 21, 31);
      const g = i8x16.shuffle(first, second, 1, 31, 4, 31, 7, 31, 10, 31, 13, 31, 16, 31, 19, 31, 22, 31);
      const b = i8x16.shuffle(first, second, 2, 31, 5, 31, 8, 31, 11, 31, 14, 31, 17, 31, 20, 31, 23, 31);
      const to = y * stride + x * 2;
      const twiceGreen = i16x8.add(g, g);
      const others = i16x8.add(r, b);
      v128.store(luma + to, i16x8.shl(i16x8.add(twiceGreen, others), 2));
      v128.store(orange + to, i16x8.shl(i16x8.sub(r, b), 3));
      v128.store(green + to, i16x8.shl(i16x8.sub(twiceGreen, others), 2));
    }
  }
  repeatBorder(luma, width, height, stride);
  repeatBorder(orange, width, height, stride);
  repeatBorder(green, width, height, stride);
}

/** Replaces a plane by the next level of its pyramid: the means of 2×2 samples, sizes rounded up. */
export function halve(plane: usize, width: i32, height: i32, stride: i32): void {
  const halfWidth = (width + 1) >> 1;
  const halfHeight = (height + 1) >> 1;
  for (let y = 0; y < halfHeight; y++) {
    for (let x = 0; x < halfWidth; x += 4) {
      const from = plane + 2 * y * stride + x * 4;
      const sums = i32x4.extadd_pairwise_i16x8_s(i16x8.add(v128.load(from), v128.load(from + stride)));
      const means = i32x4.shr_s(i32x4.add(sums, i32x4.splat(2)), 2);
      v128.store64_lane(plane + y * stride + x * 2, i16x8.narrow_i32x4_s(means, means), 0);
    }
  }
  repeatBorder(plane, halfWidth, halfHeight, stride);
}

function repeatBorder(plane: usize, width: i32, height: i32, stride: i32): void {
  for (let y = 0; y < height; y++) {
    const row = plane + y * stride;
    store<i16>(row - 2, load<i16>(row));
    v128.store(row + width * 2, v128.load16_splat(row + width * 2 - 2));
  }
  const last = plane - 2 + (height - 1) * stride;
  memory.copy(plane - 2 - stride, plane - 2, width * 2 + 18);
  memory.copy(last + stride, last, width * 2 + 18);
}
