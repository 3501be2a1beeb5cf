// First and second derivatives of luma at one scale, averaged over a grid of cells. The second derivatives are taken
// along and across the gradient (gauge coordinates), so they do not change when the image is rotated or mirrored.
import { addPairs, scaleLanes } from './float-planes';

/**
 * The maps of one scale:
 *   0  gradient magnitude m                    1, 2  positive and negative curvature along the gradient
 *   3, 4  the same across the gradient         5     magnitude of the mixed derivative
 *   6, 7  m cos 2θ and m sin 2θ                8, 9  m cos 4θ and m sin 4θ, with θ the gradient's direction
 */
export const MAPS_PER_SCALE = 10;
export const INVARIANT_MAP_COUNT = 6;

@inline function accumulate(sum: usize, value: v128): void {
  v128.store(sum, f32x4.add(v128.load(sum), value));
}

@inline function accumulateRectified(sum: usize, sumStride: i32, value: v128): void {
  accumulate(sum, f32x4.pmax(value, f32x4.splat(0)));
  accumulate(sum + sumStride, f32x4.pmax(f32x4.neg(value), f32x4.splat(0)));
}

function accumulateRow(row: usize, width: i32, rowBytes: i32, sums: usize, sumStride: i32): void {
  for (let offset = 0; offset < width * 4; offset += 16) {
    const centre = row + offset;
    const east = v128.load(centre + 4);
    const west = v128.load(centre - 4);
    const south = v128.load(centre + rowBytes);
    const north = v128.load(centre - rowBytes);
    const dx = scaleLanes(f32x4.sub(east, west), 0.5);
    const dy = scaleLanes(f32x4.sub(south, north), 0.5);
    const dx2 = f32x4.mul(dx, dx);
    const dy2 = f32x4.mul(dy, dy);
    const squaredMagnitude = f32x4.add(dx2, dy2);
    const inverse = f32x4.div(f32x4.splat(1), f32x4.add(squaredMagnitude, f32x4.splat(1e-3)));
    const cos2 = f32x4.mul(f32x4.sub(dx2, dy2), inverse);
    const sin2 = f32x4.mul(f32x4.mul(f32x4.add(dx, dx), dy), inverse);
    const magnitude = f32x4.sqrt(squaredMagnitude);

    const horizontal = f32x4.add(east, west);
    const vertical = f32x4.add(north, south);
    const laplacian = f32x4.sub(f32x4.add(horizontal, vertical), scaleLanes(v128.load(centre), 4));
    const axial = f32x4.sub(horizontal, vertical);
    const falling = f32x4.add(v128.load(centre + rowBytes + 4), v128.load(centre - rowBytes - 4));
    const rising = f32x4.add(v128.load(centre + rowBytes - 4), v128.load(centre - rowBytes + 4));
    const diagonal = scaleLanes(f32x4.sub(falling, rising), 0.5);
    const aligned = f32x4.add(f32x4.mul(axial, cos2), f32x4.mul(diagonal, sin2));
    const mixed = f32x4.sub(f32x4.mul(diagonal, cos2), f32x4.mul(axial, sin2));

    const sum = sums + offset;
    accumulate(sum, magnitude);
    accumulateRectified(sum + sumStride, sumStride, scaleLanes(f32x4.add(laplacian, aligned), 0.5));
    accumulateRectified(sum + 3 * sumStride, sumStride, scaleLanes(f32x4.sub(laplacian, aligned), 0.5));
    accumulate(sum + 5 * sumStride, scaleLanes(f32x4.abs(mixed), 0.5));
    const real = f32x4.mul(magnitude, cos2);
    const imaginary = f32x4.mul(magnitude, sin2);
    accumulate(sum + 6 * sumStride, real);
    accumulate(sum + 7 * sumStride, imaginary);
    accumulate(sum + 8 * sumStride, f32x4.sub(f32x4.mul(real, cos2), f32x4.mul(imaginary, sin2)));
    accumulate(sum + 9 * sumStride, f32x4.mul(f32x4.add(real, real), sin2));
  }
}

/**
 * Writes `MAPS_PER_SCALE` maps of `columns` × `rows` floats, `mapBytes` apart. A cell is `side` × `side` samples of
 * `plane`, which has a margin of one cell all round. `sums` is scratch for one row of samples, plus 16, a map.
 */
export function mapDerivatives(plane: usize, columns: i32, rows: i32, side: i32, sums: usize, maps: usize, mapBytes: i32): void {
  const rowBytes = (columns + 2) * side * 4;
  const sumStride = (columns * side + 16) * 4;
  for (let row = 0; row < rows; row++, maps += columns * 4) {
    memory.fill(sums, 0, MAPS_PER_SCALE * sumStride);
    for (let y = (row + 1) * side; y < (row + 2) * side; y++) {
      accumulateRow(plane + y * rowBytes + side * 4, columns * side, rowBytes, sums, sumStride);
    }
    for (let map = 0; map < MAPS_PER_SCALE; map++) {
      for (let column = 0; column < columns; column += 4) {
        const source = sums + map * sumStride + column * side * 4;
        let cells = v128.load(source);
        if (side >= 2) cells = addPairs(cells, v128.load(source, 16));
        if (side == 4) cells = addPairs(cells, addPairs(v128.load(source, 32), v128.load(source, 48)));
        v128.store(maps + map * mapBytes + column * 4, scaleLanes(cells, 1 / f32(side * side)));
      }
    }
  }
}
