import { formatCount, KolmoError, TimeSlicer } from '@kolmo/core';
import type { VectorMetric } from '@kolmo/distance';
import { getVector, matchVectorRows, readVectorTable, type ParsedVectors } from '@kolmo/tables';
import type { Collection } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Database, Transaction } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { openWritableSet, setVectorMetric, type VectorSet } from '../features/vector-repository.js';
import { listImageKeys } from '../images/repository.js';
import { parseKeyedVector, storeInBatches } from './put-vectors.js';
import { countVectors } from './repository.js';

export interface VectorFile {
  name: string;
  bytes: Uint8Array;
  /** The image key of each row, for a file without keys. */
  keys?: readonly string[] | null;
}

export interface VectorImport {
  vectorSet: VectorSet;
  imported: number;
  replaced: number;
  unknownKeys: string[];
}

function createInvalidTableError(message: string): KolmoError {
  return new KolmoError('INVALID_TABLE', message);
}

/** The row of each image that the table has one for, by the image's key. */
async function matchRows(
  table: ParsedVectors,
  input: VectorFile['keys'],
  keys: Iterable<string>,
): Promise<{ rows: Map<string, number>; unknownKeys: string[] }> {
  const names = input ?? table.keys;
  if (!names)
    throw createInvalidTableError(
      'Its rows name no images. Add a column of file names, or call the mutation importVectors with "keys", one for each row.',
    );
  if (names.length !== table.count)
    throw createInvalidTableError(
      `It has ${table.count} rows, but "keys" has ${names.length}. Give one for each row.`,
    );
  const { rowByKey: rows, ...match } = await matchVectorRows(table, names, keys);
  for (const { line, file, candidates } of match.ambiguous) {
    throw createInvalidTableError(
      `"${file}" on line ${line} may be ${candidates.join(' or ')}. Write its whole key.`,
    );
  }
  if (rows.size === 0)
    throw createInvalidTableError(
      `No row names an image of the collection; the first names "${names[0]}". Use the images' keys.`,
    );
  return { rows, unknownKeys: match.unknown.map(({ file }) => file) };
}

/** The images that the rows may name. If every row has a whole key, the collection need not be listed. */
async function listCandidateImages(
  db: Database,
  { id }: Collection,
  names: readonly string[] = [],
): Promise<{ id: number; key: string }[]> {
  const named = await listImageKeys(
    db,
    id,
    names.filter((name) => !name.includes('\0')),
  );
  return named.length === names.length ? named : listImageKeys(db, id);
}

async function createOverwriteError(
  tx: Transaction,
  set: VectorSet,
  replaced: number,
  imported: number,
): Promise<KolmoError> {
  const otherCount = (await countVectors(tx, set)) - imported;
  const mixing = otherCount > 0 ? `, and mix with ${formatCount(otherCount, 'other')}` : '';
  return new KolmoError(
    'CONFLICT',
    `It would overwrite ${formatCount(replaced, 'vector')} of set "${set.name}"${mixing}. Nothing was imported. Import it into another set, or allow "overwrite".`,
  );
}

/** Stores all vectors of a file that name an image, or none. */
export async function importVectors(
  { db, indexes }: Needs<'db' | 'indexes'>,
  collection: Collection,
  file: VectorFile,
  {
    setName,
    metric,
    overwrite,
  }: { setName: string; metric?: VectorMetric | null; overwrite?: boolean | null },
): Promise<VectorImport> {
  try {
    const table = await readVectorTable(file.bytes, { consumesBytes: true });
    const images = await listCandidateImages(db, collection, file.keys ?? table.keys);
    const { rows, unknownKeys } = await matchRows(
      table,
      file.keys,
      images.map(({ key }) => key),
    );
    const matched = await new TimeSlicer().filter(images, ({ key }) => rows.has(key));
    checkLimit(table.dimensions, LIMITS.vectorDimensions, 'values in a vector');
    return await indexes.write(collection.id, async (change) => {
      const set = await openWritableSet(change, setName, table.dimensions);
      const replaced = await storeInBatches(change, set, matched, ({ id, key }) => ({
        imageId: id,
        vector: parseKeyedVector(key, getVector(table, rows.get(key)!)),
      }));
      if (replaced > 0 && !overwrite)
        throw await createOverwriteError(change.tx, set, replaced, matched.length);
      const vectorSet = metric && metric !== set.metric ? await setVectorMetric(change, set, metric) : set;
      return { vectorSet, imported: matched.length, replaced, unknownKeys };
    });
  } catch (error) {
    throw error instanceof KolmoError ? new KolmoError(error.code, `${file.name}: ${error.message}`) : error;
  }
}
