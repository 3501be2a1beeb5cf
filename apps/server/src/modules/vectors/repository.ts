import type { Image } from '../../generated/prisma/client.js';
import { intArray } from '../../platform/database/bulk.js';
import { sql, type Database, type Transaction } from '../../platform/database/database.js';
import type { VectorSet } from '../features/vector-repository.js';
import { unpackIds } from '../images/filter-repository.js';
import type { Original } from '../images/originals.js';

const lacksVector = (set: VectorSet): ReturnType<typeof sql> =>
  sql`i."collectionId" = ${set.collectionId} AND NOT EXISTS (SELECT FROM "Vector" WHERE "imageId" = i.id AND "setId" = ${set.id})`;

export function countVectors(tx: Transaction, { id }: Pick<VectorSet, 'id'>): Promise<number> {
  return tx.vector.count({ where: { setId: id } });
}

/** The images without a vector in `set` whose files are not known to be missing, in ascending order. */
export async function listUnencodedIds(db: Database, set: VectorSet): Promise<number[]> {
  const [{ ids }] = await db.rows<{ ids: Buffer | null }>(
    sql`SELECT string_agg(int4send(i.id), '') AS ids FROM "Image" i WHERE ${lacksVector(set)} AND "missingSince" IS NULL`,
  );
  return [...unpackIds(ids).sort()];
}

/** Those of `ids` that have no vector in `set`. */
export function readUnencodedImages(
  db: Database,
  set: VectorSet,
  ids: readonly number[],
): Promise<(Original & Pick<Image, 'id' | 'key'>)[]> {
  return db.rows(sql`SELECT id, key, hash, path, format, "byteSize", width, height FROM "Image" i
    WHERE id = ANY (${intArray(ids)}) AND ${lacksVector(set)} ORDER BY id`);
}

/** The content hash of each of `ids` that exists. */
export async function readHashes(tx: Transaction, ids: number[]): Promise<Map<number, string>> {
  const rows = await tx.image.findMany({ where: { id: { in: ids } }, select: { id: true, hash: true } });
  return new Map(rows.map(({ id, hash }) => [id, hash]));
}

/** The next `limit` images by key, each with its vector in `set`, or null. */
export function readVectorPage(
  db: Database,
  set: VectorSet,
  afterKey: string,
  limit: number,
): Promise<{ key: string; bytes: Uint8Array | null }[]> {
  return db.rows(sql`SELECT key, (SELECT bytes FROM "Vector" WHERE "imageId" = i.id AND "setId" = ${set.id})
    FROM "Image" i WHERE "collectionId" = ${set.collectionId} AND key > ${afterKey} ORDER BY key LIMIT ${limit}`);
}
