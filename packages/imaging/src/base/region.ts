import { createHash } from 'node:crypto';
import { KolmoError } from '@kolmo/core';

/** A rectangle in shares (0 to 1) of the upright image. */
export interface Region {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A rectangle in pixels. */
export interface Box extends Size {
  readonly left: number;
  readonly top: number;
}

/** Shares such as 0.7 + 0.3 need not add up to exactly 1. */
const ROUNDING = 1e-6;

/** The cells of a grid, row by row. */
export function tileRegions(columns: number, rows: number): Region[] {
  return Array.from({ length: columns * rows }, (_, tile) => ({
    left: (tile % columns) / columns,
    top: Math.floor(tile / columns) / rows,
    width: 1 / columns,
    height: 1 / rows,
  }));
}

export function checkRegion({ left, top, width, height }: Region): void {
  const inside = (start: number, length: number): boolean =>
    start >= 0 && length > 0 && start + length <= 1 + ROUNDING;
  if (inside(left, width) && inside(top, height)) return;
  throw new KolmoError(
    'INVALID_OPTION',
    `Expected a region inside the image, in shares from 0 to 1, but received left ${left}, top ${top}, width ${width}, height ${height}.`,
  );
}

/** The pixels of a region: at least one, and none that a neighbouring tile has too. */
export function regionBox(region: Region, image: Size): Box {
  const span = (start: number, length: number, pixels: number): [number, number] => {
    const edge = (share: number): number => Math.min(pixels, Math.round(share * pixels + ROUNDING));
    const first = Math.min(edge(start), pixels - 1);
    return [first, Math.max(1, edge(start + length) - first)];
  };
  const [left, width] = span(region.left, region.width, image.width);
  const [top, height] = span(region.top, region.height, image.height);
  return { left, top, width, height };
}

export function regionHash(fileHash: string, { left, top, width, height }: Region): string {
  return createHash('sha256').update([fileHash, left, top, width, height].join()).digest('hex');
}
