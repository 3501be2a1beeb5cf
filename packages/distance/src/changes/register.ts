/** Brings two detail images onto one grid, with equal tones and equal sharpness, so that only real changes remain. */
import { refineMap } from '../copy/align.js';
import {
  type AffineMap,
  containsSquare,
  findOverlapRegion,
  IDENTITY,
  type SampleRegion,
  type Size,
} from '../copy/geometry.js';
import {
  CELL_SIDE,
  CELL_VALUE_COUNT,
  MAX_BLUR_WEIGHT,
  type Plane,
  type PlaneKernel,
} from '../copy/planes.js';
import type { DetailImage } from './detail.js';

const { abs, floor, hypot, max, min, round, sqrt } = Math;

/** The alignment is refined on planes whose side, the root of their area, is between these. */
const ALIGNMENT_SIDES = { min: 48, max: 300 };
/** Smaller images are enlarged to this side, so that there are windows to compare. */
const MIN_SIDE = 48;
/** Filters, frames and scanners disturb the edge of an image. In samples, and as a fraction of the side. */
const EDGE_INSET = { samples: 3, fraction: 0.012 };
const MAX_GAIN = 3;
/** Cells whose mean is outside these levels may be clipped. */
const UNCLIPPED_LEVELS = { min: 8, max: 245 };
const MIN_UNCLIPPED_SHARE = 0.3;
const SHARPNESS_PASS_COUNT = 4;

export interface RegisteredPair {
  readonly fixed: Plane;
  /** The other image on the grid of `fixed`. */
  readonly warped: Plane;
  /** From `fixed` to the other image. */
  readonly map: AffineMap;
  /** The difference of the two images' mean levels before their tones were equalised. */
  readonly brightnessChange: number;
}

export function getSide({ width, height }: Size): number {
  return sqrt(width * height);
}

export function findSharedRegion(size: Size, map: AffineMap, minInset = EDGE_INSET.samples): SampleRegion {
  return findOverlapRegion(size, map, { inset: max(minInset, EDGE_INSET.fraction * getSide(size)) });
}

/** A new plane with `ratio` times fewer samples on each axis. It does not filter. */
function resizePlane(kernel: PlaneKernel, plane: Plane, ratios: readonly number[]): Plane {
  const [width, height] = [plane.width, plane.height].map((length, axis) =>
    max(2, round(length / ratios[axis])),
  );
  return kernel.warp(plane, IDENTITY, kernel.createPlane({ width, height }));
}

/** Removes from `moving` the detail that a grid of `size` cannot hold. It may overwrite `moving`. */
export function prefilter(kernel: PlaneKernel, moving: Plane, [a, b, , d, e]: AffineMap, size: Size): Plane {
  for (let plane = moving; ;) {
    const ratios = [
      plane.width * hypot(a / size.width, b / size.height),
      plane.height * hypot(d / size.width, e / size.height),
    ];
    const [x, y] = ratios.map((ratio) => max(0, min(MAX_BLUR_WEIGHT, (ratio ** 2 - 1) / 12)));
    if (max(x, y) > 0.01) kernel.blur(plane, x, y);
    const steps = ratios.map((ratio, axis) => (ratio >= 2 && [plane.width, plane.height][axis] > 2 ? 2 : 1));
    if (max(...steps) === 1) return plane;
    plane = resizePlane(kernel, plane, steps);
  }
}

function refineOnPyramid(kernel: PlaneKernel, fixed: Plane, moving: Plane, start: AffineMap): AffineMap {
  return kernel.scoped(() => {
    const levels = [[fixed, moving]];
    while (getSide(levels[0][0]) >= 2 * ALIGNMENT_SIDES.min) {
      levels.unshift(levels[0].map((plane) => kernel.halve(plane)));
      for (const plane of levels[0]) kernel.blur(plane);
    }
    // Half the resolution aligns well enough, unless the images are small.
    return levels
      .slice(0, max(2, levels.length - 1))
      .filter(([plane]) => getSide(plane) <= ALIGNMENT_SIDES.max)
      .reduce((map, [x, y]) => refineMap(kernel, x, y, map, { inset: 2 }).map, start);
  });
}

/** Gives `warped` the mean and contrast of `fixed`, and clips each where the other is clipped. Returns the change of brightness. */
function equaliseTones(kernel: PlaneKernel, fixed: Plane, warped: Plane, region: SampleRegion): number {
  const cells = kernel.averageCells(fixed, warped);
  const columnCount = floor(region.width / CELL_SIDE);
  const [all, unclipped] = [0, 1].map(() => ({ count: 1e-9, x: 0, y: 0, xx: 0, yy: 0 }));
  const addCell = (sums: typeof all, x: number, y: number): void => {
    sums.count++;
    sums.x += x;
    sums.y += y;
    sums.xx += x * x;
    sums.yy += y * y;
  };
  for (let cell = 0; cell < cells.length / CELL_VALUE_COUNT; cell++) {
    if (
      !containsSquare(
        region,
        CELL_SIDE * (cell % columnCount),
        CELL_SIDE * floor(cell / columnCount),
        CELL_SIDE,
      )
    )
      continue;
    const x = cells[CELL_VALUE_COUNT * cell];
    const y = cells[CELL_VALUE_COUNT * cell + 1];
    addCell(all, x, y);
    if (min(x, y) > UNCLIPPED_LEVELS.min && max(x, y) < UNCLIPPED_LEVELS.max) addCell(unclipped, x, y);
  }
  const { count, x, y, xx, yy } = unclipped.count > MIN_UNCLIPPED_SHARE * all.count ? unclipped : all;
  const ratio = (abs(xx - (x * x) / count) + count) / (abs(yy - (y * y) / count) + count);
  const gain = max(1 / MAX_GAIN, min(MAX_GAIN, sqrt(ratio)));
  const offset = (x - gain * y) / count;
  kernel.mapTones(warped, gain, offset, 0, 255);
  kernel.mapTones(fixed, 1, 0, offset, 255 * gain + offset);
  return abs(x - y) / count;
}

/** `start` maps `coarser` to `finer`, to within a hundredth of a side. */
export function registerPlanes(
  kernel: PlaneKernel,
  coarser: DetailImage,
  finer: DetailImage,
  start: AffineMap,
): RegisteredPair {
  const ratio = getSide(coarser) / MIN_SIDE;
  const moving = prefilter(kernel, kernel.loadPlane(finer.luma, finer), start, coarser);
  const loaded = kernel.loadPlane(coarser.luma, coarser);
  const fixed = ratio < 1 ? resizePlane(kernel, loaded, [ratio, ratio]) : loaded;
  const map = refineOnPyramid(kernel, fixed, moving, start);
  const warped = kernel.warp(moving, map, kernel.createPlane(fixed));
  const region = findSharedRegion(fixed, map);
  const brightnessChange = equaliseTones(kernel, fixed, warped, region);
  for (const plane of [fixed, warped]) kernel.blur(plane);
  kernel.equaliseSharpness(fixed, warped, region, SHARPNESS_PASS_COUNT);
  return { fixed, warped, map, brightnessChange };
}
