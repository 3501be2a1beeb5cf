export const GAP = 6;
export const PADDING = 12;

/** Firefox stops at about 17.9 million pixels. A taller grid scrolls faster than its scrollbar instead. */
const MAX_HEIGHT = 15_000_000;

/** The geometry of square tiles in a scrolling viewport. An *offset* is a distance from the top of the whole grid. */
export interface GridLayout {
  columns: number;
  /** From the top of one row to the top of the next. */
  rowStride: number;
  /** The most rows that the viewport can touch. */
  rowsInView: number;
  viewportHeight: number;
  /** The height of the element that scrolls. */
  scrollHeight: number;
  /** Offset for each pixel scrolled: 1, unless the grid is taller than a browser allows. */
  speed: number;
}

export function computeLayout(
  count: number,
  tileSize: number,
  viewport: { width: number; height: number },
): GridLayout {
  const width = Math.max(viewport.width - 2 * PADDING, 1) + GAP;
  const columns = Math.max(1, Math.round(width / (tileSize + GAP)));
  const rowStride = width / columns;
  const height = Math.ceil(count / columns) * rowStride - GAP + 2 * PADDING;
  return {
    columns,
    rowStride,
    rowsInView: Math.ceil(viewport.height / rowStride) + 1,
    viewportHeight: viewport.height,
    scrollHeight: Math.min(height, MAX_HEIGHT),
    speed: height > MAX_HEIGHT ? (height - viewport.height) / (MAX_HEIGHT - viewport.height) : 1,
  };
}

/** The offset nearest to `offset` at which the tile at `index` is wholly in view. */
export function getRevealOffset(
  index: number,
  offset: number,
  { columns, rowStride, viewportHeight }: GridLayout,
): number {
  const top = Math.floor(index / columns) * rowStride;
  return Math.min(top, Math.max(offset, top + rowStride - GAP + 2 * PADDING - viewportHeight));
}
