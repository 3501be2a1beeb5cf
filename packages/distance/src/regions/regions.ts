/**
 * The segmentation that IRM and UFM share. A region is a cluster of blocks, and is kept as ten floats: its share
 * of the area, its mean colour and texture (six), and its shape (three).
 */
import { floatsFeature, unpackFloats } from '../features/floats.js';
import type { Scanner } from '../base/measure.js';
import type { Raster } from '../base/raster.js';
import { BLOCK_VALUES, describeBlocks } from './blocks.js';
import { cluster } from './k-means.js';

const SHAPE_ORDERS = [1, 2, 3];

/** Where a part of a region's description lies among its floats. */
export type Part = readonly [start: number, end: number];
export const APPEARANCE: Part = [1, 1 + BLOCK_VALUES];
export const SHAPE: Part = [APPEARANCE[1], APPEARANCE[1] + SHAPE_ORDERS.length];
const REGION_VALUES = SHAPE[1];

export const regionsFeature = floatsFeature('regions/1', segment);

function segment(raster: Raster): number[] {
  const { columns, values } = describeBlocks(raster);
  return cluster(values, BLOCK_VALUES).flatMap(({ centre, members }) => [
    members.length / (values.length / BLOCK_VALUES),
    ...centre,
    ...shapeOf(members, columns),
  ]);
}

/**
 * Normalized inertia of order γ is Σ ‖p − centroid‖^γ / area^(1 + γ/2). It is divided by a disc's, which is the
 * least, and its γth root is taken, so that the three orders have one scale.
 */
function shapeOf(members: readonly number[], columns: number): number[] {
  const mean = (of: (member: number) => number): number =>
    members.reduce((sum, member) => sum + of(member), 0) / members.length;
  const [x, y] = [mean((member) => member % columns), mean((member) => Math.floor(member / columns))];
  const discRadius = Math.sqrt(members.length / Math.PI);
  return SHAPE_ORDERS.map((order) => {
    const inertia = mean(
      (member) => Math.hypot((member % columns) - x, Math.floor(member / columns) - y) ** order,
    );
    return ((inertia * (order + 2)) / 2) ** (1 / order) / discRadius;
  });
}

export class Regions {
  readonly count: number;
  readonly values: Float32Array;

  constructor(feature: Uint8Array) {
    this.values = unpackFloats(feature);
    this.count = this.values.length / REGION_VALUES;
  }

  area(region: number): number {
    return this.values[region * REGION_VALUES];
  }

  /** The Euclidean distance, in one part of the description, from a region here to a region of `other`. */
  gap(region: number, other: Regions, otherRegion: number, part: Part): number {
    let sum = 0;
    for (let at = part[0]; at < part[1]; at++) {
      const difference =
        this.values[region * REGION_VALUES + at] - other.values[otherRegion * REGION_VALUES + at];
      sum += difference * difference;
    }
    return Math.sqrt(sum);
  }
}

export function regionScanner<Described>(
  features: readonly Uint8Array[],
  describe: (regions: Regions) => Described,
  distance: (x: Described, y: Described) => number,
): Scanner {
  const described = features.map((feature) => describe(new Regions(feature)));
  return {
    distances(query, rows) {
      const x = describe(new Regions(query));
      return new Float64Array(rows.length).map((_, at) => distance(x, described[rows[at]]));
    },
  };
}
