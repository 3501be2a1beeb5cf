/** Decides from two signatures whether one image is a copy of the other: resized, recompressed, grey, rotated or mirrored. */
import { LUMA_GRID_SIDE as SIDE, STREAMS, unpackSignature } from '@kolmo/distance';
import { MIN_COPY_SCORE } from '../scoring/verdict.js';
import { MIRROR_X, MIRROR_Y, ORIENTATION_COUNT, TRANSPOSE } from './copy-code.js';

/** The least correlation of luma gradients. Conversions to grey weigh the colours differently, and so need a lower one. */
const MIN_CORRELATION = { sameColours: 0.97, greyAndColour: 0.9 };

/** The least Bhattacharyya coefficient of two colour images' chroma. Below it, they show one shape in different colours. */
const MIN_CHROMA_OVERLAP = 0.7;

/** The stream `colour` has 9 × 9 cells of chroma for each level of luma. The middle one is neutral. */
const CHROMA_CELL_COUNT = 81;
const MIN_GREY_SHARE = 0.98;

/** The score of a copy whose signature differs from the example's is below this. */
const MAX_EDITED_SCORE = 0.99;

export interface CopyFeatures {
  readonly signature: Uint8Array;
  readonly grid: Int8Array;
  /** The share of pixels in each cell of chroma. */
  readonly chroma: Float32Array;
}

/** `grid` is the result of `readLumaGrid`. */
export function readCopyFeatures(signature: Uint8Array, grid: Int8Array): CopyFeatures {
  const roots = unpackSignature(signature, new Uint8Array(Math.ceil(STREAMS[0].cells / 16) * 16));
  const counts = new Float32Array(CHROMA_CELL_COUNT);
  for (let cell = 0; cell < STREAMS[0].cells; cell++) counts[cell % CHROMA_CELL_COUNT] += roots[cell] ** 2;
  const total = counts.reduce((sum, count) => sum + count);
  return { signature, grid, chroma: counts.map((count) => count / total) };
}

/** The cosine between the gradients of `example`, put in `orientation`, and those of `other`. */
function correlateGradients(example: Int8Array, orientation: number, other: Int8Array): number {
  const stepX = orientation & MIRROR_X ? -1 : 1;
  const stepY = orientation & MIRROR_Y ? -SIDE : SIDE;
  const origin = (stepX < 0 ? SIDE - 1 : 0) + (stepY < 0 ? SIDE * (SIDE - 1) : 0);
  const [columnStep, rowStep] = orientation & TRANSPOSE ? [stepY, stepX] : [stepX, stepY];
  let [product, exampleSquare, otherSquare] = [0, 0, 0];
  for (let line = 0; line < SIDE; line++) {
    for (let position = 1; position < SIDE; position++) {
      const inRow = origin + line * rowStep + position * columnStep;
      const inColumn = origin + position * rowStep + line * columnStep;
      const exampleX = example[inRow] - example[inRow - columnStep];
      const exampleY = example[inColumn] - example[inColumn - rowStep];
      const otherX = other[line * SIDE + position] - other[line * SIDE + position - 1];
      const otherY = other[position * SIDE + line] - other[(position - 1) * SIDE + line];
      product += exampleX * otherX + exampleY * otherY;
      exampleSquare += exampleX ** 2 + exampleY ** 2;
      otherSquare += otherX ** 2 + otherY ** 2;
    }
  }
  return product / Math.sqrt(exampleSquare * otherSquare);
}

function isGrey({ chroma }: CopyFeatures): boolean {
  return chroma[CHROMA_CELL_COUNT >> 1] >= MIN_GREY_SHARE;
}

/** The score of `other` as a copy of `example`, or undefined if it is none. */
export function scoreCopy(example: CopyFeatures, other: CopyFeatures): number | undefined {
  if (Buffer.compare(example.signature, other.signature) === 0) return 1;
  const isConverted = isGrey(example) !== isGrey(other);
  const overlap = example.chroma.reduce((sum, share, cell) => sum + Math.sqrt(share * other.chroma[cell]), 0);
  if (!isConverted && overlap < MIN_CHROMA_OVERLAP) return undefined;
  let correlation = 0;
  for (let orientation = 0; orientation < ORIENTATION_COUNT; orientation++)
    correlation = Math.max(correlation, correlateGradients(example.grid, orientation, other.grid));
  const { sameColours, greyAndColour } = MIN_CORRELATION;
  if (!(correlation >= (isConverted ? greyAndColour : sameColours))) return undefined;
  const closeness = (Math.min(1, correlation) - greyAndColour) / (1 - greyAndColour);
  return MIN_COPY_SCORE + (MAX_EDITED_SCORE - MIN_COPY_SCORE) * closeness;
}
