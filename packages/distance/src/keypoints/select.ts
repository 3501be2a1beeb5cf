/**
 * Chooses the extrema to describe. By response alone, the text of a screenshot would take them all, so an extremum
 * loses priority with its rank among its neighbours.
 */
import type { Extremum } from './pyramid.js';

/** The side of a neighbourhood, in pixels of the octave. */
const CELL_SIDE = 32;
/** Priority is log(response) − `rankPenalty` × log(rank) + SCALE_BONUS × log(pixel size). */
const SCALE_BONUS = 1.5;

const INDEX_RANGE = 2 ** 18;

/** The indices of `logValues`, which are below 63, from the greatest value down. */
function sortDescending(logValues: readonly number[]): Uint32Array {
  const keys = new Uint32Array(logValues.length);
  for (let index = 0; index < keys.length; index++)
    keys[index] = Math.round(128 * (63.9 - Math.max(-63, logValues[index]))) * INDEX_RANGE + index;
  keys.sort();
  for (let index = 0; index < keys.length; index++) keys[index] &= INDEX_RANGE - 1;
  return keys;
}

function computePriorities(extrema: readonly Extremum[], rankPenalty: number): number[] {
  if (extrema.length === 0) return [];
  const { width, height, pixelSize } = extrema[0].octave;
  const [columns, rows] = [width, height].map((side) => Math.max(1, Math.round(side / CELL_SIDE)));
  const ranks = new Uint16Array(columns * rows);
  const priorities = extrema.map(({ response }) => Math.log(response));
  const bonus = SCALE_BONUS * Math.log(pixelSize);
  for (const index of sortDescending(priorities)) {
    const { x, y } = extrema[index];
    const cell = Math.floor((y * rows) / height) * columns + Math.floor((x * columns) / width);
    priorities[index] += bonus - rankPenalty * Math.log(++ranks[cell]);
  }
  return priorities;
}

/** The first `maxCount` of the octaves' extrema, by priority. */
export function selectExtrema(
  octaves: readonly Extremum[][],
  maxCount: number,
  rankPenalty: number,
): Extremum[] {
  const extrema = ([] as Extremum[]).concat(...octaves);
  const order = sortDescending(
    ([] as number[]).concat(...octaves.map((list) => computePriorities(list, rankPenalty))),
  );
  return Array.from(order.subarray(0, maxCount), (index) => extrema[index]);
}
