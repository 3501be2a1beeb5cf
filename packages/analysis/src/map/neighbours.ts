/**
 * The nearest neighbours of many vectors at once, by an inverted file: the references are divided into cells around
 * sample vectors, and each query scans the cells that are nearest to it. It is exact for up to 4,096 references.
 */
import { splitIntoBatches } from '@kolmo/core';
import { getRow, type Matrix } from '@kolmo/core/math';
import { Workspace, type FixedPointMatrix } from '@kolmo/search/algebra';

const MEAN_CELL_SIZE = 256;
/** Only this many references of a cell are scanned, so that equal vectors cost no quadratic time. */
const MAX_CELL_SIZE = 4096;
const PROBE_COUNT = 16;
const BATCH_SIZE = 256;

/** For each query, `count` references from the nearest on. A slot that is not filled has the cosine -Infinity. */
export interface NeighbourLists {
  readonly count: number;
  readonly rows: Int32Array;
  readonly cosines: Float32Array;
}

function createLists(queryCount: number, count: number): NeighbourLists {
  const size = queryCount * count;
  return { count, rows: new Int32Array(size), cosines: new Float32Array(size).fill(-Infinity) };
}

function listRows(count: number): number[] {
  return Array.from({ length: count }, (_, row) => row);
}

function loadRows(workspace: Workspace, matrix: Matrix, rows: readonly number[]): FixedPointMatrix {
  return workspace.loadRows(rows.length, matrix.columns, (index, values) =>
    values.set(getRow(matrix, rows[index])),
  );
}

/** Inserts the candidates into the list of `query`, except for `excludedRow`. Of equally near ones, the earlier stays. */
function insertCandidates(
  { count, rows, cosines }: NeighbourLists,
  query: number,
  candidateRows: readonly number[],
  candidateCosines: Float32Array,
  excludedRow: number,
): void {
  const [first, last] = [query * count, (query + 1) * count - 1];
  let threshold = cosines[last];
  for (let index = 0; index < candidateCosines.length; index++) {
    const cosine = candidateCosines[index];
    if (cosine <= threshold || candidateRows[index] === excludedRow) continue;
    let slot = last;
    for (; slot > first && cosines[slot - 1] < cosine; slot--) {
      cosines[slot] = cosines[slot - 1];
      rows[slot] = rows[slot - 1];
    }
    cosines[slot] = cosine;
    rows[slot] = candidateRows[index];
    threshold = cosines[last];
  }
}

/** The `count` nearest of `references` for each of `queries`. If both are one matrix, no row is its own neighbour. */
export function findNeighbours(references: Matrix, queries: Matrix, count: number): NeighbourLists {
  const workspace = new Workspace();
  const scanRows = (
    lists: NeighbourLists,
    matrix: Matrix,
    queryRows: readonly number[],
    candidateRows: readonly number[],
    excludesSelf = false,
  ): NeighbourLists =>
    workspace.scoped(() => {
      const candidates = loadRows(workspace, references, candidateRows);
      for (const batch of splitIntoBatches(queryRows, BATCH_SIZE)) {
        const products = workspace.scoped(() =>
          workspace.dots(loadRows(workspace, matrix, batch), candidates),
        );
        batch.forEach((query, index) =>
          insertCandidates(lists, query, candidateRows, getRow(products, index), excludesSelf ? query : -1),
        );
      }
      return lists;
    });
  const lists = createLists(queries.rows, count);
  const isSelfJoin = queries === references;
  const centreRows = listRows(Math.ceil(references.rows / MEAN_CELL_SIZE));
  if (centreRows.length <= PROBE_COUNT || queries.rows <= centreRows.length) {
    for (const candidateRows of splitIntoBatches(listRows(references.rows), MEAN_CELL_SIZE))
      scanRows(lists, queries, listRows(queries.rows), candidateRows, isSelfJoin);
    return lists;
  }

  const findCells = (matrix: Matrix, cellCount: number): NeighbourLists =>
    scanRows(createLists(matrix.rows, cellCount), matrix, listRows(matrix.rows), centreRows);
  const probes = findCells(queries, PROBE_COUNT);
  const homes = isSelfJoin ? probes : findCells(references, 1);
  const cells = centreRows.map(() => ({ memberRows: [] as number[], queryRows: [] as number[] }));
  for (let row = 0; row < references.rows; row++) cells[homes.rows[row * homes.count]].memberRows.push(row);
  probes.rows.forEach((cell, slot) => cells[cell].queryRows.push(Math.floor(slot / PROBE_COUNT)));
  for (const { memberRows, queryRows } of cells)
    if (memberRows.length > 0 && queryRows.length > 0)
      scanRows(lists, queries, queryRows, memberRows.slice(0, MAX_CELL_SIZE), isSelfJoin);
  return lists;
}
