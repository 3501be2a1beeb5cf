/** The worker tasks of `PgvectorIndex`. They order the shards' candidates exactly as `MemoryIndex` orders its rows. */
import type { ScoredList } from '@kolmo/core/math';
import { sortByHash } from '../memory/hash-order.js';
import { buildFirstScan, findNearest, type RowRequest } from '../memory/nearest.js';
import { addRow, createRowSet, listRows, type RowSet } from '../memory/row-set.js';
import type { ScanRequest } from '../memory/scan.js';
import { selectTopK } from '../memory/top-k.js';
import { KEY_WORDS, selectIds, type ImageKeys } from '../model/keys.js';
import { SKETCH_BYTES } from '../model/sketch.js';
import type { Hits, NearestRequest } from '../model/vector-index.js';
import type { Records } from './records.js';

function findBestRows({ store, weights, candidateRows, count }: ScanRequest): ScoredList {
  const items = listRows(candidateRows);
  const values = Float64Array.from(items, (row) => {
    const start = row * SKETCH_BYTES + weights.offset;
    let score = 0;
    for (let index = 0; index < weights.values.length; index++)
      score += weights.values[index] * store.sketches[start + index];
    return -score;
  });
  return selectTopK({ items, values }, store.keys, count);
}

function toRowSet(rowCount: number, rows: Iterable<number>): RowSet {
  const rowSet = createRowSet(rowCount);
  for (const row of rows) addRow(rowSet, row);
  return rowSet;
}

export interface CandidatesTask
  extends Records, Pick<NearestRequest, 'examples' | 'exampleWeights' | 'field' | 'limit' | 'shortlist'> {
  /** They stay in a shortlist, and are no hits. */
  readonly seenIds: Uint32Array;
}

/** With a `shortlist`, the hits end where it does. */
export async function rankCandidates({
  keys,
  sketches,
  seenIds,
  ...query
}: CandidatesTask): Promise<{ hits: Hits; shortlistIds: Uint32Array }> {
  const rows = keys.length / KEY_WORDS;
  const allRows = toRowSet(rows, Array(rows).keys());
  const request: RowRequest = {
    ...query,
    store: { cacheKey: '', keys, sketches, rows },
    candidateRows: allRows,
    unseenRows: allRows,
    usePrefilter: false,
  };
  if (!query.shortlist)
    return { hits: await findNearest({ findBestRows }, request), shortlistIds: new Uint32Array() };
  const shortlistRows = findBestRows(buildFirstScan(request)).items;
  const seen = new Set(seenIds);
  const unseenRows = toRowSet(
    rows,
    shortlistRows.filter((row) => !seen.has(keys[row * KEY_WORDS])),
  );
  const hits = await findNearest({ findBestRows }, { ...request, shortlistRows, unseenRows });
  return { hits, shortlistIds: selectIds(keys, shortlistRows) };
}

/** The rows of `keys` in hash order. */
export function sortRows(keys: ImageKeys): Uint32Array {
  return sortByHash(keys, Uint32Array.from(Array(keys.length / KEY_WORDS).keys()));
}
