/** What `kolmo backup` and `kolmo restore` call. */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { systemCause } from '@kolmo/imaging';
import { connect, type StoreOptions } from '../../platform/database/database.js';
import { prepareDataDir } from '../../platform/files/data-dir.js';
import { syncDirectory } from '../../platform/files/durable.js';
import { readBucketSettings } from '../../platform/storage/bucket-settings.js';
import { openStorage } from '../../platform/storage/storage.js';
import { readBackup, type Manifest } from './format.js';
import { createNoStoreError, writeBackup } from './write.js';

export { detectOutage as outageOf } from '../../platform/common/outage.js';
export type { Manifest } from './format.js';
export { restoreBackup } from './restore.js';

/** Backs up an embedded store that is not in use, or any store on external PostgreSQL. It runs no migration. */
export async function backUpStore(path: string, store: StoreOptions): Promise<Manifest> {
  const { dataDir } = store;
  const embedded = !store.databaseUrl;
  if (embedded && !existsSync(join(dataDir, 'database'))) throw createNoStoreError(dataDir);
  await prepareDataDir(dataDir);
  const storage = await openStorage(dataDir, readBucketSettings());
  const connection = await connect(store);
  try {
    return await saveBackup(path, writeBackup({ pool: connection.pool, embedded, dataDir, storage }));
  } finally {
    await connection.close();
  }
}

/** The file is renamed into place only after it is synced and verified, so a bad backup never replaces a good one. */
export async function saveBackup(path: string, bytes: AsyncIterable<Uint8Array>): Promise<Manifest> {
  const draft = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const unwritable = (error: unknown): never => {
    throw new KolmoError('CANNOT_WRITE', `${path} cannot be written: ${systemCause(error)}.`);
  };
  const file = await open(draft, 'wx', 0o600).catch(unwritable);
  try {
    for await (const chunk of bytes) await writeFile(file, chunk).catch(unwritable);
    await file.sync().catch(unwritable);
    await file.close();
    const manifest = await readBackup(draft);
    await rename(draft, path).catch(unwritable);
    await syncDirectory(dirname(path));
    return manifest;
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}
