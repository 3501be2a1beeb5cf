import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { QUICK_START } from './server.js';
import type { Store } from './store.js';

export const CLI = fileURLToPath(new URL('../../../cli/bin/kolmo.js', import.meta.url));

/** Runs `kolmo backup` or `kolmo restore` on a store, and gives its exit status followed by its output. */
export function kolmo(
  command: string,
  file: string,
  { dataDir, databaseUrl }: Store,
  env = {},
): Promise<string> {
  const args = [...QUICK_START, CLI, command, file, '--data-dir', dataDir];
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      args,
      { env: { ...env, DATABASE_URL: databaseUrl } },
      (error, stdout, stderr) => resolve(`${error ? (error.code ?? error.signal) : 0} ${stdout}${stderr}`),
    );
  });
}
