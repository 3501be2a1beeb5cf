/** Convex polygons, as lists of their corners. */
import type { Homography, Point } from './homography.js';

export interface Extent {
  readonly width: number;
  readonly height: number;
}

export function getArea(polygon: readonly Point[]): number {
  const twiceArea = polygon.reduce((sum, { x, y }, index) => {
    const next = polygon[(index + 1) % polygon.length];
    return sum + x * next.y - y * next.x;
  }, 0);
  return Math.abs(twiceArea) / 2;
}

/** The part of `polygon` where the linear function `getSide` is not negative (Sutherland and Hodgman). */
export function clipPolygon(polygon: readonly Point[], getSide: (point: Point) => number): Point[] {
  return polygon.flatMap((point, index) => {
    const next = polygon[(index + 1) % polygon.length];
    const [side, nextSide] = [getSide(point), getSide(next)];
    const share = side / (side - nextSide);
    const crossing = { x: point.x + share * (next.x - point.x), y: point.y + share * (next.y - point.y) };
    return [...(side >= 0 ? [point] : []), ...(side * nextSide < 0 ? [crossing] : [])];
  });
}

/** The part of the rectangle `source` that `h` maps into the rectangle `destination`. */
export function findOverlap(source: Extent, h: Homography, destination: Extent): Point[] {
  const getRow = (row: number, { x, y }: Point): number =>
    h[3 * row] * x + h[3 * row + 1] * y + h[3 * row + 2];
  const { width, height } = source;
  const corners = [
    { x: 0, y: 0 },
    { x: width, y: 0 },
    { x: width, y: height },
    { x: 0, y: height },
  ];
  return [
    (point: Point) => getRow(0, point),
    (point: Point) => getRow(1, point),
    (point: Point) => destination.width * getRow(2, point) - getRow(0, point),
    (point: Point) => destination.height * getRow(2, point) - getRow(1, point),
  ].reduce(clipPolygon, corners);
}

/** Andrew's monotone chain. */
export function findConvexHull(points: readonly Point[]): Point[] {
  const buildChain = (sorted: readonly Point[]): Point[] => {
    const chain: Point[] = [];
    for (const { x, y } of sorted) {
      for (; chain.length >= 2; chain.pop()) {
        const a = chain[chain.length - 2];
        const b = chain[chain.length - 1];
        if ((b.x - a.x) * (y - a.y) > (b.y - a.y) * (x - a.x)) break;
      }
      chain.push({ x, y });
    }
    return chain.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a.x - b.x || a.y - b.y);
  return [...buildChain(sorted), ...buildChain(sorted.toReversed())];
}
