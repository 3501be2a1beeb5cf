/**
 * Rotating an image by a right angle or mirroring it permutes the channels of the appearance and shape moments. The sum
 * over each orbit of matrix entries is therefore the same in all eight orientations.
 */
import { APPEARANCE, SHAPE, type Span } from './streams.js';

/** A sparse linear map of a signature: `output[targets[i]] += factors[i] * signature[sources[i]]`. */
export interface SparseMap {
  readonly outputLength: number;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
  readonly factors: Float32Array;
}

/** What a channel becomes under a reflection. A sign of 0 says that its image is not among the channels. */
type ChannelMap = (channel: number) => [channel: number, sign: number];

function sumOrbits({ offset }: Span, channelCount: number, reflections: readonly ChannelMap[]): SparseMap {
  const getCell = (i: number, j: number): number =>
    i > j ? getCell(j, i) : offset + i * channelCount - (i * (i + 1)) / 2 + j;
  const [sources, targets, factors]: number[][] = [[], [], []];
  const visitedCells = new Set<number>();
  let outputLength = 0;
  for (let first = 0; first < channelCount; first++) {
    for (let second = first; second < channelCount; second++) {
      if (visitedCells.has(getCell(first, second))) continue;
      const orbit = new Map([[getCell(first, second), { i: first, j: second, sign: 1 }]]);
      let cancels = false;
      for (const { i, j, sign } of orbit.values()) {
        for (const reflect of reflections) {
          const [[nextI, signI], [nextJ, signJ]] = [reflect(i), reflect(j)];
          const next = { i: nextI, j: nextJ, sign: sign * signI * signJ };
          const cell = getCell(nextI, nextJ);
          if (!orbit.has(cell)) orbit.set(cell, next);
          else if (orbit.get(cell)!.sign !== next.sign) cancels = true;
        }
      }
      for (const [cell, { sign }] of orbit) {
        visitedCells.add(cell);
        if (cancels) continue;
        sources.push(cell);
        targets.push(outputLength);
        factors.push(sign / Math.sqrt(orbit.size));
      }
      if (!cancels) outputLength++;
    }
  }
  return {
    outputLength,
    sources: Int32Array.from(sources),
    targets: Int32Array.from(targets),
    factors: Float32Array.from(factors),
  };
}

/** The runs of gradient directions, in steps of 45°, among the channels of assembly/signature/appearance.ts. */
const APPEARANCE_DIRECTIONS = [
  { first: 0, count: 8 },
  { first: 12, count: 8 },
  { first: 22, count: 4 },
];
const APPEARANCE_HEIGHT = 41;

/** The reflection that maps direction k to `axisSum` − k. */
function reflectAppearance(axisSum: number): ChannelMap {
  return (channel) => {
    const run = APPEARANCE_DIRECTIONS.find(({ first, count }) => channel >= first && channel < first + count);
    if (!run) return [channel, channel === APPEARANCE_HEIGHT ? 0 : 1];
    return [run.first + ((axisSum + 8 - (channel - run.first)) % run.count), 1];
  };
}

export function mapInvariantAppearance(): SparseMap {
  return sumOrbits(APPEARANCE, 44, [reflectAppearance(4), reflectAppearance(2)]);
}

/** The channels of assembly/signature/shape.ts are 3 × 3 cells of four directions, then x, y, x², y² and 1. */
const SHAPE_X = 36;

function splitShapeChannel(channel: number): [row: number, column: number, direction: number] {
  return [Math.floor(channel / 12), Math.floor(channel / 4) % 3, channel % 4];
}

const mirrorShape: ChannelMap = (channel) => {
  if (channel >= SHAPE_X) return [channel, channel === SHAPE_X ? -1 : 1];
  const [row, column, direction] = splitShapeChannel(channel);
  return [12 * row + 4 * (2 - column) + ((4 - direction) % 4), 1];
};

const transposeShape: ChannelMap = (channel) => {
  if (channel >= SHAPE_X) return [channel < SHAPE_X + 4 ? channel ^ 1 : channel, 1];
  const [row, column, direction] = splitShapeChannel(channel);
  return [12 * column + 4 * row + ((6 - direction) % 4), 1];
};

export function mapInvariantShape(): SparseMap {
  return sumOrbits(SHAPE, 41, [mirrorShape, transposeShape]);
}
