import { defaultDataDir } from '@kolmo/server/paths';
import { setting } from '@kolmo/server/settings';
import type { Command } from 'commander';
import { DEFAULT_HOST, DEFAULT_PORT } from '../server/client.js';
import { wholeNumber } from '../terminal/options.js';
import { print } from '../terminal/output.js';
import { runUntilStopped } from '../terminal/until-stopped.js';
import { collectLocations, userPath } from '../terminal/user-path.js';

interface WorkerOptions {
  port: number;
  host: string;
  dataDir: string;
  allowImport?: string[];
}

export function registerWorker(program: Command): void {
  program
    .command('worker')
    .description('run the jobs of the servers on the database in DATABASE_URL')
    .option(
      '--port <port>',
      'where /livez and /healthz answer; 0 takes a free one',
      wholeNumber(0, 65535),
      DEFAULT_PORT + 1,
    )
    .option('--host <host>', 'the address that they answer on', DEFAULT_HOST)
    .option(
      '--data-dir <dir>',
      "the servers' data directory, or with a bucket one of its own",
      userPath,
      defaultDataDir(),
    )
    .option(
      '--allow-import <dir>',
      'let imports read below this directory or s3:// prefix (repeatable)',
      collectLocations,
    )
    .action((options: WorkerOptions) =>
      runUntilStopped(async () => {
        const { startWorker } = await import('@kolmo/server');
        const worker = await startWorker({
          allowImport: [],
          ...options,
          databaseUrl: setting('DATABASE_URL'),
        });
        print(`Kolmo is taking jobs. Its probes are at ${worker.url}/livez and /healthz.`);
        return worker;
      }),
    );
}
