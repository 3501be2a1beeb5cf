/**
 * The parts of an image that get an outline. An index holds an image's few _anchors_ in every orientation. A lookup
 * tries its many _probes_, one of which is near an anchor of any copy that is a crop or a tilt of the image.
 */
import { type AffineMap, createBoundsMap, type Interval, ORIENTATIONS } from './geometry.js';

/**
 * `content` is the image without its padding. `centre` leaves out the corners, which a tilt cuts or fills. `interior`
 * is the centre of the content: pages with one layout differ only there.
 */
export const ANCHORS = { whole: 0, content: 1, centre: 2, interior: 3 } as const;
export const ANCHOR_COUNT = 4;
export const FIRST_CENTRE_ROW = ANCHORS.centre * ORIENTATIONS;
export const FIRST_INTERIOR_ROW = ANCHORS.interior * ORIENTATIONS;

/** Crops cut multiples of 1 / `CUT_STEPS` from each edge. */
const CUT_STEPS = 15;
const MAX_CUT = { slight: 3, any: 8 };
const MIN_CROP_AREA = 0.46;

const CUTS = Array.from({ length: MAX_CUT.any + 1 }, (_, total) =>
  Array.from({ length: total + 1 }, (_, start) => ({ start, total })),
).flat();
/** The longest first. */
export const CROP_INTERVALS = CUTS.map(({ start, total }): Interval => {
  // The largest cut leaves exactly a half.
  const step = total === MAX_CUT.any ? 0.5 / total : 1 / CUT_STEPS;
  return [start * step, 1 - (total - start) * step];
});

const ALL_CROPS = CUTS.flatMap(({ total: y }, down) =>
  CUTS.map(({ total: x }, across) => ({
    across,
    down,
    isSlight: Math.max(x, y) <= MAX_CUT.slight,
    // The even points of a four-dimensional lattice leave no point further away than all of them do.
    // Crops of one axis, to another aspect ratio, are common enough to get the odd points too.
    isSampled:
      ((x + y) % 2 === 0 || x * y === 0) && (1 - x / CUT_STEPS) * (1 - y / CUT_STEPS) >= MIN_CROP_AREA,
  })),
);
const SLIGHT_CROPS = ALL_CROPS.filter(({ isSlight }) => isSlight);
export const SLIGHT_CROP_COUNT = SLIGHT_CROPS.length;
/** As indices of `CROP_INTERVALS`: the whole image, the other slight crops, then the rest. */
export const CROPS: readonly { readonly across: number; readonly down: number }[] = [
  ...SLIGHT_CROPS,
  ...ALL_CROPS.filter(({ isSlight, isSampled }) => !isSlight && isSampled),
];
export const CROP_MAPS = CROPS.map(({ across, down }) =>
  createBoundsMap([CROP_INTERVALS[across], CROP_INTERVALS[down]]),
);

const CENTRE_SIDE = 0.7;
/** A fingerprint is square, so a tilt shears it by the angle times its aspect ratio on one axis, and over it on the other. */
const SLIGHT_TILTS = [0, -0.07, 0.07].map((angle) => [angle, angle]);
const STRONG_TILTS = [-0.15, 0.15].flatMap((angle) =>
  [2 / 3, 1, 3 / 2].map((aspect) => [angle / aspect, angle * aspect]),
);
/** A tilt that cuts off the empty corners, or enlarges the canvas, also changes the scale. */
const TILT_SCALES = [1, 0.92, 0.84, 0.77];
/** A page does not lie in the same position on a scanner twice. */
const SHIFTS = [-0.035, 0, 0.035].flatMap((x, _, all) => all.map((y) => [x, y])).filter(([x, y]) => x || y);

function createTiltMap([shearX, shearY]: number[], scale: number, [x, y] = [0, 0]): AffineMap {
  const side = CENTRE_SIDE * scale;
  const across = [side, -side * shearX, 0.5 + x - (side * (1 - shearX)) / 2];
  const down = [side * shearY, side, 0.5 + y - (side * (1 + shearY)) / 2];
  return [...across, ...down, 0, 0, 1];
}

/** The first is the anchor `centre`. */
export const TILT_MAPS: readonly AffineMap[] = [
  ...TILT_SCALES.flatMap((scale) =>
    [...SLIGHT_TILTS, ...STRONG_TILTS].map((tilt) => createTiltMap(tilt, scale)),
  ),
  ...SHIFTS.flatMap(([x, y]) => SLIGHT_TILTS.map((tilt) => createTiltMap(tilt, 1, [x, y]))),
];

/** Relative to the content. The first is the anchor `interior`. A skewed page has larger bounds, and so a smaller scale. */
export const INTERIOR_MAPS: readonly AffineMap[] = [0, -0.025, 0.025, -0.05, 0.05, -0.08, 0.08].map((angle) =>
  createTiltMap([angle, angle], 1 - Math.abs(angle)),
);

/** The probes are `CROPS`, the content, `TILT_MAPS` and `INTERIOR_MAPS`. The last two meet the last two anchors. */
export const CONTENT_PROBE = CROPS.length;
export const FIRST_TILT_PROBE = CONTENT_PROBE + 1;
export const FIRST_INTERIOR_PROBE = FIRST_TILT_PROBE + TILT_MAPS.length;
export const PROBE_COUNT = FIRST_INTERIOR_PROBE + INTERIOR_MAPS.length;
