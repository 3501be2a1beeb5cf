/** A `NearestRequest` on a worker thread: the scan, then the scorer of its shortlist. */
import { addScaled, countTies, normalise, sortByValue, type ScoredList } from '@kolmo/core/math';
import { selectIds } from '../model/keys.js';
import { buildScanWeights, FIELDS, readField, scoreToCosine, type ScanWeights } from '../model/sketch.js';
import {
  concatHits,
  type Hits,
  type NearestRequest,
  type Shortlist,
  type ShortlistScorer,
} from '../model/vector-index.js';
import { DistinctSketches } from './distinct-sketches.js';
import { hasRow, subtractRows, type RowSet } from './row-set.js';
import type { ScanRequest, StoreScanner } from './scan.js';
import type { StoreHandle } from './store.js';

export interface RowRequest extends Pick<
  NearestRequest,
  'examples' | 'exampleWeights' | 'field' | 'limit' | 'shortlist'
> {
  readonly store: StoreHandle;
  readonly candidateRows: RowSet;
  /** `candidateRows` without those that earlier pages returned. */
  readonly unseenRows: RowSet;
  readonly usePrefilter: boolean;
  /** The result of `buildFirstScan`, if several threads have computed it already. */
  readonly shortlistRows?: Uint32Array;
}

type ScoreFunction = (shortlist: Shortlist) => Float64Array;

const scorerModules = new Map<string, Promise<Record<string, ScoreFunction>>>();

async function importScorer({ moduleUrl, name }: ShortlistScorer): Promise<ScoreFunction> {
  return (await scorerModules.getOrInsertComputed(moduleUrl, () => import(moduleUrl)))[name];
}

/** The weighted sum of the examples (Rocchio's query shift). */
export function buildQueryVector({
  field,
  examples,
  exampleWeights,
}: Pick<NearestRequest, 'examples' | 'exampleWeights' | 'field'>): ScanWeights {
  const vector = new Float32Array(FIELDS[field].dimensions);
  examples.forEach((sketch, index) =>
    addScaled(vector, readField(FIELDS[field], sketch), exampleWeights[index]),
  );
  return buildScanWeights(FIELDS[field], field === 'embedding' ? normalise(vector) : vector);
}

/** The scan for the shortlist or, without one, for the hits. */
export function buildFirstScan(request: RowRequest): ScanRequest {
  const { store, shortlist, usePrefilter } = request;
  return {
    store,
    weights: buildQueryVector(request),
    candidateRows: shortlist ? request.candidateRows : request.unseenRows,
    count: shortlist?.size ?? request.limit,
    usePrefilter,
  };
}

/** `values` are the negated scores of a scan. */
export function toHits({ keys }: StoreHandle, { items, values }: ScoredList): Hits {
  const similarities = new Float64Array(values.length);
  for (let index = 0; index < values.length; index++) similarities[index] = scoreToCosine(-values[index]);
  return { ids: selectIds(keys, items), tieCount: countTies(values), similarities };
}

export async function findNearest(
  scanner: Pick<StoreScanner, 'findBestRows'>,
  request: RowRequest,
): Promise<Hits> {
  const { store, shortlist, unseenRows, limit } = request;
  const scan = buildFirstScan(request);
  if (!shortlist) return toHits(store, scanner.findBestRows(scan));
  const { shortlistRows = scanner.findBestRows(scan).items } = request;
  const { items, values } = scoreShortlist(request, shortlistRows, await importScorer(shortlist.scorer));
  const ranks: number[] = [];
  for (let rank = 0; rank < items.length && ranks.length < limit; rank++)
    if (hasRow(unseenRows, items[rank])) ranks.push(rank);
  const head: Hits = {
    ids: selectIds(store.keys, new Uint32Array(ranks.map((rank) => items[rank]))),
    tieCount: countTies(values),
    similarities: new Float64Array(ranks.map((rank) => -values[rank])),
  };
  if (head.ids.length === limit) return head;
  // Without the prefilter, so that the order after the shortlist is the same for a page and for a whole ranking.
  const tail = scanner.findBestRows({
    ...scan,
    candidateRows: subtractRows(unseenRows, shortlistRows),
    count: limit - head.ids.length,
    usePrefilter: false,
  });
  return concatHits(head, toHits(store, tail));
}

/** Equal sketches share one vector, since in a neighbour graph they would be each other's only neighbours. */
function scoreShortlist(request: RowRequest, rows: Uint32Array, score: ScoreFunction): ScoredList {
  const { store, examples, exampleWeights, shortlist } = request;
  const nodes = new DistinctSketches(examples, rows.length);
  const nodeIndices = nodes.addRows(store.sketches, rows);
  const scores = score({
    vectors: nodes.listEmbeddings(),
    exampleWeights,
    options: shortlist!.scorer.options,
  });
  const values = new Float64Array(rows.length);
  for (let index = 0; index < rows.length; index++) values[index] = -scores[nodeIndices[index]];
  return sortByValue({ items: rows, values });
}
