import { formatCount } from '@kolmo/core';
import { parseMeasure } from '@kolmo/distance';
import type { Collection, LabelOrigin } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { EditOperation, EditTransaction } from '../history/edit-repository.js';
import { requireImageId, withImages, type Image } from '../images/repository.js';
import { requireIdsByKey } from '../images/selection-repository.js';
import { searchIndex } from '../search/similar.js';

/** With no grade, the pair's judgement is removed. */
export interface JudgementInput {
  query: string;
  key: string;
  grade?: number | null;
}

export async function storeJudgements(
  edit: EditTransaction,
  collection: Collection,
  judgements: readonly JudgementInput[],
  origin: LabelOrigin,
): Promise<void> {
  const ids = await requireIdsByKey(
    edit.tx,
    collection,
    judgements.flatMap(({ key, query }) => [key, query]),
  );
  await edit.writeEach(
    'JUDGEMENT',
    judgements.map(({ grade }, index) => ({
      imageId: ids[2 * index],
      otherId: ids[2 * index + 1],
      value: typeof grade === 'number' ? { grade, origin } : null,
    })),
  );
}

export function judgeResults(collection: Collection, judgements: readonly JudgementInput[]): EditOperation {
  return async (edit) => {
    await storeJudgements(edit, collection, judgements, 'TYPED');
    if (judgements.every(({ grade }) => typeof grade !== 'number'))
      return `Removed ${formatCount(edit.changed, 'judgement')}`;
    const [{ query, key, grade }] = judgements;
    return judgements.length === 1
      ? `Graded “${key}” ${grade} for “${query}”`
      : `Judged ${formatCount(judgements.length, 'pair')}`;
  };
}

export interface Graded {
  image: Image;
  grade: number | null;
}

/**
 * The top results of several measures for a query, each once: all first results, then all second ones, and so on.
 * It does not tell which measure found a result, so that a judge can favour none.
 */
export async function poolResults(
  services: Needs<
    'analyser' | 'db' | 'imageCache' | 'indexes' | 'jobs' | 'storage' | 'uploads' | 'workerPool'
  >,
  collection: Collection,
  { query, measures, depth }: { query: string; measures: readonly string[]; depth: number },
): Promise<Graded[]> {
  if (depth < 1 || measures.length === 0)
    throw invalidInput('A pool needs a measure, and a "depth" of 1 or more.');
  checkLimit(measures.length, LIMITS.measuresPerPool, 'measures in a pool');
  checkLimit(depth, LIMITS.poolDepth, 'results of each measure in a pool');
  const { db } = services;
  const queryId = await requireImageId(db, collection, query);
  const rankings = await Promise.all(
    measures
      .map((spec) => parseMeasure(spec))
      .map((measure) => searchIndex(services, collection, { to: { key: query }, measure, first: depth })),
  );
  const byRank = Array.from({ length: depth }, (_, rank) =>
    rankings.flatMap(({ matches }) => matches.at(rank)?.id ?? []).sort((a, b) => a - b),
  );
  const ids = [...new Set(byRank.flat())];
  const judged = await db.prisma.judgement.findMany({ where: { queryId, imageId: { in: ids } } });
  const grades = new Map(judged.map(({ imageId, grade }) => [imageId, grade]));
  return withImages(
    db,
    ids.map((id) => ({ id, grade: grades.get(id) ?? null })),
  );
}
