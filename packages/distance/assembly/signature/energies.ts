// What changes around each pixel, averaged over the cells of a grid. A cell is 4×4 pixels of the full picture,
// so 2×2 of the next pyramid level and one pixel of the third.

/** Eight gradient directions, bright and dark spots, and the gradients of the two chroma planes. */
export const ENERGIES = 12;

@inline function positive(value: v128): v128 {
  return i16x8.max_s(value, i16x8.splat(0));
}

/** The length of a gradient as max + 3/8 min, which is within 7% of it. */
@inline export function strength(across: v128, down: v128): v128 {
  const x = i16x8.abs(across);
  const y = i16x8.abs(down);
  return i16x8.add(i16x8.max_s(x, y), i16x8.q15mulr_sat_s(i16x8.min_s(x, y), i16x8.splat(12288)));
}

@inline function gradientLength(at: usize, stride: i32): v128 {
  return strength(i16x8.sub(v128.load(at + 2), v128.load(at - 2)), i16x8.sub(v128.load(at + stride), v128.load(at - stride)));
}

@inline function add(sum: usize, value: v128): void {
  v128.store(sum, i16x8.add(v128.load(sum), value));
}

/** Adds to a direction and to its opposite the part of a gradient that lies along it more than across. */
@inline function addOpposites(sum: usize, stride: i32, along: v128, across: v128): void {
  const aside = i16x8.abs(across);
  add(sum, positive(i16x8.sub(along, aside)));
  add(sum + 4 * stride, positive(i16x8.sub(i16x8.neg(along), aside)));
}

function addRow(luma: usize, orange: usize, green: usize, width: i32, stride: i32, sums: usize): void {
  const halfRoot = i16x8.splat(23170);
  for (let x = 0; x < width * 2; x += 16) {
    const at = luma + x;
    const east = v128.load(at + 2);
    const west = v128.load(at - 2);
    const south = v128.load(at + stride);
    const north = v128.load(at - stride);
    const across = i16x8.sub(east, west);
    const down = i16x8.sub(south, north);
    const falling = i16x8.q15mulr_sat_s(i16x8.add(across, down), halfRoot);
    const rising = i16x8.q15mulr_sat_s(i16x8.sub(down, across), halfRoot);
    const sum = sums + x;
    addOpposites(sum, stride, across, down);
    addOpposites(sum + stride, stride, falling, rising);
    addOpposites(sum + 2 * stride, stride, down, across);
    addOpposites(sum + 3 * stride, stride, rising, falling);
    const around = i16x8.shr_s(i16x8.add(i16x8.add(east, west), i16x8.add(south, north)), 1);
    const spot = i16x8.sub(i16x8.shl(v128.load(at), 1), around);
    add(sum + 8 * stride, positive(spot));
    add(sum + 9 * stride, positive(i16x8.neg(spot)));
    add(sum + 10 * stride, gradientLength(orange + x, stride));
    add(sum + 11 * stride, gradientLength(green + x, stride));
  }
}

/**
 * Writes a map of floats for each energy, `mapBytes` apart, in 8-bit steps. `side` is the side of a cell in
 * these planes; cells that pass the edge repeat the last pixel. `sums` is scratch for one row an energy.
 */
export function mapEnergies(luma: usize, orange: usize, green: usize, width: i32, height: i32, stride: i32, side: i32, sums: usize, maps: usize, mapBytes: i32): void {
  const columns = (width + side - 1) / side;
  const unit = f32x4.splat(1 / f32(side * side * 16));
  for (let top = 0; top < height; top += side, maps += columns * 4) {
    memory.fill(sums, 0, ENERGIES * stride);
    for (let y = top; y < top + side; y++) {
      const row = min(y, height - 1) * stride;
      addRow(luma + row, orange + row, green + row, width, stride, sums);
    }
    for (let energy = 0; energy < ENERGIES; energy++) {
      for (let column = 0; column < columns; column += 4) {
        const from = sums + energy * stride + column * side * 2;
        let cells = side == 1 ? v128.load16x4_s(from) : i32x4.extadd_pairwise_i16x8_s(v128.load(from));
        if (side == 4) {
          const more = i32x4.extadd_pairwise_i16x8_s(v128.load(from, 16));
          cells = i32x4.add(i32x4.shuffle(cells, more, 0, 2, 4, 6), i32x4.shuffle(cells, more, 1, 3, 5, 7));
        }
        v128.store(maps + energy * mapBytes + column * 4, f32x4.mul(f32x4.convert_i32x4_s(cells), unit));
      }
    }
  }
}
