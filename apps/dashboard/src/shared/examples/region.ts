import type { graphql } from '@/api/graphql';

/** A rectangle in fractions of the image's width and height. */
export type Region = ReturnType<typeof graphql.scalar<'Region'>>;

const MIN_SIZE = 0.01;

function clamp(share: number, min: number, max: number): number {
  return Math.round(Math.min(max, Math.max(min, share)) * 1000) / 1000;
}

/** The nearest region that lies inside the image. It keeps `left` and `top`, and shrinks. */
export function clampRegion(region: Region): Region {
  const [left, top] = [clamp(region.left, 0, 1 - MIN_SIZE), clamp(region.top, 0, 1 - MIN_SIZE)];
  return {
    left,
    top,
    width: clamp(region.width, MIN_SIZE, 1 - left),
    height: clamp(region.height, MIN_SIZE, 1 - top),
  };
}

/** Moves a region as far as the image allows. */
export function moveRegion(region: Region, x: number, y: number): Region {
  const { left, top, width, height } = region;
  return { ...region, left: clamp(left + x, 0, 1 - width), top: clamp(top + y, 0, 1 - height) };
}

export function formatRegion({ left, top, width, height }: Region): string {
  return [left, top, width, height].join();
}

/** Reads `formatRegion` back. Only the server validates that it is inside the image. */
export function readRegion(param: string | null): Region | null {
  const numbers = param?.split(',').map(Number) ?? [];
  if (numbers.length !== 4 || !numbers.every(Number.isFinite)) return null;
  const [left, top, width, height] = numbers;
  return { left, top, width, height };
}
