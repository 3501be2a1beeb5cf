/**
 * The connections to the shards, which are PostgreSQL databases with pgvector. Writes go to each shard directly, so
 * they run in parallel and each is one local transaction. Reads go to the first shard, the coordinator, which reaches
 * all shards through postgres_fdw.
 */
import { KolmoError } from '@kolmo/core';
import pg from 'pg';

export interface ShardAddress {
  /** Resolves how this process connects. After a failure it is called again. */
  getClientConfig(): Promise<pg.ClientConfig>;
  /** The libpq options with which the coordinator connects, such as `host`, `port` and `dbname`. */
  readonly serverOptions: Readonly<Record<string, string>>;
  /** The options of its user mapping: `user` and `password`. */
  readonly userOptions: Readonly<Record<string, string>>;
}

export interface ClusterOptions {
  readonly addresses: readonly ShardAddress[];
  /** Receives the driver's error. The error that is thrown names no address and no user. */
  readonly onError?: (error: Error, shard: number) => void;
}

export const COORDINATOR = 0;

/**
 * A client that has vanished or frozen loses its locks within a minute. A backend stops its statement, such as an index
 * build, once its client has disconnected; PostgreSQL on Windows rejects that setting.
 */
const SESSION_SETTINGS = `SET jit = off; SET idle_in_transaction_session_timeout = '60s';
  DO $$ BEGIN SET client_connection_check_interval = 1000; EXCEPTION WHEN invalid_parameter_value THEN END $$`;

/** `undefined_table`, `invalid_schema_name` and `undefined_object`. */
const MISSING_OBJECT_CODES = ['42P01', '3F000', '42704'];

export function createOutdatedError(cause: string): KolmoError {
  return new KolmoError('SHARD_OUTDATED', `${cause} Try again: Kolmo restores the index from its database.`);
}

function toShardError(error: NodeJS.ErrnoException, shard: number): KolmoError {
  const { code = '', message } = error;
  if (MISSING_OBJECT_CODES.includes(code)) return createOutdatedError('A shard lacks a table of the index.');
  // Class 28 is a failed authentication, whose message names the user.
  const cause =
    error instanceof pg.DatabaseError && !code.startsWith('28') ? message : code || 'no connection';
  return new KolmoError(
    'SHARD_UNAVAILABLE',
    `A statement on shard ${shard} failed (${cause}). Try again when all shards of KOLMO_SHARD_URLS run. No write is lost meanwhile.`,
  );
}

export class ShardCluster {
  readonly addresses: readonly ShardAddress[];
  readonly #onError: ClusterOptions['onError'];
  readonly #pools = new Map<number, Promise<pg.Pool>>();
  readonly #closing = new AbortController();
  readonly #activeClients = new Set<pg.PoolClient>();

  constructor({ addresses, onError }: ClusterOptions) {
    this.addresses = addresses;
    this.#onError = onError;
  }

  get shardCount(): number {
    return this.addresses.length;
  }

  query<Row extends object>(shard: number, text: string, values?: unknown[]): Promise<Row[]> {
    return this.withClient(shard, async (client) => (await client.query<Row>(text, values)).rows);
  }

  runTransaction<Result>(
    shard: number,
    work: (client: pg.ClientBase) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const runInTransaction = async (client: pg.ClientBase): Promise<Result> => {
      await client.query('BEGIN');
      const result = await work(client);
      await client.query('COMMIT');
      return result;
    };
    return this.withClient(shard, runInTransaction, signal);
  }

  /** An error or `signal` ends the connection, which rolls back its transaction. */
  async withClient<Result>(
    shard: number,
    work: (client: pg.ClientBase) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    let client: pg.PoolClient | undefined;
    const disconnect = (): void => void client?.end();
    signal?.addEventListener('abort', disconnect);
    try {
      client = await (await this.#getPool(shard)).connect();
      this.#activeClients.add(client);
      signal?.throwIfAborted();
      this.#closing.signal.throwIfAborted();
      const result = await work(client);
      client.release();
      return result;
    } catch (error) {
      client?.release(true);
      signal?.throwIfAborted();
      this.#closing.signal.throwIfAborted();
      if (error instanceof KolmoError) throw error;
      this.#onError?.(error as Error, shard);
      throw toShardError(error as Error, shard);
    } finally {
      signal?.removeEventListener('abort', disconnect);
      if (client) this.#activeClients.delete(client);
    }
  }

  /** Interrupts the statements in progress. */
  async close(): Promise<void> {
    this.#closing.abort();
    for (const client of this.#activeClients) void client.end();
    await Promise.allSettled([...this.#pools.values()].map(async (pool) => (await pool).end()));
  }

  #getPool(shard: number): Promise<pg.Pool> {
    this.#closing.signal.throwIfAborted();
    return this.#pools.getOrInsertComputed(shard, async () => {
      const config = await this.addresses[shard].getClientConfig().catch((error: unknown) => {
        this.#pools.delete(shard);
        throw error;
      });
      const pool = new pg.Pool({
        ...config,
        fallback_application_name: 'kolmo-index',
        connectionTimeoutMillis: 30_000,
        keepAlive: true,
        keepAliveInitialDelayMillis: 10_000,
        // The coordinator's connections to the shards end with the connection that opened them.
        idleTimeoutMillis: 300_000,
        // eslint-disable-next-line @typescript-eslint/no-misused-promises -- pg awaits it, though its types do not say so
        onConnect: (client) => client.query(SESSION_SETTINGS),
      });
      // A lost connection fails its next statement. Without a listener, its error event would also end the process.
      return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
    });
  }
}

/** Calls `work` for shards 0 to `shardCount` − 1 in parallel. If one call fails, it still waits for the others. */
export async function mapShards<Result>(
  shardCount: number,
  work: (shard: number) => Promise<Result>,
): Promise<Result[]> {
  const results = Array.from({ length: shardCount }, (_, shard) => work(shard));
  await Promise.allSettled(results);
  return Promise.all(results);
}
