/** Times searches at a stated recall. */
import { seededRandom } from '@kolmo/distance';
import { timing, type Timing } from '../common/harness.js';
import type { Pgvector, Search } from './pgvector.js';

export const TOP = 20;
export const RECALL = 0.99;
const EF_SEARCH = [40, 100, 150, 200, 300, 400, 600, 800, 1000];

/** Each row draws one of these, whatever it shows. A filter keeps the lots below some number. */
export const LOTS = 10_000;

export function drawLots(size: number): Uint16Array {
  const random = seededRandom(1);
  return new Uint16Array(size).map(() => random() * LOTS);
}

/** A slow search answers fewer of the queries, but no fewer than this. */
const BUDGET = { milliseconds: 3000, queries: 50 };

export interface Result extends Timing {
  readonly recall: number;
}

/** A search's time, and the share of each query's exact top that it finds. */
export async function measureSearch<Query>(
  search: Search<Query>,
  queries: readonly Query[],
  truth: readonly number[][],
): Promise<Result> {
  const warmUp = performance.now() + BUDGET.milliseconds / 10;
  for (let at = queries.length - 1; at >= 0 && performance.now() < warmUp; at--) await search(queries[at]);
  const times: number[] = [];
  let [found, expected, spent] = [0, 0, 0];
  for (const [at, query] of queries.entries()) {
    if (at >= BUDGET.queries && spent > BUDGET.milliseconds) break;
    const start = performance.now();
    const rows = await search(query);
    spent += times[at] = performance.now() - start;
    found += Array.from(rows).filter((row) => truth[at].includes(row)).length;
    expected += truth[at].length;
  }
  return { ...timing(times), recall: found / expected };
}

export function describeRecall(name: string, { recall }: Result): string {
  return `${name}, recall ${recall.toFixed(3)}`;
}

/** The graph at the least `ef_search` that reaches the recall, unless it is slower than `bound` before that. */
export async function tuneGraph(
  peer: Pgvector,
  run: (search: Search) => Promise<Result>,
  bound: number,
  lots?: number,
): Promise<Result & { name: string }> {
  for (let step = 0; ; step++) {
    const result = await run(await peer.graph(TOP, EF_SEARCH[step], lots));
    if (result.recall >= RECALL || result.milliseconds > bound || step === EF_SEARCH.length - 1) {
      const name = `pgvector HNSW${lots ? ' with iterative scan' : ''}, ef_search ${EF_SEARCH[step]}`;
      return { ...result, name: describeRecall(name, result) };
    }
  }
}
