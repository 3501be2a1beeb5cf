import { PrismaPg } from '@prisma/adapter-pg';
import type pg from 'pg';
import { Prisma, PrismaClient } from '../../generated/prisma/client.js';
import type { Log } from '../common/log.js';
import { openEmbedded } from './embedded.js';
import { openExternal } from './external.js';
import { applyMigrations, changeSchema } from './migrate.js';
import { createSharedRead } from './shared-reads.js';

export const { sql } = Prisma;
export type Sql = Prisma.Sql;
export type Transaction = Prisma.TransactionClient;

/**
 * The embedded database has one connection. So inside `prisma.$transaction` use only the transaction's own
 * client, since anything else would wait for it until the watchdog steps in, and do no slow work there.
 */
export interface Database {
  readonly prisma: PrismaClient;
  readonly pool: pg.Pool;
  readonly embedded: boolean;
  /** The PostgreSQL schema of Kolmo's tables. */
  readonly schema: string;
  /**
   * Runs one statement straight on the driver, which spares Prisma's conversion of every value. With a `name`,
   * which must always stand for the same text, each connection prepares it once.
   */
  rows<Row extends object>(statement: Sql, name?: string): Promise<Row[]>;
  /** Like `rows`, for a read that many requests make at once. Concurrent callers may receive the same rows. */
  readShared<Row extends object>(statement: Sql, name: string): Promise<readonly Readonly<Row>[]>;
  close(): Promise<void>;
}

/** A database connection, with no migration applied. */
export interface Connection {
  readonly pool: pg.Pool;
  readonly schema: string;
  close(): Promise<void>;
}

export interface StoreOptions {
  dataDir: string;
  /** Unset, the embedded database opens in `dataDir`. */
  databaseUrl?: string;
}

const TRANSACTION_TIMEOUT_MS = 10 * 60_000;

export async function connect({ dataDir, databaseUrl }: StoreOptions): Promise<Connection> {
  const connection = await (databaseUrl ? openExternal(databaseUrl) : openEmbedded(dataDir));
  // A lost connection fails its next statement. Without a listener, its error event would also end the process.
  connection.pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return connection;
}

export async function openDatabase(options: StoreOptions, log: Log): Promise<Database> {
  const connection = await connect(options);
  const { pool, schema } = connection;
  // pg attaches the whole client to the error, including its cancellation key.
  pool.on('error', ({ message }) => log.warn({ err: new Error(message) }, 'A database connection was lost.'));
  try {
    await changeSchema(pool, applyMigrations);
  } catch (error) {
    await connection.close();
    throw error;
  }
  const prisma = new PrismaClient({
    adapter: new PrismaPg(pool, { schema }),
    transactionOptions: { maxWait: TRANSACTION_TIMEOUT_MS, timeout: TRANSACTION_TIMEOUT_MS },
  });
  const readShared = createSharedRead(pool);
  return {
    prisma,
    pool,
    schema,
    embedded: !options.databaseUrl,
    rows: async <Row extends object>({ text, values }: Sql, name?: string) =>
      (await pool.query<Row>({ text, values, name })).rows,
    readShared: <Row extends object>({ text, values }: Sql, name: string) =>
      readShared({ text, values, name }) as Promise<Row[]>,
    async close() {
      await prisma.$disconnect();
      await connection.close();
    },
  };
}
