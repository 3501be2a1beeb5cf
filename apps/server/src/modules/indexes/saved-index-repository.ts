import { SearchIndex, type FeatureLoader } from '@kolmo/search';
import type { Collection, Prisma } from '../../generated/prisma/client.js';
import { sql, type Database, type Transaction } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getView, isSameView } from '../collections/view.js';
import { readEntries } from './entry-repository.js';
import { EMPTY_DELTA, logRevision, pruneLog, readDelta } from './revision-repository.js';

/** The first halves of the keys of advisory locks. The second is a collection's id. */
const LOCKS = { save: 0x4b4d01, refit: 0x4b4d02 };

/** A snapshot of an index, with every change up to `revision`. */
export interface IndexSnapshot {
  readonly revision: number;
  readonly digest: string;
  readonly parts: Iterable<Uint8Array>;
}

export function takeSnapshot(index: SearchIndex, revision: number): IndexSnapshot {
  return { revision, digest: index.digest, parts: index.save() };
}

/**
 * The saved index part by part, all from one moment. There is none if the collection has meanwhile switched to another
 * view or version, or fails `condition`.
 */
async function* readSavedParts(
  db: Database,
  { id, view, signatureKey }: Collection,
  condition = sql`true`,
): AsyncGenerator<Uint8Array> {
  const client = await db.pool.connect();
  try {
    await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    for (let position = 0; ; position++) {
      const { text, values } = sql`
        SELECT bytes FROM "IndexPart" JOIN "Collection" c ON c.id = "collectionId"
        WHERE c.id = ${id} AND position = ${position} AND ${condition}
          AND c.view = ${JSON.stringify(view)}::jsonb AND c."signatureKey" = ${signatureKey}`;
      const { rows } = await client.query<{ bytes: Uint8Array }>(text, values);
      if (rows.length === 0) return;
      yield rows[0].bytes;
    }
  } finally {
    await client.query('ROLLBACK').finally(() => client.release());
  }
}

/** An index with every change up to the collection's revision. `isReplayed` is false if all images were listed. */
export async function openSaved(
  { db, workerPool }: Needs<'db' | 'workerPool'>,
  collection: Collection,
  load: FeatureLoader,
): Promise<{ index: SearchIndex; isReplayed: boolean }> {
  const { id, savedRevision } = collection;
  const delta = savedRevision === null ? undefined : await readDelta(db, collection, savedRevision);
  const logged = readSavedParts(db, collection, sql`"savedRevision" = ${savedRevision}`);
  const index = delta && (await SearchIndex.restore({ workerPool, load }, logged));
  if (!index) {
    const [entries, saved] = [await readEntries(db, id), readSavedParts(db, collection)];
    return { index: await SearchIndex.open({ workerPool, load, entries, saved }), isReplayed: false };
  }
  await index.update(delta);
  return { index, isReplayed: true };
}

async function lockSaved(tx: Transaction, collectionId: number): Promise<void> {
  await tx.$executeRaw`SELECT FROM pg_advisory_xact_lock(${LOCKS.save}::int, ${collectionId}::int)`;
}

/** Replaces the saved index, under `lockSaved`. The collection's row is locked only at the end, so writes continue meanwhile. */
async function writeSaved(
  tx: Transaction,
  collectionId: number,
  { revision, digest, parts }: IndexSnapshot,
): Promise<void> {
  await tx.indexPart.deleteMany({ where: { collectionId } });
  let position = 0;
  for (const bytes of parts) {
    await tx.$executeRaw`INSERT INTO "IndexPart" ("collectionId", position, bytes) VALUES (${collectionId}, ${position++}, ${bytes})`;
  }
  // The log since the previous save is retained for processes that lag behind.
  const where = { id: collectionId };
  const { savedRevision } = await tx.collection.findUniqueOrThrow({ where });
  await pruneLog(tx, collectionId, Math.min(revision, savedRevision ?? 0));
  await tx.collection.update({ where, data: { savedRevision: revision, savedDigest: digest } });
}

export interface IndexSwitch {
  /** Undefined for an index on the shards. */
  readonly snapshot?: IndexSnapshot;
  readonly data: Prisma.CollectionUpdateInput;
  readonly isExpected: (current: Collection) => boolean;
  /** Throws to roll the switch back. */
  readonly confirm: (tx: Transaction) => Promise<void>;
}

/** Replaces the collection's index by a rebuilt one. Returns false, and changes nothing, unless its row is as expected. */
export function switchIndex(
  db: Database,
  id: number,
  { snapshot, data, isExpected, confirm }: IndexSwitch,
): Promise<boolean> {
  const where = { id };
  return db.prisma.$transaction(async (tx) => {
    await lockSaved(tx, id);
    if (!isExpected(await tx.collection.findUniqueOrThrow({ where }))) return false;
    if (snapshot) await writeSaved(tx, id, snapshot);
    else await tx.indexPart.deleteMany({ where: { collectionId: id } });
    await confirm(tx);
    const collection = await tx.collection.update({
      where,
      data: {
        ...data,
        ...(!snapshot && { savedRevision: null, savedDigest: null }),
        revision: { increment: 1 },
      },
    });
    // With a gap in the log, every process, including this one, loads the saved index. The shards need no gap.
    if (!snapshot) await logRevision(tx, collection, EMPTY_DELTA, 0);
    return true;
  });
}

/**
 * Saves an index as a new revision, unless the collection's view or saved projection differs from `expected`:
 * a slow refit must not replace an index that another process has saved meanwhile.
 */
export function saveIfUnchanged(
  db: Database,
  expected: Collection,
  snapshot: IndexSnapshot,
): Promise<boolean> {
  const where = { id: expected.id };
  return db.prisma.$transaction(async (tx) => {
    await lockSaved(tx, expected.id);
    const current = await tx.collection.findUniqueOrThrow({ where });
    if (
      current.shardTable !== null ||
      current.signatureKey !== expected.signatureKey ||
      !isSameView(getView(expected), getView(current)) ||
      current.savedDigest !== expected.savedDigest
    )
      return false;
    await writeSaved(tx, expected.id, snapshot);
    const collection = await tx.collection.update({ where, data: { revision: { increment: 1 } } });
    await logRevision(tx, collection, EMPTY_DELTA, 0);
    return true;
  });
}

/** Runs `work` unless another process is refitting or saving the collection. */
export async function tryWithRefitLock(
  db: Database,
  collectionId: number,
  work: () => Promise<unknown>,
): Promise<void> {
  if (db.embedded) return void (await work());
  const client = await db.pool.connect();
  try {
    const { rows } = await client.query<{ isAcquired: boolean }>(
      'SELECT pg_try_advisory_lock($1, $2) AS "isAcquired"',
      [LOCKS.refit, collectionId],
    );
    if (rows[0].isAcquired) await work();
  } finally {
    // Ending the session frees the lock.
    client.release(true);
  }
}
