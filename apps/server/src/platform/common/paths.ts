import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import envPaths from 'env-paths';

/** The platform's per-user data directory. */
export function defaultDataDir(): string {
  return envPaths('kolmo', { suffix: '' }).data;
}

export function getAdminKeyPath(dataDir: string): string {
  return join(dataDir, 'admin-key');
}

/** The admin key that a server generated in this data directory, if one has. */
export async function readAdminKey(dataDir: string): Promise<string | undefined> {
  try {
    return (await readFile(getAdminKeyPath(dataDir), 'utf8')).trim() || undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** Holds the URL of the server that last started in this data directory. */
export function getAddressPath(dataDir: string): string {
  return join(dataDir, 'server-url');
}
