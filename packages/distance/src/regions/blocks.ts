/**
 * Six values for each block of 4×4 pixels, as the NID paper's introduction describes them: the mean colour, in
 * CIE L*u*v*, and the root mean square of the lightness in the three high bands of a Haar transform.
 */
import type { Raster } from '../base/raster.js';

export const BLOCK_VALUES = 6;
const SIDE = 4;

/** Texture varies less than colour does, and would otherwise hardly count. */
const TEXTURE_WEIGHT = 2;

const LINEAR = Float64Array.from({ length: 256 }, (_, level) =>
  level <= 10 ? level / 255 / 12.92 : ((level / 255 + 0.055) / 1.055) ** 2.4,
);
const [WHITE_U, WHITE_V] = [0.19784, 0.46834];

export interface Blocks {
  readonly columns: number;
  readonly values: Float64Array;
}

export function describeBlocks({ width, height, data }: Raster): Blocks {
  const [columns, rows] = [Math.ceil(width / SIDE), Math.ceil(height / SIDE)];
  const values = new Float64Array(columns * rows * BLOCK_VALUES);
  const lightness = new Float64Array(SIDE * SIDE);
  for (let index = 0; index < columns * rows; index++) {
    const block = values.subarray(index * BLOCK_VALUES, (index + 1) * BLOCK_VALUES);
    for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
      const x = Math.min(SIDE * (index % columns) + (pixel % SIDE), width - 1);
      const y = Math.min(SIDE * Math.floor(index / columns) + Math.floor(pixel / SIDE), height - 1);
      lightness[pixel] = addColour(data, 3 * (y * width + x), block);
    }
    setTexture(lightness, block);
  }
  return { columns, values };
}

/** Adds a pixel's share to the block's mean colour, and gives its lightness. */
function addColour(data: Uint8Array, at: number, block: Float64Array): number {
  const red = LINEAR[data[at]];
  const green = LINEAR[data[at + 1]];
  const blue = LINEAR[data[at + 2]];
  const x = 0.4124 * red + 0.3576 * green + 0.1805 * blue;
  const y = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  const z = 0.0193 * red + 0.1192 * green + 0.9505 * blue;
  if (y === 0) return 0;
  const lightness = y > 0.008856 ? 116 * Math.cbrt(y) - 16 : 903.3 * y;
  const share = lightness / (SIDE * SIDE);
  const total = x + 15 * y + 3 * z;
  block[0] += share;
  block[1] += 13 * share * ((4 * x) / total - WHITE_U);
  block[2] += 13 * share * ((9 * y) / total - WHITE_V);
  return lightness;
}

function setTexture(lightness: Float64Array, block: Float64Array): void {
  for (const corner of [0, 2, 2 * SIDE, 2 * SIDE + 2]) {
    const [a, b] = [lightness[corner], lightness[corner + 1]];
    const [c, d] = [lightness[corner + SIDE], lightness[corner + SIDE + 1]];
    block[3] += ((a - b + c - d) / 2) ** 2;
    block[4] += ((a + b - c - d) / 2) ** 2;
    block[5] += ((a - b - c + d) / 2) ** 2;
  }
  for (let band = 3; band < BLOCK_VALUES; band++) block[band] = TEXTURE_WEIGHT * Math.sqrt(block[band] / 4);
}
