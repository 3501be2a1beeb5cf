import { KolmoError } from '@kolmo/core';
import { applySetMetric, type Measure } from '@kolmo/distance';
import { computePairDistance } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import { toFailure, type Failure } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getMetric, selectMeasureSet } from '../features/vector-repository.js';
import { requireImageId } from '../images/repository.js';
import { loadTuning } from '../tuning/tuning.js';

export interface PairDistance {
  measure: string;
  distance?: number;
  error?: Failure;
}

function createMissingFeatureError({ feature }: Measure, key: string): KolmoError {
  const cause =
    feature.input === 'vector'
      ? `"${key}" has no vector. Import one for it.`
      : `The file of "${key}" cannot be read. Put it back.`;
  return new KolmoError('NO_FEATURE', cause);
}

/** The distance between two stored images under each measure. It reads no other image. */
export async function computeDistances(
  services: Needs<'db' | 'indexes' | 'log' | 'workerPool'>,
  collection: Collection,
  keys: readonly [string, string],
  measures: readonly Measure[],
): Promise<PairDistance[]> {
  const { db, workerPool, indexes, log } = services;
  const ids = await Promise.all(keys.map((key) => requireImageId(db, collection, key)));
  const { load, vectors } = await indexes.open(collection);
  const measurePair = async (measure: Measure): Promise<number> => {
    await loadTuning(services, collection, measure);
    const set = selectMeasureSet(await vectors.listSets(), measure);
    const [x, y] = await load(measure, ids, false);
    if (!x || !y) throw createMissingFeatureError(measure, keys[x ? 1 : 0]);
    return computePairDistance(workerPool, applySetMetric(measure, set && getMetric(set)), x, y);
  };
  return Promise.all(
    measures.map(async (measure) => {
      try {
        return { measure: measure.spec, distance: await measurePair(measure) };
      } catch (error) {
        return { measure: measure.spec, error: toFailure(error, log) };
      }
    }),
  );
}
