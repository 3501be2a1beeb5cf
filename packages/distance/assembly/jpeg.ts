/**
 * The front half of a baseline JPEG encoder (ITU-T T.81), one block at a time. A block is 64 floats, by rows.
 * A plane is a stripe of 16 rows of floats.
 */

export function toPlanes(pixels: usize, width: usize, rows: usize, planeWidth: usize, planes: usize): void {
  const planeBytes: usize = 64 * planeWidth;
  for (let row: usize = 0; row < 16; row++) {
    // Beyond the right and bottom edges, the edge repeats.
    const line = pixels + 3 * width * min(row, rows - 1);
    for (let column: usize = 0; column < planeWidth; column += 4) {
      let four = v128.load(line + 3 * min(column, width - 1));
      if (column + 4 > width) {
        const last = <i8>(column < width ? 3 * (width - 1 - column) : 0);
        const starts = i8x16.min_u(i8x16(0, 0, 0, 3, 3, 3, 6, 6, 6, 9, 9, 9, 0, 0, 0, 0), i8x16.splat(last));
        four = i8x16.swizzle(four, i8x16.add(starts, i8x16(0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 0, 0, 0)));
      }
      const spread = i8x16.swizzle(four, i8x16(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1));
      const red = f32x4.convert_i32x4_s(v128.and(spread, i32x4.splat(255)));
      const green = f32x4.convert_i32x4_s(v128.and(i32x4.shr_u(spread, 8), i32x4.splat(255)));
      const blue = f32x4.convert_i32x4_s(i32x4.shr_u(spread, 16));
      const at = planes + 4 * (row * planeWidth + column);
      v128.store(at, f32x4.sub(mix(red, green, blue, 0.299, 0.587, 0.114), f32x4.splat(128)));
      v128.store(at + planeBytes, mix(red, green, blue, -0.168736, -0.331264, 0.5));
      v128.store(at + 2 * planeBytes, mix(red, green, blue, 0.5, -0.418688, -0.081312));
    }
  }
}

@inline function mix(red: v128, green: v128, blue: v128, r: f32, g: f32, b: f32): v128 {
  const sum = f32x4.add(f32x4.mul(red, f32x4.splat(r)), f32x4.mul(green, f32x4.splat(g)));
  return f32x4.add(sum, f32x4.mul(blue, f32x4.splat(b)));
}

/** Samples are whole numbers, as an encoder's are: at a high quality their rounding noise is coded too. */
export function sample(corner: usize, rowBytes: usize, halved: u32, block: usize): void {
  for (let row: usize = 0; row < 8; row++) {
    for (let half: usize = 0; half < 32; half += 16) {
      const samples = halved
        ? meanOfSquares(corner + 2 * (row * rowBytes + half), rowBytes)
        : v128.load(corner + row * rowBytes + half);
      v128.store(block + 32 * row + half, f32x4.nearest(samples));
    }
  }
}

@inline function meanOfSquares(at: usize, rowBytes: usize): v128 {
  const left = f32x4.add(v128.load(at), v128.load(at + rowBytes));
  const right = f32x4.add(v128.load(at, 16), v128.load(at + rowBytes, 16));
  const sums = f32x4.add(
    v128.shuffle<f32>(left, right, 0, 2, 4, 6),
    v128.shuffle<f32>(left, right, 1, 3, 5, 7),
  );
  return f32x4.mul(sums, f32x4.splat(0.25));
}

function multiply(left: usize, right: usize, product: usize): void {
  for (let row: usize = 0; row < 256; row += 32) {
    let low = f32x4.splat(0);
    let high = f32x4.splat(0);
    for (let inner: usize = 0; inner < 8; inner++) {
      const factor = v128.load32_splat(left + row + 4 * inner);
      low = f32x4.add(low, f32x4.mul(factor, v128.load(right + 32 * inner)));
      high = f32x4.add(high, f32x4.mul(factor, v128.load(right + 32 * inner, 16)));
    }
    v128.store(product + row, low);
    v128.store(product + row, high, 16);
  }
}

/**
 * Replaces a block with its quantised coefficients, as integers, and gives the DC. `basis` is the cosine matrix
 * and then its transpose. The block has room for another behind it.
 */
export function quantise(block: usize, basis: usize, steps: usize): i32 {
  multiply(basis, block, block + 256);
  multiply(block + 256, basis + 256, block);
  for (let at: usize = 0; at < 256; at += 16) {
    const rounded = f32x4.nearest(f32x4.div(v128.load(block + at), v128.load(steps + at)));
    v128.store(block + at, i32x4.trunc_sat_f32x4_s(rounded));
  }
  return load<i32>(block);
}

@inline function tally(counts: usize, symbol: u32, times: u32): void {
  store<u32>(counts + 4 * symbol, load<u32>(counts + 4 * symbol) + times);
}

/** Counts the AC symbols: (zeros before, bits of the value), 0xF0 for sixteen zeros, and 0 for "the rest are zeros". */
export function countRuns(block: usize, zigzag: usize, counts: usize): void {
  let nonzero: u64 = 0;
  for (let order: u32 = 1; order < 64; order++) {
    nonzero |= (<u64>(load<i32>(block + 4 * <u32>load<u8>(zigzag + order)) != 0)) << order;
  }
  let last: u32 = 0;
  for (; nonzero != 0; nonzero &= nonzero - 1) {
    const order = <u32>ctz(nonzero);
    const zeros = order - last - 1;
    const magnitude = abs(load<i32>(block + 4 * <u32>load<u8>(zigzag + order)));
    if (zeros >= 16) tally(counts, 0xf0, zeros >> 4);
    tally(counts, 16 * (zeros & 15) + 32 - clz(magnitude), 1);
    last = order;
  }
  if (last < 63) tally(counts, 0, 1);
}
