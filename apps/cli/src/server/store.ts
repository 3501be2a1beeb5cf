/** How commands reach an installation, whether or not its server runs. */
import { existsSync } from 'node:fs';
import { KolmoError } from '@kolmo/core';
import { getAddressPath } from '@kolmo/server/paths';
import { setting } from '@kolmo/server/settings';
import type { Command } from 'commander';
import { Client, type ClientOptions } from './client.js';

export interface StoreLocation {
  dataDir: string;
  databaseUrl?: string;
}

interface Ways<Result> {
  /** Opens the database itself. It must change nothing before it has. */
  directly: (location: StoreLocation) => Promise<Result>;
  throughServer: (client: Client) => Promise<Result>;
}

/**
 * Does the work of a command that has the client options: through the server that `--url` names, or that holds
 * the embedded database, and otherwise on the database itself.
 */
export async function onStore<Result>(command: Command, ways: Ways<Result>): Promise<Result> {
  const options = command.opts<ClientOptions>();
  if (options.url || options.key) return ways.throughServer(await Client.connect(options));
  try {
    return await ways.directly({
      dataDir: options.dataDir,
      databaseUrl: setting('DATABASE_URL'),
    });
  } catch (error) {
    if (!(error instanceof KolmoError && error.code === 'DATA_DIR_IN_USE')) throw error;
    if (!existsSync(getAddressPath(options.dataDir))) throw error;
    return ways.throughServer(await Client.connect(options));
  }
}
