/**
 * A database and its files belong together, and carry the same random mark. Two processes with different files
 * would each miss the other's uploads, and two databases with the same files could each sweep an upload that both have.
 */
import { KolmoError } from '@kolmo/core';
import type pg from 'pg';
import { randomToken } from '../common/secrets.js';
import { readBooleanSetting } from '../common/settings.js';
import type { Database } from '../database/database.js';
import { hasOtherProcesses } from '../database/notifications.js';
import type { Storage } from './storage.js';

type Session = pg.Pool | pg.ClientBase;

const MARK = 'database';
/** The number of uploads that are checked, to tell moved files from another database's. */
const SAMPLE_SIZE = 8;
const OVERRIDE = 'KOLMO_CLAIM_UPLOADS';

async function readMark({ owner }: Storage): Promise<string | undefined> {
  const bytes = await owner.get(MARK);
  return bytes && Buffer.from(bytes).toString();
}

export async function isOwned(session: Session, storage: Storage): Promise<boolean> {
  const { rows } = await session.query<{ value: string }>(
    `SELECT value FROM "Secret" WHERE name = 'storage'`,
  );
  return rows.length > 0 && rows[0].value === (await readMark(storage));
}

/** Whether some database has marked the files, and has uploads among them. */
async function isInUse(storage: Storage): Promise<boolean> {
  if (!(await readMark(storage))) return false;
  for await (const names of storage.uploads.list()) if (names.length > 0) return true;
  return false;
}

function createStorageTakenError({ location: place }: Storage, more = ''): KolmoError {
  return new KolmoError(
    'UPLOADS_TAKEN',
    `The uploads in ${place} belong to another database, and each database could delete files that the other needs. Choose another --data-dir or KOLMO_S3_PREFIX.${more}`,
  );
}

/** Throws unless the files are the database's own, moved here, or neither of the two has uploads. */
async function requireMatch({ pool }: Database, storage: Storage): Promise<void> {
  const { rows } = await pool.query<{ hash: string }>(
    `SELECT hash FROM "Image" WHERE path IS NULL LIMIT ${SAMPLE_SIZE}`,
  );
  for (const { hash } of rows) if (await storage.uploads.get(hash)) return;
  if (rows.length > 0) {
    throw new KolmoError(
      'UPLOADS_MISSING',
      `This database's uploaded files are not in ${storage.location}. Give the --data-dir or KOLMO_S3_BUCKET that it had, or copy its folder "uploads" there. If they are lost for good, start once with ${OVERRIDE}=true.`,
    );
  }
  if (await isInUse(storage))
    throw createStorageTakenError(
      storage,
      ` If that database is no longer used, start once with ${OVERRIDE}=true.`,
    );
}

/** Pairs the database with its files, or refuses. One process may call it at a time. */
export async function claimStorage(db: Database, storage: Storage): Promise<void> {
  if (await isOwned(db.pool, storage)) return;
  if (await hasOtherProcesses(db)) {
    throw new KolmoError(
      'UPLOADS_NOT_SHARED',
      `Another Kolmo on this database keeps its uploads elsewhere than ${storage.location}, so each would miss the other's. Give all of them one KOLMO_S3_BUCKET, or one shared --data-dir.`,
    );
  }
  if (!readBooleanSetting(OVERRIDE)) await requireMatch(db, storage);
  // A new mark, so that the files which the database had before no longer pass for its own.
  const value = randomToken();
  await storage.owner.put(MARK, Buffer.from(value));
  await db.prisma.secret.upsert({
    where: { name: 'storage' },
    create: { name: 'storage', value },
    update: { value },
  });
}

/** Runs a restore's `load`, and throws if the files were another database's than the one that it has loaded. */
export async function restoreInto(
  session: Session,
  storage: Storage,
  load: () => Promise<void>,
): Promise<void> {
  const wasInUse = await isInUse(storage);
  await load();
  if (!wasInUse || (await isOwned(session, storage))) return;
  throw createStorageTakenError(storage);
}
