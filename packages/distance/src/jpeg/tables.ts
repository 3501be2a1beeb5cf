/** The quantisation tables of ITU-T T.81, annex K, scaled by quality as libjpeg scales them. */

// prettier-ignore
const LUMA = [
  16, 11, 10, 16,  24,  40,  51,  61,
  12, 12, 14, 19,  26,  58,  60,  55,
  14, 13, 16, 24,  40,  57,  69,  56,
  14, 17, 22, 29,  51,  87,  80,  62,
  18, 22, 37, 56,  68, 109, 103,  77,
  24, 35, 55, 64,  81, 104, 113,  92,
  49, 64, 78, 87, 103, 121, 120, 101,
  72, 92, 95, 98, 112, 100, 103,  99,
];

// prettier-ignore
const CHROMA = [
  17, 18, 24, 47, 99, 99, 99, 99,
  18, 21, 26, 66, 99, 99, 99, 99,
  24, 26, 56, 99, 99, 99, 99, 99,
  47, 66, 99, 99, 99, 99, 99, 99,
  ...new Array<number>(32).fill(99),
];

export function quantisationSteps(quality: number): { luma: number[]; chroma: number[] } {
  const percent = quality < 50 ? Math.floor(5000 / quality) : 200 - 2 * quality;
  const scale = (step: number): number => Math.min(255, Math.max(1, Math.floor((step * percent + 50) / 100)));
  return { luma: LUMA.map(scale), chroma: CHROMA.map(scale) };
}

/** The places of a block's coefficients in coding order: along the anti-diagonals, up and down in turn. */
export const ZIGZAG: readonly number[] = Array.from({ length: 64 }, (_, place) => place).sort((a, b) => {
  const [diagonal, other] = [(a >> 3) + (a & 7), (b >> 3) + (b & 7)];
  return diagonal - other || (diagonal % 2 === 1 ? a - b : b - a);
});

/** The matrix of the 8×8 cosine transform (A.3.3), a frequency a row. */
export function cosineBasis(frequency: number, place: number): number {
  return Math.cos(((2 * place + 1) * frequency * Math.PI) / 16) / (frequency === 0 ? Math.sqrt(8) : 2);
}
