import { poolAppearance } from './signature/appearance';
import { mapDerivatives, MAPS_PER_SCALE } from './signature/derivatives';
import { ENERGIES, mapEnergies } from './signature/energies';
import { blurPlane, halvePlane } from './signature/float-planes';
import { writeLumaGrid } from './signature/luma-grid';
import { poolOrientation } from './signature/orientation';
import { packPlanes, unpackPlanes } from './signature/packing';
import { halve, splitChannels } from './signature/planes';
import { poolShape } from './signature/shape';
import { poolStructure, SCALE_COUNT } from './signature/structure';
import { countColour, countTexture } from './signature/symbols';

const COLOUR_CELLS = 1824;
const TEXTURE_CELLS = 1062;
const LEVELS = 3;

/**
 * Counts the symbols of every stream into `counts`, which starts cleared, and writes the moments of appearance and
 * shape, and the edge layout.
 *
 * `scratch` holds three planes with their borders and twelve more rows: 3 × height + 18 rows of
 * `stride` ≥ 2 × width + 48 bytes. `maps` holds 47 maps of `cells` floats, where `cells` is a multiple of 8 and
 * at least three more than the number of 4×4 cells that cover the picture.
 */
export function analyse(rgb: usize, width: i32, height: i32, scratch: usize, stride: i32, maps: usize, cells: i32, counts: usize, appearance: usize, shape: usize, layout: usize): void {
  const luma = scratch + stride + 16;
  const orange = luma + (height + 2) * stride;
  const green = orange + (height + 2) * stride;
  const rows = scratch + 3 * (height + 2) * stride;
  splitChannels(rgb, width, height, luma, orange, green, stride);
  countColour(luma, orange, green, width, height, stride, rows, counts);
  for (let level = 0; level < LEVELS; level++) {
    if (level > 0) {
      halve(luma, width, height, stride);
      halve(orange, width, height, stride);
      halve(green, width, height, stride);
      width = (width + 1) >> 1;
      height = (height + 1) >> 1;
    }
    countTexture(luma, orange, green, width, height, stride, rows, counts + (COLOUR_CELLS + level * TEXTURE_CELLS) * 4);
    mapEnergies(luma, orange, green, width, height, stride, 4 >> level, rows, maps + level * ENERGIES * cells * 4, cells * 4);
  }
  poolShape(maps, cells, width, height, rows, shape, layout);
  poolAppearance(luma, orange, green, width, height, stride, maps, cells, appearance);
}

/** Writes `planeWidth` × `planeHeight` floats of luma, with the image at (`left`, `top`) and its border repeated. */
function readLuma(rgb: usize, width: i32, height: i32, left: i32, top: i32, planeWidth: i32, planeHeight: i32, plane: usize): void {
  for (let y = 0; y < planeHeight; y++) {
    const row = rgb + max(0, min(height - 1, y - top)) * width * 3;
    for (let x = 0; x < planeWidth; x++, plane += 4) {
      const pixel = row + max(0, min(width - 1, x - left)) * 3;
      // Between the weights of Rec. 601 and Rec. 709, since a grey copy may have been made with either.
      const luma = 70 * <i32>load<u8>(pixel) + 161 * <i32>load<u8>(pixel, 1) + 25 * <i32>load<u8>(pixel, 2);
      store<f32>(plane, <f32>luma * (1.0 / 256));
    }
  }
}

/**
 * Writes the structure and orientation moments, and the luma grid unless `lumaGrid` is 0. They cover `columns` × `rows`
 * cells of 4×4 pixels in the middle of the image.
 *
 * `plane` and `scratch` each hold 4 × `columns` + 24 by 4 × `rows` + 24 floats. `maps` holds 82 maps of `cells` floats,
 * where `cells` is a multiple of 8 and at least `columns` × `rows` + 3.
 */
export function analyseLuma(rgb: usize, width: i32, height: i32, columns: i32, rows: i32, plane: usize, scratch: usize, maps: usize, cells: i32, structure: usize, orientation: usize, lumaGrid: usize): void {
  const mapBytes = cells * 4;
  const planeWidth = 4 * (columns + 2);
  const left = 4 - ((width - 4 * columns) >> 1);
  const top = 4 - ((height - 4 * rows) >> 1);
  readLuma(rgb, width, height, left, top, planeWidth, 4 * (rows + 2), plane);
  if (lumaGrid) writeLumaGrid(plane + (top * planeWidth + left) * 4, width, height, planeWidth * 4, scratch, lumaGrid);
  for (let scale = 0, side = 4; scale < SCALE_COUNT; scale++) {
    if (scale >= 2) {
      halvePlane(plane, side * (columns + 2), side * (rows + 2), scratch);
      side >>= 1;
      memory.copy(plane, scratch, side * side * (columns + 2) * (rows + 2) * 4);
    }
    for (let row = 0; side == 1 && row < rows; row++) {
      const cellLuma = maps + SCALE_COUNT * MAPS_PER_SCALE * mapBytes + row * columns * 4;
      memory.copy(cellLuma, plane + ((row + 1) * (columns + 2) + 1) * 4, columns * 4);
    }
    if (scale >= 1) blurPlane(plane, side * (columns + 2), side * (rows + 2), scratch);
    mapDerivatives(plane, columns, rows, side, scratch, maps + scale * MAPS_PER_SCALE * mapBytes, mapBytes);
  }
  const channels = maps + (SCALE_COUNT * MAPS_PER_SCALE + 1) * mapBytes;
  poolStructure(maps, columns, rows, cells, channels, scratch, structure);
  poolOrientation(maps, columns, rows, cells, channels, scratch, orientation);
}

/** Scales a stream's counts to a total of 127² and writes their rounded square roots as bytes. */
export function takeRoots(counts: usize, cells: i32, roots: usize): void {
  let total: u32 = 0;
  for (let cell = 0; cell < cells; cell++) total += load<u32>(counts + cell * 4);
  const scale = <f64>(127 * 127) / <f64>max<u32>(total, 1);
  for (let cell = 0; cell < cells; cell++) {
    store<u8>(roots + cell, <u8>(sqrt<f64>(<f64>load<u32>(counts + cell * 4) * scale) + 0.5));
  }
}

export function pack(from: usize, length: i32, to: usize): i32 {
  return packPlanes(from, length, to);
}

export function unpack(from: usize, length: i32, to: usize): void {
  unpackPlanes(from, length, to);
}
