/** Classifies the margins that one copy has beyond another: more of the scene, or padding such as a frame. */
import type { Interval } from '../copy/geometry.js';
import type { Lines } from './spectrum.js';

const { abs, ceil, floor, max, min, round } = Math;

/** Luma levels: samples this close to a line's median are uniform, and a step this large is an edge. */
const [UNIFORM_TOLERANCE, MIN_EDGE_STEP] = [3, 12];
/** Fractions of a side: the error of the alignment, and the narrowest frame that counts despite it. */
const [ALIGNMENT_ERROR, MIN_FRAME_WIDTH] = [0.012, 0.004];
/** A margin that is wider than this and has marks, or wider than a frame and no plain area, holds content of its own. */
const [MAX_CAPTION_WIDTH, MAX_TEXTURED_FRAME_WIDTH] = [0.35, 0.2];
/** From this many lines of text, an image is a document, in which one more line is no caption. */
const MIN_DOCUMENT_LINE_COUNT = 4;

/** One value from 0 to 1 for each line of a reduced image. */
export interface LineStatistics {
  /** The fraction of the line's samples that equal its median. */
  readonly uniformity: Float32Array;
  /** The fraction of the line's samples at which the two adjacent lines differ. */
  readonly edges: Float32Array;
}

export function computeLineStatistics({ samples, length, count, stride, lineStride }: Lines): LineStatistics {
  const [uniformity, edges] = [new Float32Array(count), new Float32Array(count)];
  const values = new Uint8Array(length);
  for (let line = 0; line < count; line++) {
    const [previous, next] = [max(0, line - 1) * lineStride, min(count - 1, line + 1) * lineStride];
    let [edgeCount, uniformCount] = [0, 0];
    for (let x = 0; x < length; x++) {
      values[x] = samples[line * lineStride + x * stride];
      if (abs(samples[next + x * stride] - samples[previous + x * stride]) >= MIN_EDGE_STEP) edgeCount++;
    }
    const median = values.sort()[length >> 1];
    for (let x = 0; x < length; x++) if (abs(values[x] - median) <= UNIFORM_TOLERANCE) uniformCount++;
    uniformity[line] = uniformCount / length;
    edges[line] = edgeCount / length;
  }
  return { uniformity, edges };
}

interface Margin {
  /** As a fraction of the side. */
  readonly width: number;
  /** Whether a straight edge runs exactly where the other copy ends, or all the way across a plain margin. */
  readonly hasSeam: boolean;
  readonly uniformity: number;
  /** Whether it has marks, such as text, that blank lines separate from the rest of the image. */
  readonly hasCaption: boolean;
}

function computeMean(values: Float32Array): number {
  return values.reduce((sum, value) => sum + value, 0) / max(1, values.length);
}

/** Describes the margin of this `width` at the start of the lines. */
function describeMargin({ uniformity, edges }: LineStatistics, width: number): Margin {
  const boundary = width * edges.length;
  const tolerance = max(1.5, ALIGNMENT_ERROR * edges.length);
  const [first, end] = [max(1, floor(boundary - tolerance)), ceil(boundary + tolerance)];
  const [outside, inside] = [
    uniformity.subarray(max(0, first - 3), first),
    uniformity.subarray(end, end + 3),
  ];
  const uniformityDrop = max(...outside) - max(...inside);
  const edgeExcess =
    max(...edges.subarray(first, end)) -
    max(
      computeMean(edges.subarray(max(0, first - 4), first - 1)),
      0.5 * computeMean(edges.subarray(end + 1, end + 5)),
    );
  const meanUniformity = computeMean(uniformity.subarray(0, max(1, round(boundary) - 1)));
  const endsFlatArea = max(...outside) > 0.6 && uniformityDrop > 0.3 && edgeExcess > 0.1;
  const hasTitleBar = meanUniformity > 0.6 && max(...edges.subarray(ceil(2 * tolerance), first)) > 0.9;
  const hasMarks = min(...uniformity.subarray(0, first)) < 0.9;
  const hasContent =
    (hasMarks && width > MAX_CAPTION_WIDTH) || (meanUniformity < 0.3 && width > MAX_TEXTURED_FRAME_WIDTH);
  return {
    width,
    hasSeam: !hasContent && (endsFlatArea || edgeExcess > 0.45 || hasTitleBar),
    uniformity: meanUniformity,
    hasCaption: !hasContent && hasMarks && max(...outside) > 0.98,
  };
}

/** The runs of marked lines within the interval that follow a blank line. */
function countTextLines({ uniformity }: LineStatistics, [start, end]: Interval): number {
  let [count, isBlank] = [0, false];
  for (const value of uniformity.subarray(start * uniformity.length, end * uniformity.length)) {
    if (isBlank && value < 0.9) count++;
    isBlank = value > 0.95 || (isBlank && value >= 0.9);
  }
  return count;
}

export interface Framing {
  /** The sum of the widths of the margins that show more of the scene, each as a fraction of its side. */
  readonly extraScene: number;
  readonly isPadded: boolean;
}

/** `sharedSpans` has, for each of the `axes`, the part of the image that the other copy shows too. */
export function classifyMargins(axes: readonly LineStatistics[], sharedSpans: readonly Interval[]): Framing {
  const allMargins = axes.flatMap(({ uniformity, edges }, axis) => [
    describeMargin({ uniformity, edges }, sharedSpans[axis][0]),
    describeMargin(
      { uniformity: uniformity.toReversed(), edges: edges.toReversed() },
      1 - sharedSpans[axis][1],
    ),
  ]);
  const isSurrounded = allMargins.every(({ width }) => width >= MIN_FRAME_WIDTH);
  const margins = allMargins.filter(({ width }) => isSurrounded || width >= ALIGNMENT_ERROR);
  if (margins.length === 0) return { extraScene: 0, isPadded: false };
  const sumWidths = (selected: Margin[]): number => selected.reduce((sum, { width }) => sum + width, 0);
  const seamless = margins.filter(({ hasSeam }) => !hasSeam);
  // Padding leaves no seam where the image has the same colour, as with a white frame beside a white sky.
  const sceneWidth = sumWidths(seamless.filter(({ uniformity }) => uniformity < 0.7));
  const paddingWidth = sumWidths(margins) - sumWidths(seamless);
  const isCentred = [0, 2].every(
    (side) => abs(allMargins[side].width - allMargins[side + 1].width) < ALIGNMENT_ERROR,
  );
  const isBlank = margins.every(({ uniformity }) => uniformity > 0.97);
  const isCaptioned = margins.every(({ hasCaption }) => hasCaption) && sceneWidth === 0;
  const isDocument = axes.some(
    (lines, axis) => countTextLines(lines, sharedSpans[axis]) >= MIN_DOCUMENT_LINE_COUNT,
  );
  if (isDocument && !isBlank) return { extraScene: sumWidths(margins), isPadded: false };
  const isPadded = paddingWidth > sceneWidth || (isCentred && isBlank) || isCaptioned;
  return { extraScene: isPadded ? 0 : sumWidths(seamless), isPadded };
}
