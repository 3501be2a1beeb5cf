/** Manages API keys directly in the database, for a command with no running server. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { openDatabase, type Database } from '../platform/database/database.js';
import { createApp } from '../platform/http/app.js';

export {
  createKey,
  listKeys,
  revokeKey,
  type KeyDescription as KeyFacts,
  type KeyRequest,
} from '../modules/keys/repository.js';

export async function withDatabase<Result>(
  location: { dataDir: string; databaseUrl?: string },
  work: (db: Database) => Promise<Result>,
): Promise<Result> {
  // A mistyped `dataDir` must not create a second installation.
  if (!location.databaseUrl && !existsSync(join(location.dataDir, 'database'))) {
    throw new KolmoError(
      'NO_STORE',
      `Kolmo has no database in ${location.dataDir}. Give the server's --data-dir, DATABASE_URL or --url, or run kolmo serve first.`,
    );
  }
  const db = await openDatabase(location, createApp(location).log);
  return work(db).finally(() => db.close());
}
