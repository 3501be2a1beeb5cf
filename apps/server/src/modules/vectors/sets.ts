import { DEFAULT_VECTOR_SET, type VectorMetric } from '@kolmo/distance';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { requireEncoder } from '../features/vector-encoders.js';
import {
  createVectorSet,
  listVectorSets,
  readVectors,
  selectVectorSet,
  type VectorSet,
} from '../features/vector-repository.js';
import { startEncoding } from './encode-job.js';

export async function createSet(
  services: Needs<'db' | 'indexes' | 'jobs'>,
  collection: Collection,
  name: string,
  options: { dimensions?: number | null; metric?: VectorMetric | null; encoder?: string | null },
): Promise<VectorSet> {
  const encoder = typeof options.encoder === 'string' ? requireEncoder(options.encoder) : undefined;
  const dimensions = options.dimensions ?? encoder?.dimensions ?? 0;
  if (dimensions < 1) throw invalidInput('Pass "dimensions" of 1 or more, or an "encoder".');
  if (encoder && dimensions !== encoder.dimensions)
    throw invalidInput(
      `Encoder "${encoder.name}" returns ${encoder.dimensions} values, but "dimensions" is ${dimensions}.`,
    );
  checkLimit(dimensions, LIMITS.vectorDimensions, 'values in a vector');
  const metric = options.metric ?? encoder?.metric;
  const set = await services.indexes.write(collection.id, (change) =>
    createVectorSet(change, {
      name,
      dimensions,
      metric,
      encoder: encoder?.name,
      encoderVersion: encoder?.version,
    }),
  );
  if (encoder) await startEncoding(services, set);
  return set;
}

interface VectorRequest {
  readonly id: number;
  readonly collectionId: number;
  readonly setName: string;
}

/** The vector of each request, as 32-bit floats. An unknown set is an error, unless it is `default`. */
export async function readImageVectors(
  { db }: Needs<'db'>,
  requests: readonly VectorRequest[],
): Promise<(Uint8Array | undefined)[]> {
  const vectors = new Map<VectorRequest, Uint8Array | undefined>();
  let valueCount = 0;
  for (const group of Map.groupBy(
    requests,
    ({ collectionId, setName }) => `${collectionId} ${setName}`,
  ).values()) {
    const [{ collectionId, setName }] = group;
    const sets = await listVectorSets(db.prisma, collectionId);
    if (setName === DEFAULT_VECTOR_SET && !sets.some(({ name }) => name === setName)) continue;
    const set = selectVectorSet(sets, setName);
    checkLimit(
      (valueCount += group.length * set.dimensions),
      LIMITS.jsonValues,
      'vector values in a response',
    );
    const stored = await readVectors(
      db,
      set,
      group.map(({ id }) => id),
    );
    for (const request of group) vectors.set(request, stored.get(request.id));
  }
  return requests.map((request) => vectors.get(request));
}
