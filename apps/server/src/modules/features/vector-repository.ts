import { KolmoError } from '@kolmo/core';
import {
  checkVector,
  DEFAULT_VECTOR_SET,
  getVectorSetName,
  IDENTIFIER,
  NO_VECTOR_SET,
  type Measure,
  type VectorMetric,
} from '@kolmo/distance';
import pg from 'pg';
import type { VectorSet } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { intArray, recordsWithBytes } from '../../platform/database/bulk.js';
import { copyBytesById } from '../../platform/database/copy.js';
import { sql, type Database, type Sql, type Transaction } from '../../platform/database/database.js';
import type { Change } from '../images/change.js';
import { unpackIds } from '../images/filter-repository.js';

export type { VectorSet };

export interface ImageVector {
  readonly imageId: number;
  readonly vector: Float32Array;
}

/** Letter case is ignored, as in a measure's options. */
export function parseSetName(text: string | null | undefined): string {
  const name = (text ?? DEFAULT_VECTOR_SET).trim().toLowerCase();
  if (IDENTIFIER.test(name) && name !== NO_VECTOR_SET) return name;
  throw invalidInput(
    `Expected up to 64 letters, digits, ".", "-" or "_", other than "${NO_VECTOR_SET}", for the name of a vector set, but received "${name.slice(0, 100)}".`,
  );
}

export function parseVector(values: ArrayLike<number>): Float32Array {
  checkLimit(values.length, LIMITS.vectorDimensions, 'values in a vector');
  return checkVector(values instanceof Float32Array ? values : new Float32Array(values));
}

export function toBytes({ buffer, byteOffset, byteLength }: Float32Array): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function getMetric({ metric }: VectorSet): VectorMetric {
  return metric as VectorMetric;
}

export function checkDimensions(
  length: number,
  { name, dimensions }: Pick<VectorSet, 'name' | 'dimensions'>,
): void {
  if (length === dimensions) return;
  throw new KolmoError(
    'INVALID_VECTOR',
    `This vector has ${length} values, but those of set "${name}" have ${dimensions}. Use another set, or delete this set's vectors first.`,
  );
}

/** Throws unless a caller may write vectors of `length` to `set`. */
export function checkWritable(length: number, set: Pick<VectorSet, 'name' | 'dimensions' | 'encoder'>): void {
  if (set.encoder !== null) {
    throw new KolmoError(
      'CONFLICT',
      `Encoder "${set.encoder}" computes the vectors of set "${set.name}", and others would mix with them. Use another set.`,
    );
  }
  checkDimensions(length, set);
}

export function listVectorSets(tx: Transaction, collectionId: number): Promise<VectorSet[]> {
  return tx.vectorSet.findMany({ where: { collectionId }, orderBy: { name: 'asc' } });
}

export function selectVectorSet(sets: readonly VectorSet[], name: string): VectorSet {
  const set = sets.find((candidate) => candidate.name === name);
  if (set) return set;
  const names = sets.map((other) => `"${other.name}"`).join(', ');
  throw new KolmoError(
    'UNKNOWN_VECTOR_SET',
    `The collection has no vector set "${name}". Import vectors into it${names && `, or use one of ${names}`}.`,
  );
}

/** The set that `measure` reads, if any. Throws if it is absent, except for a measure on `default` in a collection without sets. */
export function selectMeasureSet(sets: readonly VectorSet[], measure: Measure): VectorSet | undefined {
  const name = getVectorSetName(measure);
  if (name === DEFAULT_VECTOR_SET && !measure.extraVectorSet && sets.length === 0) return undefined;
  return name === undefined ? undefined : selectVectorSet(sets, name);
}

/** The set that `measure` reads, if any. Throws if no image of the collection has a vector in it. */
export async function requireVectors(
  db: Database,
  collectionId: number,
  measure: Measure,
): Promise<VectorSet | undefined> {
  if (getVectorSetName(measure) === undefined) return undefined;
  const set = selectMeasureSet(await listVectorSets(db.prisma, collectionId), measure);
  if (
    set &&
    (await db.rows(sql`SELECT 1 AS found FROM "Vector" WHERE "setId" = ${set.id} LIMIT 1`)).length > 0
  )
    return set;
  throw new KolmoError(
    'NEEDS_VECTORS',
    `Measure "${measure.spec}" compares your own vectors, and the collection has none in that set. Import them first.`,
  );
}

export async function createVectorSet(
  change: Change,
  data: Pick<VectorSet, 'name' | 'dimensions'> &
    Partial<Pick<VectorSet, 'metric' | 'encoder' | 'encoderVersion'>>,
): Promise<VectorSet> {
  const { tx, collection } = change;
  const sets = await listVectorSets(tx, collection.id);
  if (sets.some(({ name }) => name === data.name))
    throw new KolmoError('NAME_TAKEN', `There is already a vector set "${data.name}". Choose another name.`);
  checkLimit(sets.length + 1, LIMITS.vectorSets, 'vector sets in a collection');
  change.featuresChanged = true;
  return tx.vectorSet.create({ data: { ...data, collectionId: collection.id } });
}

