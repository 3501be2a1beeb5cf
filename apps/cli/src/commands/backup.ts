import { KolmoError } from '@kolmo/core';
import type { Manifest } from '@kolmo/server/backup';
import { defaultDataDir } from '@kolmo/server/paths';
import { setting } from '@kolmo/server/settings';
import type { Command } from 'commander';
import { addClientOptions } from '../server/client.js';
import { count, print, warn } from '../terminal/output.js';
import { onStore } from '../server/store.js';

export function registerBackup(program: Command): void {
  addClientOptions(program.command('backup'))
    .description('write all of an installation to one file, while it serves or not')
    .argument('<file>', 'the backup to write')
    .action(backup);
  program
    .command('restore')
    .description('fill a new installation from a backup')
    .argument('<file>', 'the backup to read')
    .option('--data-dir <dir>', 'where the embedded database and the uploads go', defaultDataDir())
    .action(restore);
}

async function backup(file: string, _: unknown, command: Command): Promise<void> {
  const { backUpStore, saveBackup } = await import('@kolmo/server/backup');
  const manifest = await onStore(command, {
    directly: (store) => backUpStore(file, store),
    throughServer: async (client) => saveBackup(file, download(await client.file('/files/backup'))),
  }).catch(explainOutage);
  print(`Backed up ${contents(manifest)} to ${file}`);
  warnOfLosses(manifest);
}

async function restore(file: string, { dataDir }: { dataDir: string }): Promise<void> {
  const { restoreBackup } = await import('@kolmo/server/backup');
  const databaseUrl = setting('DATABASE_URL');
  const manifest = await restoreBackup(file, { dataDir, databaseUrl }).catch(explainOutage);
  print(`Restored ${contents(manifest)}, as of ${manifest.createdAt}`);
  warnOfLosses(manifest);
}

async function* download({ body }: Response): AsyncGenerator<Uint8Array> {
  try {
    yield* body!;
  } catch {
    throw new KolmoError('UNREACHABLE', 'The server broke off the backup. Its log has the cause.');
  }
}

async function explainOutage(error: unknown): Promise<never> {
  const { outageOf } = await import('@kolmo/server/backup');
  const outage = outageOf(error);
  throw outage ? new KolmoError(outage.code, outage.message) : error;
}

function contents({ collections, images }: Manifest): string {
  return `${count(collections, 'collection')} with ${count(images, 'image')}`;
}

function warnOfLosses({ lostUploads }: Manifest): void {
  if (lostUploads === 0) return;
  warn(`The backup lacks ${count(lostUploads, 'uploaded file')} that the data directory had lost.`);
}
