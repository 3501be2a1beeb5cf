/** Finds what a frame, a letterbox or a page's blank margin leaves of a fingerprint. */
import { LUMA_SIDE } from './fingerprint.js';
import { type Bounds, type Interval, UNIT_BOUNDS } from './geometry.js';

const { abs, max, min } = Math;

/** The largest range of luma in a line of padding. */
const MAX_PADDING_RANGE = 5;
/** Resampling spreads the edge of the padding over this many lines. */
const SEAM_LINE_COUNT = 3;
const MIN_SEAM_STEP = 12;
const MIN_CONTENT_SIDE = 16;

/** The number of lines of padding. Line k starts at `start` + k × `lineStride`, and has `length` samples. */
function countPaddingLines(
  luma: Uint8Array,
  start: number,
  lineStride: number,
  stride: number,
  length: number,
): number {
  const getSample = (line: number, index: number): number => luma[start + line * lineStride + index * stride];
  let count = 0;
  for (; count < LUMA_SIDE - MIN_CONTENT_SIDE; count++) {
    let [low, high] = [255, 0];
    for (let index = 0; index < length && high - low <= MAX_PADDING_RANGE; index++) {
      low = min(low, getSample(count, index));
      high = max(high, getSample(count, index));
    }
    if (high - low > MAX_PADDING_RANGE) break;
  }
  if (count === 0) return 0;
  const steps = Array.from({ length: SEAM_LINE_COUNT }, (_, offset) => {
    let sum = 0;
    for (let index = 0; index < length; index++)
      sum += abs(getSample(count + offset, index) - getSample(count + offset - 1, index));
    return sum / length;
  });
  // The content starts after the last line that the seam still changes much.
  const minStep = max(MIN_SEAM_STEP, 0.5 * max(...steps));
  return (
    count +
    max(
      0,
      steps.findLastIndex((step) => step >= minStep),
    )
  );
}

/** `UNIT_BOUNDS` itself if there is no padding, or too little content. */
export function findContentBounds(fingerprint: Uint8Array): Bounds {
  const intervals: [Interval, Interval] = [
    [0, LUMA_SIDE],
    [0, LUMA_SIDE],
  ];
  // A frame on one axis can hide a letterbox on the other, so the first axis is trimmed again.
  for (const axis of [0, 1, 0]) {
    const [lineStride, stride] = axis === 0 ? [1, LUMA_SIDE] : [LUMA_SIDE, 1];
    const [first, end] = intervals[1 - axis];
    const [before, after] = [0, LUMA_SIDE - 1].map((line) =>
      countPaddingLines(
        fingerprint,
        first * stride + line * lineStride,
        line ? -lineStride : lineStride,
        stride,
        end - first,
      ),
    );
    if (LUMA_SIDE - before - after < MIN_CONTENT_SIDE) return UNIT_BOUNDS;
    intervals[axis] = [before, LUMA_SIDE - after];
  }
  if (intervals.every(([start, end]) => end - start === LUMA_SIDE)) return UNIT_BOUNDS;
  const scale = ([start, end]: Interval): Interval => [start / LUMA_SIDE, end / LUMA_SIDE];
  return [scale(intervals[0]), scale(intervals[1])];
}
