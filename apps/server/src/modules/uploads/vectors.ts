/** The vectors that come with uploads. */
import { DEFAULT_VECTOR_SET } from '@kolmo/distance';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import {
  checkWritable,
  listVectorSets,
  openWritableSet,
  parseSetName,
  parseVector,
  type VectorSet,
} from '../features/vector-repository.js';
import type { Change } from '../images/change.js';
import { storeInBatches } from '../vectors/put-vectors.js';

export interface VectorInputs {
  /** For the set `default`. */
  vector?: number[] | null;
  vectors?: { set: string; vector: number[] }[] | null;
}

export interface UploadVectors {
  /** By set name. */
  vectors: ReadonlyMap<string, Float32Array>;
}

export function parseUploadVectors({ vector, vectors }: VectorInputs): UploadVectors['vectors'] {
  const parsed = new Map<string, Float32Array>();
  for (const input of [...(vector ? [{ set: DEFAULT_VECTOR_SET, vector }] : []), ...(vectors ?? [])]) {
    const name = parseSetName(input.set);
    if (parsed.has(name)) throw invalidInput(`The image has two vectors for set "${name}". Send one.`);
    parsed.set(name, parseVector(input.vector));
  }
  return parsed;
}

/** Returns a function that throws for an upload whose vectors fit neither the stored sets nor earlier uploads. */
export async function createVectorCheck<Upload extends UploadVectors>(
  { tx, collection }: Change,
  uploads: readonly Upload[],
): Promise<(upload: Upload) => Upload> {
  const stored = uploads.some(({ vectors }) => vectors.size > 0)
    ? await listVectorSets(tx, collection.id)
    : [];
  const sets = new Map<string, Pick<VectorSet, 'name' | 'dimensions' | 'encoder'>>(
    stored.map((set) => [set.name, set]),
  );
  return (upload) => {
    const newVectors = [...upload.vectors].filter(([name]) => !sets.has(name));
    checkLimit(sets.size + newVectors.length, LIMITS.vectorSets, 'vector sets in a collection');
    for (const [name, { length }] of upload.vectors)
      if (sets.has(name)) checkWritable(length, sets.get(name)!);
    for (const [name, { length }] of newVectors) sets.set(name, { name, dimensions: length, encoder: null });
    return upload;
  };
}

export async function storeUploadVectors(
  change: Change,
  stored: readonly (UploadVectors & { id: number })[],
): Promise<void> {
  const rows = stored.flatMap(({ id, vectors }) =>
    [...vectors].map(([name, vector]) => ({ name, imageId: id, vector })),
  );
  for (const [name, setRows] of Map.groupBy(rows, (row) => row.name))
    await storeInBatches(
      change,
      await openWritableSet(change, name, setRows[0].vector.length),
      setRows,
      (row) => row,
    );
}
