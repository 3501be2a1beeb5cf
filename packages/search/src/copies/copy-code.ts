/**
 * A copy code is the signs of 64 cosine-transform coefficients of an image's luma grid. Colour, brightness, contrast,
 * size and compression hardly change it. A rotation by right angles or a mirror only permutes and negates its bits.
 */
import { LUMA_GRID, LUMA_GRID_SIDE as SIDE, readSignedSpan } from '@kolmo/distance';

/** A code has this many 32-bit words. A code of zeros stands for an image without a luma grid. */
export const CODE_WORDS = 2;
export const ORIENTATION_COUNT = 8;

/** The bits of an orientation. The transposition is applied last. */
export const MIRROR_X = 1;
export const MIRROR_Y = 2;
export const TRANSPOSE = 4;

/** Frequencies 1 to 8. Frequency 0 is left out, since most photos are brighter at the top. */
const FREQUENCY_COUNT = 8;

const COSINES = Float32Array.from({ length: FREQUENCY_COUNT * SIDE }, (_, index) =>
  Math.cos((Math.PI * (Math.floor(index / SIDE) + 1) * ((index % SIDE) + 0.5)) / SIDE),
);

/** The coefficient of each bit. The lowest frequencies, which are the most stable, alternate between the words' low bits. */
const FREQUENCIES = Array.from({ length: FREQUENCY_COUNT ** 2 }, (_, index) => ({
  x: (index % FREQUENCY_COUNT) + 1,
  y: Math.floor(index / FREQUENCY_COUNT) + 1,
})).sort((a, b) => a.x ** 2 + a.y ** 2 - b.x ** 2 - b.y ** 2);

/** Undefined for a uniform image, and for a signature from before luma grids. */
export function readLumaGrid(signature: Uint8Array): Int8Array | undefined {
  const grid = readSignedSpan(signature, LUMA_GRID);
  return grid.some((value) => value !== 0) ? grid : undefined;
}

/** Transforms each row of `values`, and transposes the result. */
function transformRows(values: Float32Array): Float32Array {
  const rowCount = values.length / SIDE;
  const output = new Float32Array(FREQUENCY_COUNT * rowCount);
  for (let frequency = 0; frequency < FREQUENCY_COUNT; frequency++) {
    for (let row = 0; row < rowCount; row++) {
      let sum = 0;
      for (let x = 0; x < SIDE; x++) sum += COSINES[frequency * SIDE + x] * values[row * SIDE + x];
      output[frequency * rowCount + row] = sum;
    }
  }
  return output;
}

export function transformGrid(grid: Int8Array): Float32Array {
  return transformRows(transformRows(new Float32Array(grid)));
}

/** For each word of the code in each orientation: each bit's coefficient, and the bits whose coefficient is negated. */
const WORD_LAYOUTS = Array.from({ length: ORIENTATION_COUNT * CODE_WORDS }, (_, index) => {
  const [orientation, word] = [Math.floor(index / CODE_WORDS), index % CODE_WORDS];
  const layout = { coefficientIndices: new Uint8Array(32), negatedBits: 0 };
  for (let bit = 0; bit < 32; bit++) {
    const frequency = FREQUENCIES[bit * CODE_WORDS + word];
    const x = orientation & TRANSPOSE ? frequency.y : frequency.x;
    const y = orientation & TRANSPOSE ? frequency.x : frequency.y;
    const flipCount = (orientation & MIRROR_X ? x : 0) + (orientation & MIRROR_Y ? y : 0);
    layout.coefficientIndices[bit] = (y - 1) * FREQUENCY_COUNT + x - 1;
    layout.negatedBits |= (flipCount & 1) << bit;
  }
  return layout;
});

/** One `word` of the code, for the image in `orientation`. */
export function computeCodeWord(coefficients: Float32Array, orientation: number, word: number): number {
  const { coefficientIndices, negatedBits } = WORD_LAYOUTS[orientation * CODE_WORDS + word];
  let [positiveBits, negativeBits] = [0, 0];
  for (let bit = 0; bit < 32; bit++) {
    const value = coefficients[coefficientIndices[bit]];
    positiveBits |= Number(value > 0) << bit;
    negativeBits |= Number(value < 0) << bit;
  }
  return (positiveBits & ~negatedBits) | (negativeBits & negatedBits);
}

/** The magnitude of each bit's coefficient, which says how stable the bit is. A mirror does not change it. */
export function listStabilities(coefficients: Float32Array, orientation: number, word: number): number[] {
  const stabilities: number[] = [];
  const { coefficientIndices } = WORD_LAYOUTS[orientation * CODE_WORDS + word];
  for (let bit = 0; bit < 32; bit++) stabilities.push(Math.abs(coefficients[coefficientIndices[bit]]));
  return stabilities;
}

/** The codes of `signatures`, concatenated. */
export function computeCopyCodes(signatures: readonly Uint8Array[]): Uint32Array {
  const codes = new Uint32Array(signatures.length * CODE_WORDS);
  signatures.forEach((signature, index) => {
    const grid = readLumaGrid(signature);
    if (!grid) return;
    const coefficients = transformGrid(grid);
    for (let word = 0; word < CODE_WORDS; word++)
      codes[index * CODE_WORDS + word] = computeCodeWord(coefficients, 0, word);
  });
  return codes;
}