/** The set `name`, checked for a caller's vectors of `dimensions` values. It is created if it does not exist. */
export async function openWritableSet(change: Change, name: string, dimensions: number): Promise<VectorSet> {
  const set =
    (await change.tx.vectorSet.findFirst({ where: { collectionId: change.collection.id, name } })) ??
    (await createVectorSet(change, { name, dimensions }));
  checkWritable(dimensions, set);
  return set;
}

export async function setVectorMetric(
  change: Change,
  { id }: VectorSet,
  metric: VectorMetric,
): Promise<VectorSet> {
  change.featuresChanged = true;
  return change.tx.vectorSet.update({ where: { id }, data: { metric } });
}

/** Returns how many of `vectors` replaced a different one. Each image may occur once. */
export async function storeVectors(
  change: Change,
  set: VectorSet,
  vectors: readonly ImageVector[],
): Promise<number> {
  if (vectors.length === 0) return 0;
  const rows = vectors.map(({ imageId, vector }) => {
    checkDimensions(vector.length, set);
    return { imageId, bytes: toBytes(vector) };
  });
  const [{ replacedCount }] = await change.tx.$queryRaw<{ replacedCount: number }[]>`
    WITH written AS (
      INSERT INTO "Vector" AS old ("imageId", "setId", bytes)
      SELECT r."imageId", ${set.id}, r.bytes FROM ${recordsWithBytes(rows, '"imageId" int')}
      WHERE (SELECT true FROM "Image" WHERE id = r."imageId")
      ON CONFLICT ("imageId", "setId") DO UPDATE SET bytes = excluded.bytes WHERE old.bytes <> excluded.bytes
      RETURNING xmax <> 0 AS "isReplaced")
    SELECT count(*)::int AS "replacedCount" FROM written WHERE "isReplaced"`;
  change.vectorWrites.push({ set: set.name, ids: vectors.map(({ imageId }) => imageId) });
  return replacedCount;
}

/** Inserts the image ids, set ids and bytes that `rows` selects, except where the image has a vector in that set. */
export async function insertVectors(change: Change, rows: Sql): Promise<void> {
  const inserted = await change.tx.$queryRaw<{ imageId: number }[]>`
    INSERT INTO "Vector" ("imageId", "setId", bytes) ${rows} ON CONFLICT DO NOTHING RETURNING "imageId"`;
  if (inserted.length > 0) change.vectorWrites.push({ ids: inserted.map(({ imageId }) => imageId) });
}

export async function deleteVectorSet(change: Change, name: string): Promise<boolean> {
  const { count } = await change.tx.vectorSet.deleteMany({
    where: { collectionId: change.collection.id, name },
  });
  change.featuresChanged = true;
  return count > 0;
}

/** Deletes the vectors of images whose content has changed: from all sets, or only from those that an encoder computes. */
export async function deleteImageVectors(
  change: Change,
  imageIds: readonly number[],
  sets: 'all' | 'encoded',
): Promise<void> {
  if (imageIds.length === 0) return;
  const count = await change.tx.$executeRaw`DELETE FROM "Vector" v USING "VectorSet" s
    WHERE v."imageId" = ANY (${intArray(imageIds)}) AND s.id = v."setId" AND (${sets === 'all'} OR s.encoder IS NOT NULL)`;
  if (count > 0) change.vectorWrites.push({ ids: imageIds });
}

/** As 32-bit floats, by image id. `set` may be a name. */
export function readVectors(
  db: Database,
  set: string | VectorSet,
  imageIds: ArrayLike<number>,
): Promise<Map<number, Uint8Array>> {
  const setId =
    typeof set === 'string'
      ? `(SELECT s.id FROM "Image" i JOIN "VectorSet" s USING ("collectionId") WHERE i.id = image.id AND s.name = ${pg.escapeLiteral(set)})`
      : set.id;
  // A subquery per id is an index lookup, however outdated the statistics are after a bulk import. The inner SELECT
  // hides the number of ids from the planner, whose JIT compiler would take longer than the statement.
  return copyBytesById(
    db.pool,
    `SELECT id, (SELECT bytes FROM "Vector" WHERE "imageId" = image.id AND "setId" = ${setId})
      FROM unnest((SELECT '{${Int32Array.from(imageIds).join()}}'::int[])) AS image(id)`,
  );
}

/** The images that have a vector in `set`, in ascending order. */
export async function listVectorImageIds(db: Database, set: VectorSet): Promise<Uint32Array> {
  const [{ ids }] = await db.rows<{ ids: Buffer | null }>(
    sql`SELECT string_agg(int4send("imageId"), '') AS ids FROM "Vector" WHERE "setId" = ${set.id}`,
  );
  return new Uint32Array(unpackIds(ids)).sort();
}
