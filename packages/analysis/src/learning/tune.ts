import { KolmoError } from '@kolmo/core';
import { getKeyIds, KEY_WORDS } from '@kolmo/index';
import {
  QueryRanker,
  signatureMeasure,
  type SearchIndex,
  type Tuning,
  type WorkOptions,
} from '@kolmo/search';
import pMap from 'p-map';
import { checkLabelCount, invertClasses, type Classes } from './training-set.js';
import { createTuning } from './tuning.js';

const HELD_OUT_ONE_IN = 3;
const MAX_QUERIES = 500;
const MAX_CUTOFF = 20;

/** Precision at `cutoff` of both measures, where the queries and all their candidates are held-out images. */
export interface HeldOut {
  readonly queries: number;
  readonly cutoff: number;
  readonly auto: number;
  readonly tuned: number;
}

/** Measures what a tuning on two thirds of the labelled images gains on the other third. */
export async function evaluateTuning(
  index: SearchIndex,
  classes: Classes,
  { signal, onProgress }: WorkOptions = {},
): Promise<HeldOut> {
  const snapshot = index.getSnapshot();
  const { reader, dependencies } = snapshot;
  const classKeys = (await Promise.all(classes.map((ids) => reader.readKeys(ids)))).filter(
    ({ length }) => length > 0,
  );
  checkLabelCount(classKeys.length);
  // The content hash decides, so copies stay on one side.
  const [heldOutClasses, trainingClasses] = [true, false].map((isHeldOut) =>
    classKeys.map((keys) =>
      getKeyIds(keys).filter(
        (_, position) => (keys[position * KEY_WORDS + 2] % HELD_OUT_ONE_IN === 0) === isHeldOut,
      ),
    ),
  );
  const labels = invertClasses(heldOutClasses);
  const within = { ids: [...labels.keys()], cacheKey: crypto.randomUUID() };
  const countRelevant = (id: number): number =>
    Math.max(...labels.get(id)!.map((label) => heldOutClasses[label].length)) - 1;
  const queryIds = Array.from(await reader.listIds({ within }))
    .filter((id) => countRelevant(id) > 0)
    .slice(0, MAX_QUERIES);
  if (queryIds.length === 0) {
    throw new KolmoError(
      'TOO_FEW_LABELS',
      'Too few images share a label to hold some out. Label about ten of each kind first.',
    );
  }
  const cutoff = Math.min(
    MAX_CUTOFF,
    queryIds.map(countRelevant).sort((a, b) => a - b)[queryIds.length >> 1],
  );

  let doneCount = 0;
  const measurePrecision = async (tuning?: Tuning): Promise<number> => {
    const measure = { ...signatureMeasure, learned: tuning !== undefined };
    const ranker = new QueryRanker(snapshot, { measure, tuning, background: true });
    let relevantCount = 0;
    const runQuery = async (queryId: number): Promise<void> => {
      const like = [await ranker.resolveExample({ id: queryId })];
      const { ids } = await ranker.rank({
        like,
        filter: { within, excludedIds: [[queryId]] },
        limit: cutoff,
      });
      relevantCount += ids.filter((id) =>
        labels.get(id)!.some((label) => labels.get(queryId)!.includes(label)),
      ).length;
      onProgress?.(++doneCount, 2 * queryIds.length);
    };
    await pMap(queryIds, runQuery, { concurrency: 2 * dependencies.workerPool.threads, signal });
    return relevantCount / (cutoff * queryIds.length);
  };
  return {
    queries: queryIds.length,
    cutoff,
    auto: await measurePrecision(),
    tuned: await measurePrecision(createTuning(crypto.randomUUID(), () => trainingClasses)),
  };
}
