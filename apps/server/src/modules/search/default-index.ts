import type { Measure } from '@kolmo/distance';
import { signatureMeasure } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { selectMeasureSet, type VectorSet } from '../features/vector-repository.js';
import type { OpenIndex } from '../indexes/index-cache.js';
import { resolveDefaultMeasure } from './default-measure.js';

/** The index that suggestions, clusters and `classify` read: that of `auto:with=` if it is the default, or else of `auto`. */
export async function openDefaultIndex(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
): Promise<OpenIndex & { measure: Measure; vectorSet?: VectorSet }> {
  const open = await services.indexes.open(collection);
  const { measure } = await resolveDefaultMeasure(services, collection);
  if (!measure.extraVectorSet) return { ...open, measure: signatureMeasure };
  const vectorSet = selectMeasureSet(await open.vectors.listSets(), measure);
  return { ...open, index: await open.index.openFor(measure), measure, vectorSet };
}
