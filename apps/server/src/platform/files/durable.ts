import { randomInt } from 'node:crypto';
import { constants, copyFile, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Some network and virtual-machine file systems cannot sync a directory. PostgreSQL ignores that too. */
export function ignoreUnsupportedSync(error: unknown): void {
  if (!['EINVAL', 'EBADF', 'ENOTSUP'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
}

/** Makes a directory's entries durable. Windows cannot sync a directory. */
export async function syncDirectory(path: string): Promise<void> {
  if (process.platform !== 'win32') await sync(path, 'r').catch(ignoreUnsupportedSync);
}

export async function syncTree(directory: string): Promise<void> {
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name);
    await (entry.isDirectory() ? syncTree(path) : sync(path, 'r+'));
  }
  await syncDirectory(directory);
}

/** Calls `write`, which creates the file `path`, and makes that file's directories durable. */
async function createDurably(path: string, write: () => Promise<void>): Promise<void> {
  const firstCreated = await mkdir(dirname(path), { recursive: true });
  await write();
  for (let created = path; ; created = dirname(created)) {
    await syncDirectory(dirname(created));
    if (created.length <= (firstCreated ?? path).length) return;
  }
}

/** Writes a file atomically and durably, readable only by its owner. */
export function writeDurably(path: string, bytes: Uint8Array): Promise<void> {
  const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return createDurably(path, () => writeFileAtomic(path, content, { mode: 0o600 }));
}

/** Copies a file atomically and durably. The temporary name has the form that `writeFileAtomic` uses. */
export function copyDurably(sourcePath: string, path: string): Promise<void> {
  const temporaryPath = `${path}.${randomInt(2 ** 32)}`;
  return createDurably(path, async () => {
    try {
      await copyFile(sourcePath, temporaryPath, constants.COPYFILE_FICLONE);
      await sync(temporaryPath, 'r+');
      await rename(temporaryPath, path);
    } finally {
      await rm(temporaryPath, { force: true });
    }
  });
}
