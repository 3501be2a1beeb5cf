/** What a stream tells about a picture. */
export type Aspect = 'colour' | 'texture' | 'layout';

/** A part of an unpacked signature. */
export interface Span {
  readonly offset: number;
  readonly cells: number;
}

/** One sequence of symbols that is read off a picture, with a cell for the count of each symbol. */
export interface Stream extends Span {
  readonly name: string;
  readonly aspect: Aspect;
}

const LEVELS = [0, 1, 2];

const listed: Omit<Stream, 'offset'>[] = [
  { name: 'colour', aspect: 'colour', cells: 648 },
  { name: 'colour by activity', aspect: 'colour', cells: 588 },
  { name: 'colour by height', aspect: 'layout', cells: 588 },
  ...LEVELS.flatMap((level): Omit<Stream, 'offset'>[] => [
    { name: `luma residual ${level}`, aspect: 'texture', cells: 625 },
    { name: `chroma residual ${level}`, aspect: 'colour', cells: 125 },
    { name: `gradient ${level}`, aspect: 'texture', cells: 56 },
    { name: `sign pattern ${level}`, aspect: 'texture', cells: 256 },
  ]),
];

/** The streams in the order that assembly/signature.ts counts them. */
export const STREAMS: readonly Stream[] = listed.map((stream, index) => ({
  ...stream,
  offset: listed.slice(0, index).reduce((sum, { cells }) => sum + cells, 0),
}));

/** The cells of all streams, padded to whole vectors. */
export const SIGNATURE_CELLS = wholeVectors(listed.reduce((sum, { cells }) => sum + cells, 0));

function spanAfter({ offset, cells }: Span, cellCount: number): Span {
  return { offset: offset + cells, cells: cellCount };
}

/** After the streams come signed values. A symmetric matrix of moments is stored as its upper triangle. */
export const APPEARANCE: Span = { offset: SIGNATURE_CELLS, cells: (44 * 45) / 2 };
export const SHAPE = spanAfter(APPEARANCE, (41 * 42) / 2);

/** A `signature/2` ends here. The spans below are all zero in it, which stands for "unknown". */
export const LUMA_GRID_SIDE = 24;
export const LUMA_GRID: Span = {
  offset: wholeVectors(SHAPE.offset + SHAPE.cells),
  cells: LUMA_GRID_SIDE ** 2,
};
export const EDGE_LAYOUT = spanAfter(LUMA_GRID, 8 * 8 * 4);
export const STRUCTURE = spanAfter(EDGE_LAYOUT, (38 * 39) / 2);
export const ORIENTATION = spanAfter(STRUCTURE, (29 * 30) / 2);

/** The same two matrices for `Raster.detail`. They are all zero for a raster without it. */
export const DETAIL_STRUCTURE = spanAfter(ORIENTATION, STRUCTURE.cells);
export const DETAIL_ORIENTATION = spanAfter(DETAIL_STRUCTURE, ORIENTATION.cells);

export const SIGNATURE_LENGTH = wholeVectors(DETAIL_ORIENTATION.offset + DETAIL_ORIENTATION.cells);

function wholeVectors(bytes: number): number {
  return Math.ceil(bytes / 16) * 16;
}
