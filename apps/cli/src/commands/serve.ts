import type { Server } from '@kolmo/server';
import { defaultDataDir } from '@kolmo/server/paths';
import { setting } from '@kolmo/server/settings';
import type { Command } from 'commander';
import { DEFAULT_HOST, DEFAULT_PORT } from '../server/client.js';
import { requestDemo } from '../server/demo.js';
import { wholeNumber } from '../terminal/options.js';
import { print } from '../terminal/output.js';
import { runUntilStopped } from '../terminal/until-stopped.js';
import { collectLocations, userPath } from '../terminal/user-path.js';

interface ServeOptions {
  port: number;
  host: string;
  dataDir: string;
  allowImport?: string[];
  import?: string[];
  watch?: string[];
  demo?: boolean;
  jobs: boolean;
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('run the GraphQL server and the dashboard')
    .option('--port <port>', 'the port to listen on; 0 takes a free one', wholeNumber(0, 65535), DEFAULT_PORT)
    .option('--host <host>', 'the address to listen on', DEFAULT_HOST)
    .option(
      '--data-dir <dir>',
      'where the embedded database and the uploads are kept',
      userPath,
      defaultDataDir(),
    )
    .option(
      '--allow-import <dir>',
      'let clients import below this directory or s3:// prefix (repeatable)',
      collectLocations,
    )
    .option(
      '--import <dir>',
      'import this directory into the collection that has it as a source, or else a new one (repeatable)',
      collectLocations,
    )
    .option(
      '--watch <dir>',
      'like --import, and then import its changes as they happen (repeatable)',
      collectLocations,
    )
    .option('--demo', 'make the collection "demo" from generated pictures, unless it is there')
    .option('--no-jobs', 'leave imports, runs and other jobs to kolmo worker')
    .action((options: ServeOptions) => runUntilStopped(() => serve(options)));
}

async function serve(options: ServeOptions): Promise<Server> {
  const { startServer } = await import('@kolmo/server');
  const adminKey = setting('KOLMO_ADMIN_KEY');
  const server = await startServer({
    port: options.port,
    host: options.host,
    dataDir: options.dataDir,
    allowImport: options.allowImport ?? [],
    importDirs: options.import ?? [],
    watchDirs: options.watch,
    databaseUrl: setting('DATABASE_URL'),
    adminKey,
    jobs: options.jobs,
  });
  if (options.demo) await requestDemo(server);
  print(`Kolmo is listening on ${server.url}`);
  // A key that came from the environment stays out of the output, which is often a log.
  print(adminKey ? 'Sign in there with KOLMO_ADMIN_KEY.' : `Sign in: ${server.signInUrl}`);
  return server;
}
