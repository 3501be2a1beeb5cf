/** Map coordinates run from 0 to 1. Pixel coordinates start at the top left corner of the viewport. */

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** The map's point in the centre of the viewport. At zoom 1 the whole map fits. */
export interface MapView extends Point {
  zoom: number;
}

/** A pixel is `left + scale * x`, `top + scale * y`. */
export interface Projection extends Size {
  left: number;
  top: number;
  scale: number;
}

export interface MapArea {
  layoutId: number;
  polygon: Point[];
}

export const WHOLE_MAP: MapView = { x: 0.5, y: 0.5, zoom: 1 };
export const ZOOM_RANGE: [number, number] = [0.5, 2000];
/** A thumbnail's side, as a fraction of its cell's. */
export const THUMBNAIL_FRACTION = 0.75;
const MIN_CELL_PIXELS = 56;
const MAX_CELL_COUNT = 400;
const MAX_VERTICES = 60;

/** A cell of the thumbnail grid has from this side to twice this side, in pixels. */
export function getMinCellPixels({ width, height }: Size): number {
  return Math.max(MIN_CELL_PIXELS, Math.sqrt((width * height) / MAX_CELL_COUNT));
}

/** The pixels of the map's side at zoom 1. The margin holds half of the largest thumbnail. */
export function getBaseScale(size: Size): number {
  const side = Math.min(size.width, size.height);
  const margin = Math.max(0.06 * side, THUMBNAIL_FRACTION * getMinCellPixels(size));
  return Math.max(1, side - 2 * margin);
}

export function createProjection({ x, y, zoom }: MapView, size: Size): Projection {
  const scale = zoom * getBaseScale(size);
  return { ...size, scale, left: size.width / 2 - scale * x, top: size.height / 2 - scale * y };
}

export function toMapPoint({ left, top, scale }: Projection, pixel: Point): Point {
  return { x: (pixel.x - left) / scale, y: (pixel.y - top) / scale };
}

/** Clockwise from the top left. */
export function getViewportCorners(projection: Projection): Point[] {
  const { width, height } = projection;
  return [
    { x: 0, y: 0 },
    { x: width, y: 0 },
    { x: width, y: height },
    { x: 0, y: height },
  ].map((pixel) => toMapPoint(projection, pixel));
}

function formatNumbers(values: readonly number[]): string {
  return values.map((value) => Number(value.toFixed(6))).join('_');
}

function parseNumbers(param: string | null): number[] {
  const values = param?.split('_').map(Number) ?? [];
  return values.every(Number.isFinite) ? values : [];
}

export function formatView({ x, y, zoom }: MapView): string {
  return formatNumbers([x, y, zoom]);
}

export function parseView(param: string | null): MapView {
  const [x, y, zoom] = parseNumbers(param);
  return zoom >= ZOOM_RANGE[0] && zoom <= ZOOM_RANGE[1] ? { x, y, zoom } : WHOLE_MAP;
}

/** A long outline is thinned out, so that the URL stays short. */
export function formatArea({ layoutId, polygon }: MapArea): string {
  const step = Math.ceil(polygon.length / MAX_VERTICES);
  return formatNumbers([
    layoutId,
    ...polygon.flatMap(({ x, y }, index) => (index % step === 0 ? [x, y] : [])),
  ]);
}

export function parseArea(param: string | null): MapArea | null {
  const [layoutId, ...values] = parseNumbers(param);
  const polygon = Array.from({ length: values.length >> 1 }, (_, index) => ({
    x: values[2 * index],
    y: values[2 * index + 1],
  }));
  return polygon.length >= 3 ? { layoutId, polygon } : null;
}
