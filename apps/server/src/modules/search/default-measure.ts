import { KolmoError } from '@kolmo/core';
import { parseMeasure, type Measure } from '@kolmo/distance';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { requireVectors } from '../features/vector-repository.js';
import { loadTuning } from '../tuning/tuning.js';

const FALLBACK_MEASURE = 'auto';
const UNUSABLE_MEASURE_CODES = [
  'NEEDS_VECTORS',
  'UNKNOWN_VECTOR_SET',
  'NOT_TUNED',
  'UNKNOWN_MEASURE',
  'INVALID_MEASURE',
  'INVALID_OPTION',
];

/** Parses `spec`, and throws if the collection lacks the vectors or the tuning that the measure reads. */
export async function parseUsableMeasure(
  services: Needs<'db'>,
  collection: Collection,
  spec: string,
): Promise<Measure> {
  const measure = parseMeasure(spec);
  await requireVectors(services.db, collection.id, measure);
  await loadTuning(services, collection, measure);
  return measure;
}

/**
 * The stored default measure, or `FALLBACK_MEASURE` and a warning while that is unusable. The stored value is kept,
 * so it applies again once its vectors are imported or its measure file is loaded.
 */
export async function resolveDefaultMeasure(
  services: Needs<'db'>,
  collection: Collection,
): Promise<{ measure: Measure; warning?: string }> {
  const spec = collection.defaultMeasure;
  try {
    return { measure: await parseUsableMeasure(services, collection, spec) };
  } catch (error) {
    if (!(error instanceof KolmoError && UNUSABLE_MEASURE_CODES.includes(error.code))) throw error;
    const cause =
      error.code === 'UNKNOWN_MEASURE' ? 'The server has not loaded its measure file.' : error.message;
    return {
      measure: parseMeasure(FALLBACK_MEASURE),
      warning: `Searches use "${FALLBACK_MEASURE}" instead of the default measure "${spec}". ${cause}`,
    };
  }
}
