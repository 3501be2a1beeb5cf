/**
 * An outline is the 48 lowest frequencies of an image's cosine transform, at unit length, so brightness and contrast
 * drop out. A right-angle rotation or a reflection only swaps its values and their signs. A crop or a tilt changes it,
 * so an image has an outline for each of its anchors and probes (probes.ts).
 */
import { type Exports, wasm } from '../generated/outline.js';
import { Kernel } from '../base/kernel.js';
import { composeHomographies } from '../keypoints/homography.js';
import { findContentBounds } from './content-bounds.js';
import { FINGERPRINT_SIZE } from './fingerprint.js';
import {
  type AffineMap,
  type Bounds,
  createBoundsMap,
  type Interval,
  MIRROR_ACROSS,
  MIRROR_DOWN,
  ORIENTATIONS,
  SWAP_AXES,
  UNIT_BOUNDS,
} from './geometry.js';
import { type Plane, PlaneKernel } from './planes.js';
import {
  ANCHOR_COUNT,
  ANCHORS,
  CONTENT_PROBE,
  CROP_INTERVALS,
  CROPS,
  FIRST_INTERIOR_PROBE,
  FIRST_TILT_PROBE,
  INTERIOR_MAPS,
  PROBE_COUNT,
  SLIGHT_CROP_COUNT,
  TILT_MAPS,
} from './probes.js';

const { ceil, floor, max, min, sin, sqrt, PI } = Math;

/** The samples along each side from which an outline is computed. */
const [SIDE, TILT_SIDE] = [32, 16];
const FREQUENCIES = 7;
export const OUTLINE_BYTES = FREQUENCIES ** 2 - 1;
/** The dot product of an outline with itself. */
export const PERFECT_MATCH = 127 ** 2;

/** The frequencies across and down of each value, the lowest first: a crop changes those least. */
const WAVES = Array.from({ length: FREQUENCIES ** 2 }, (_, index) => [
  index % FREQUENCIES,
  floor(index / FREQUENCIES),
])
  .sort(([a, b], [c, d]) => a * a + b * b - c * c - d * d)
  .slice(1);
/** The amplitudes of photos fall with frequency. Undoing that lets every value tell images apart. */
const WEIGHTS = Float32Array.from(WAVES, ([across, down]) => sqrt(across ** 2 + down ** 2));

/** For each orientation and value, where the value comes from and its sign. */
const MOVES = Array.from({ length: ORIENTATIONS }, (_, orientation) =>
  WAVES.map(([across, down], index) => ({
    from: orientation & SWAP_AXES ? WAVES.findIndex(([a, b]) => a === down && b === across) : index,
    sign: (-1) ** ((orientation & MIRROR_ACROSS ? across : 0) + (orientation & MIRROR_DOWN ? down : 0)),
  })),
).flat();

/** The integral over one of `side` samples of a cosine that is laid on an interval. */
function integrateCosine([start, end]: Interval, frequency: number, sample: number, side: number): number {
  const [from, to] = [sample, sample + 1].map((edge) =>
    max(0, min(1, (edge / side - start) / (end - start))),
  );
  if (frequency === 0) return to - from;
  return (Math.SQRT2 * (sin(PI * frequency * to) - sin(PI * frequency * from))) / (PI * frequency);
}

/** The transform of every crop at once is (cosines × image) × cosinesᵀ, with a row for each interval and frequency. */
class CropTransform {
  readonly #kernel = new Kernel<Exports>(wasm);
  readonly #rowCount: number;
  readonly #columnCount: number;
  /** The runs of consecutive horizontal intervals that `crops` pairs with each vertical one. */
  readonly #runs: { down: number; first: number; count: number }[] = [];
  readonly #addresses: Record<
    'cosines' | 'transposed' | 'image' | 'half' | 'result' | 'offsets' | 'weights' | 'outlines',
    number
  >;

