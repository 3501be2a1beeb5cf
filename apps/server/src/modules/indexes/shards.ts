/** The shards of KOLMO_SHARD_URLS. Their addresses and passwords are in no table of Kolmo's database. */
import { KolmoError } from '@kolmo/core';
import { configureCoordinator, ShardCluster, type ShardAddress } from '@kolmo/index/pgvector';
import pg from 'pg';
import { invalidInput } from '../../platform/common/errors.js';
import type { Log } from '../../platform/common/log.js';
import { setting } from '../../platform/common/settings.js';
import { findClientConfig } from '../../platform/database/external.js';

/** The URL parameters that the coordinator passes to libpq. Their paths must exist on its machine too. */
const FORWARDED_PARAMETERS = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey'];

/** While a shard is down, every query fails with the same error. */
const LOG_INTERVAL_MS = 60_000;

function parseAddress(text: string, index: number): ShardAddress {
  const url = URL.parse(text);
  if (!url?.hostname || !/^postgres(ql)?:$/.test(url.protocol)) {
    // The text may hold a password.
    throw invalidInput(
      `Entry ${index} of KOLMO_SHARD_URLS, counted from 0, is not like postgres://USER:PASSWORD@HOST:PORT/DATABASE. Separate the entries by spaces, and percent-encode special characters.`,
    );
  }
  const parameters = [...url.searchParams].filter(([name]) => FORWARDED_PARAMETERS.includes(name));
  const { host, port, database = '', user = '', password } = new pg.Client(text.split('?')[0]);
  const secret = url.searchParams.get('password') ?? password;
  return {
    getClientConfig: () => findClientConfig(text),
    serverOptions: { host, port: String(port), dbname: database, ...Object.fromEntries(parameters) },
    userOptions: { user: url.searchParams.get('user') ?? user, ...(secret && { password: secret }) },
  };
}

export class Shards {
  readonly #cluster?: ShardCluster;
  #isCoordinatorConfigured = false;

  /** It connects on first use. */
  constructor(log: Log) {
    const urls = setting('KOLMO_SHARD_URLS')?.split(/[\s,]+(?=postgres)|\s+/) ?? [];
    const addresses = urls.filter(Boolean).map(parseAddress);
    const logTimes = new Map<string, number>();
    const onError = ({ message, detail }: Error & { detail?: string }, shard: number): void => {
      const key = `${shard} ${message}`;
      if (Date.now() - (logTimes.get(key) ?? 0) < LOG_INTERVAL_MS) return;
      logTimes.set(key, Date.now());
      // The error's other fields may quote a statement, and one statement holds the passwords.
      log.warn({ shard, cause: message, detail }, 'A statement on a shard failed.');
    };
    if (addresses.length > 0) this.#cluster = new ShardCluster({ addresses, onError });
  }

  get isConfigured(): boolean {
    return this.#cluster !== undefined;
  }

  requireCluster(): ShardCluster {
    if (this.#cluster) return this.#cluster;
    throw new KolmoError(
      'NO_SHARDS',
      'An index of kind SHARDS needs KOLMO_SHARD_URLS on every server and worker. Set it, or use the kind MEMORY.',
    );
  }

  /** Passes this process's addresses and passwords to the coordinator, once. They may have changed since the last start. */
  async updateCoordinator(): Promise<void> {
    if (!this.#isCoordinatorConfigured) await configureCoordinator(this.requireCluster());
    this.#isCoordinatorConfigured = true;
  }

  async close(): Promise<void> {
    await this.#cluster?.close();
  }
}

declare module '../../platform/dependencies/dependencies.js' {
  interface Services {
    readonly shards: Shards;
  }
}
