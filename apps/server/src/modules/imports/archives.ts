/**
 * Uploaded zip archives, from their arrival until their job has unpacked them. A zip is read by seeking, so it is a
 * file in the data directory while it is checked or unpacked. In between it waits in the bucket, if there is one.
 */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { KolmoError } from '@kolmo/core';
import { listZip } from '@kolmo/imaging';
import { DAY } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { unlessMissing } from '../../platform/files/blob-store.js';
import { syncDirectory } from '../../platform/files/durable.js';
import { getSpoolDirectory, SPOOL_SUFFIX } from '../../platform/files/spool.js';
import { ACTIVE_STATES } from '../../platform/queue/job.js';

/** Tells Kolmo's archives from other programs' files in the same directory. */
const ARCHIVE_SUFFIX = '.kolmo-upload.zip';

function getArchivePath({ dataDir }: Needs<'dataDir'>, name = ''): string {
  return join(getSpoolDirectory(dataDir), name);
}

async function createArchiveName(services: Needs<'dataDir'>): Promise<string> {
  await mkdir(getArchivePath(services), { recursive: true });
  return randomUUID() + ARCHIVE_SUFFIX;
}

/** Stores an archive durably and returns its name. A rejected archive is deleted. */
export async function receiveArchive(
  services: Needs<'dataDir' | 'storage'>,
  body: Readable,
  encoding?: string,
): Promise<string> {
  const { archives } = services.storage;
  const name = await createArchiveName(services);
  const path = getArchivePath(services, name);
  let staysHere = false;
  try {
    await writeFile(path, body, { mode: 0o600, flush: true });
    await listZip({ path, encoding });
    if (archives) await archives.putFile(name, path);
    else for (const directory of [getArchivePath(services), services.dataDir]) await syncDirectory(directory);
    staysHere = !archives;
    return name;
  } finally {
    if (!staysHere) await rm(path, { force: true });
  }
}

/** Calls `read` with the path of a local copy of the archive. */
export async function withArchive(
  services: Needs<'dataDir' | 'storage'>,
  name: string,
  signal: AbortSignal,
  read: (path: string) => Promise<void>,
): Promise<void> {
  const { archives } = services.storage;
  const path = getArchivePath(services, archives ? await createArchiveName(services) : name);
  try {
    await archives?.getFile(name, path, signal);
    if (!existsSync(path))
      throw new KolmoError('UNREADABLE_FILE', 'The archive is no longer kept. Upload it again.');
    await read(path);
  } finally {
    if (archives) await rm(path, { force: true });
  }
}

export function removeArchive(services: Needs<'dataDir' | 'storage'>, name: string): Promise<void> {
  return services.storage.archives?.delete(name) ?? rm(getArchivePath(services, name), { force: true });
}

/** Whether Kolmo wrote this archive, as its suffix or a job's input shows, and no active job needs it. */
async function isAbandoned({ db }: Needs<'db'>, name: string): Promise<boolean> {
  if (!/^[\da-f-]{36}\./.test(name)) return false;
  const where = { input: { path: ['archive'], equals: name } };
  const jobs = await db.prisma.job.findMany({ where, select: { state: true } });
  if (jobs.length === 0) return name.endsWith(ARCHIVE_SUFFIX) || name.endsWith(SPOOL_SUFFIX);
  return jobs.every(({ state }) => !ACTIVE_STATES.includes(state));
}

/** Removes the abandoned archives that are over a day old. */
export async function sweepArchives(services: Needs<'dataDir' | 'db' | 'storage'>): Promise<void> {
  const { archives } = services.storage;
  const yesterday = new Date(Date.now() - DAY);
  for (const name of (await readdir(getArchivePath(services)).catch(unlessMissing)) ?? []) {
    if (!(await isAbandoned(services, name))) continue;
    const path = getArchivePath(services, name);
    const stats = await stat(path).catch(unlessMissing);
    if (stats && stats.mtime < yesterday) await rm(path, { force: true });
  }
  for await (const names of archives?.list() ?? []) {
    for (const name of names)
      if (await isAbandoned(services, name)) await archives?.deleteIfOlder(name, yesterday);
  }
}