  constructor(
    private readonly side: number,
    private readonly crops: typeof CROPS,
  ) {
    const kernel = this.#kernel;
    const rows = (this.#rowCount = FREQUENCIES * (1 + max(...crops.map(({ down }) => down))));
    const columns = (this.#columnCount = 16 * ceil(rows / 16) + (crops.length > 1 ? 16 : 0));
    for (const { across, down } of crops.toSorted((a, b) => a.down - b.down || a.across - b.across)) {
      const run = this.#runs.at(-1);
      if (run?.down === down && run.first + run.count === across) run.count++;
      else this.#runs.push({ down, first: across, count: 1 });
    }
    const getCosine = (row: number, sample: number): number =>
      row < rows
        ? integrateCosine(CROP_INTERVALS[floor(row / FREQUENCIES)], row % FREQUENCIES, sample, side)
        : 0;
    const putMatrix = (
      height: number,
      width: number,
      getValue: (row: number, column: number) => number,
    ): number =>
      kernel.put(
        new Float32Array(height * width).map((_, index) => getValue(floor(index / width), index % width)),
      );
    this.#addresses = {
      cosines: putMatrix(rows, side, getCosine),
      transposed: putMatrix(side, columns, (sample, row) => getCosine(row, sample)),
      image: kernel.allocate(4 * side * side),
      half: kernel.allocate(4 * rows * side),
      result: kernel.allocate(4 * rows * columns),
      offsets: kernel.put(Uint32Array.from(WAVES, ([across, down]) => 4 * (down * columns + across))),
      weights: kernel.put(WEIGHTS),
      outlines: kernel.allocate(crops.length * OUTLINE_BYTES),
    };
  }

  /** The outline of each crop, end to end. The next call overwrites it. */
  computeOutlines(samples: Float32Array): Int8Array {
    const [kernel, rows, columns, { side, crops }] = [this.#kernel, this.#rowCount, this.#columnCount, this];
    const { cosines, transposed, image, half, result, offsets, weights, outlines } = this.#addresses;
    kernel.view(Float32Array, image, side * side).set(samples);
    kernel.exports.multiply(cosines, image, half, rows, side, side, side);
    for (const { down, first, count } of this.#runs) {
      const [row, column] = [FREQUENCIES * down, FREQUENCIES * first];
      const output = result + 4 * (row * columns + column);
      kernel.exports.multiply(
        half + 4 * row * side,
        transposed + 4 * column,
        output,
        FREQUENCIES,
        side,
        FREQUENCIES * count,
        columns,
      );
    }
    crops.forEach(({ across, down }, crop) => {
      const corner = result + 4 * FREQUENCIES * (down * columns + across);
      kernel.exports.pack(corner, offsets, weights, outlines + crop * OUTLINE_BYTES);
    });
    return kernel.view(Int8Array, outlines, crops.length * OUTLINE_BYTES);
  }
}

const transforms = new Map<number, CropTransform>();
let planeKernel: PlaneKernel | undefined;

/** Computes outlines of one fingerprint. Each result is overwritten by the next. */
class OutlineExtractor {
  readonly #full: Plane;
  readonly #half: Plane;
  readonly #contentBounds: Bounds;

  constructor(
    private readonly kernel: PlaneKernel,
    fingerprint: Uint8Array,
  ) {
    this.#full = kernel.loadPlane(fingerprint, FINGERPRINT_SIZE);
    this.#half = kernel.halve(this.#full);
    this.#contentBounds = findContentBounds(fingerprint);
  }

  #transformPlane(plane: Plane, cropCount = 1): Int8Array {
    const key = cropCount * SIDE + plane.width;
    if (!transforms.has(key)) transforms.set(key, new CropTransform(plane.width, CROPS.slice(0, cropCount)));
    return transforms.get(key)!.computeOutlines(this.kernel.viewSamples(plane));
  }

  #transformPart(source: Plane, map: AffineMap, side: number): Int8Array {
    const { kernel } = this;
    return kernel.scoped(() =>
      this.#transformPlane(kernel.warp(source, map, kernel.createPlane({ width: side, height: side }))),
    );
  }

  extractCrops(count: number): Int8Array {
    return this.#transformPlane(this.#half, count);
  }

  /** Empty if the image has no padding. */
  extractContent(): Int8Array {
    const bounds = this.#contentBounds;
    return bounds === UNIT_BOUNDS
      ? new Int8Array()
      : this.#transformPart(this.#full, createBoundsMap(bounds), SIDE);
  }

  /** Empty unless the image has padding on both axes. */
  extractInterior(index: number): Int8Array {
    const bounds = this.#contentBounds;
    if (bounds.some(([start, end]) => end - start === 1)) return new Int8Array();
    return this.#transformPart(
      this.#full,
      composeHomographies(INTERIOR_MAPS[index], createBoundsMap(bounds)),
      SIDE,
    );
  }

  extractTilt(index: number): Int8Array {
    return this.#transformPart(this.#half, TILT_MAPS[index], TILT_SIDE);
  }
}

function withExtractor(fingerprint: Uint8Array, work: (extractor: OutlineExtractor) => void): void {
  const kernel = (planeKernel ??= new PlaneKernel());
  kernel.scoped(() => work(new OutlineExtractor(kernel, fingerprint)));
}

/** The outline of each probe, end to end, or with `isSlightOnly` of the slight crops. A missing probe's is zero. */
export function computeProbeOutlines(fingerprint: Uint8Array, isSlightOnly = false): Int8Array {
  const outlines = new Int8Array((isSlightOnly ? SLIGHT_CROP_COUNT : PROBE_COUNT) * OUTLINE_BYTES);
  withExtractor(fingerprint, (extractor) => {
    outlines.set(extractor.extractCrops(isSlightOnly ? SLIGHT_CROP_COUNT : CROPS.length));
    if (isSlightOnly) return;
    outlines.set(extractor.extractContent(), CONTENT_PROBE * OUTLINE_BYTES);
    for (let tilt = 0; tilt < TILT_MAPS.length; tilt++)
      outlines.set(extractor.extractTilt(tilt), (FIRST_TILT_PROBE + tilt) * OUTLINE_BYTES);
    for (let tilt = 0; tilt < INTERIOR_MAPS.length; tilt++)
      outlines.set(extractor.extractInterior(tilt), (FIRST_INTERIOR_PROBE + tilt) * OUTLINE_BYTES);
  });
  return outlines;
}

/** The outlines of an image's anchors: row r is anchor ⌊r / `ORIENTATIONS`⌋ in orientation r mod `ORIENTATIONS`. */
export const ANCHOR_ROW_COUNT = ANCHOR_COUNT * ORIENTATIONS;

/** `ANCHOR_ROW_COUNT` outlines, end to end. A missing anchor's are zero. */
export function computeAnchorOutlines(fingerprint: Uint8Array): Int8Array {
  const outlines = new Int8Array(ANCHOR_ROW_COUNT * OUTLINE_BYTES);
  const setAnchor = (anchor: number, upright: Int8Array): void => {
    if (upright.length === 0) return;
    MOVES.forEach(
      ({ from, sign }, index) => (outlines[anchor * MOVES.length + index] = sign * upright[from]),
    );
  };
  withExtractor(fingerprint, (extractor) => {
    setAnchor(ANCHORS.whole, extractor.extractCrops(1));
    setAnchor(ANCHORS.content, extractor.extractContent());
    setAnchor(ANCHORS.centre, extractor.extractTilt(0));
    setAnchor(ANCHORS.interior, extractor.extractInterior(0));
  });
  return outlines;
}
