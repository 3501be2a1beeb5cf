/** Finds which of many variants of one reference may be copies of each other, by the cosine of their residuals. */
import { OUTLINE_BYTES, OutlineTable, PERFECT_MATCH } from '@kolmo/distance';

/** Unrelated residuals reach this about once in 100,000 pairs. */
const MIN_DOT = 0.6 * PERFECT_MATCH;
const MAX_NEIGHBOUR_COUNT = 16;
/** Each variant is paired with this many neighbours, and with further ones only where that joins two components. */
const NEAREST_COUNT = 2;
const ROWS_PER_RUN = 256;

interface Neighbour {
  readonly pair: readonly [number, number];
  readonly dot: number;
}

/** Subtracts the mean, which is mostly the reference's own content, and scales each residual like an outline. */
function normaliseResiduals(residuals: readonly (readonly number[])[]): Int8Array {
  const means = residuals[0].map(
    (_, index) => residuals.reduce((sum, residual) => sum + residual[index], 0) / residuals.length,
  );
  const rows = new Int8Array(residuals.length * OUTLINE_BYTES);
  residuals.forEach((residual, row) => {
    const centred = residual.map((value, index) => value - means[index]);
    const scale = Math.sqrt(PERFECT_MATCH) / (Math.hypot(...centred) + 1e-6);
    rows.set(
      centred.map((value) => Math.round(scale * value)),
      row * OUTLINE_BYTES,
    );
  });
  return rows;
}

/** For each row, the nearest others, the nearest first. A pair of rows takes nanoseconds, so all are scanned. */
function findNearestRows(rows: Int8Array): Neighbour[][] {
  const rowCount = rows.length / OUTLINE_BYTES;
  const table = new OutlineTable(rowCount);
  table.setRows(rows);
  return Array.from({ length: rowCount }, (_, row) => {
    table.setProbes(rows.subarray(row * OUTLINE_BYTES, (row + 1) * OUTLINE_BYTES));
    let nearest: Neighbour[] = [];
    const recordMatch = (other: number, dot: number): unknown =>
      other !== row && nearest.push({ pair: [row, other], dot });
    for (let first = 0; first < rowCount; first += ROWS_PER_RUN) {
      const minDot = (nearest[MAX_NEIGHBOUR_COUNT - 1]?.dot ?? MIN_DOT) + 1;
      table.matchRows(0, first, Math.min(rowCount, first + ROWS_PER_RUN), minDot, recordMatch);
      nearest = nearest.sort((a, b) => b.dot - a.dot).slice(0, MAX_NEIGHBOUR_COUNT);
    }
    return nearest;
  });
}

/** Pairs of indices into `residuals`, at most `NEAREST_COUNT` + 1 times as many as there are residuals. */
export function findResidualNeighbours(
  residuals: readonly (readonly number[])[],
): (readonly [number, number])[] {
  const neighbours = findNearestRows(normaliseResiduals(residuals));
  const parents = residuals.map((_, row) => row);
  const findRoot = (row: number): number => {
    while (parents[row] !== row) row = parents[row] = parents[parents[row]];
    return row;
  };
  const pairs = new Map<number, readonly [number, number]>();
  const addPair = (a: number, b: number): void => {
    pairs.set(Math.min(a, b) * residuals.length + Math.max(a, b), [a, b]);
    parents[findRoot(a)] = findRoot(b);
  };
  for (const { pair } of neighbours.flatMap((nearest) => nearest.slice(0, NEAREST_COUNT))) addPair(...pair);
  for (const { pair } of neighbours.flat().sort((a, b) => b.dot - a.dot))
    if (findRoot(pair[0]) !== findRoot(pair[1])) addPair(...pair);
  return [...pairs.values()];
}
