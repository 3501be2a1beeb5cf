import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { KolmoError } from '@kolmo/core';
import pg from 'pg';
import { lockFile } from '../files/lock.js';
import type { Connection } from './database.js';
import { checkDatabaseDirectory } from './embedded-directory.js';
import type { Packet, Start } from './embedded-worker.js';
import { DEFAULT_SCHEMA } from './schema.js';
import { watchForDeadlock } from './watchdog.js';

/** A socket substitute for pg. pg writes complete protocol messages, which PGlite requires. */
class WorkerSocket extends Duplex {
  #pendingCount = 0;
  #onResponse = false;

  constructor(worker: Worker, connection: number) {
    const receive = (packet: Packet): void => {
      if (packet.connection !== connection) return;
      this.#pendingCount--;
      this.#onResponse = true;
      this.push(packet.bytes);
    };
    const fail = (error: unknown): void => {
      this.destroy(new Error('The embedded database stopped.', { cause: error }));
    };
    super({
      read() {},
      writev: (chunks, done) => {
        this.#pendingCount++;
        const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer));
        worker.postMessage({ connection, bytes } satisfies Packet);
        done();
      },
      final: (done) => {
        this.push(null);
        done();
      },
      destroy(error, done) {
        worker.off('message', receive).off('error', fail).off('exit', fail);
        done(error);
      },
    });
    worker.on('message', receive).on('error', fail).on('exit', fail);
  }

  /** Whether the database has received a message since the last call. */
  takeActivityFlag(): boolean {
    const takeActivityFlag = this.#onResponse || this.#pendingCount > 0;
    this.#onResponse = false;
    return takeActivityFlag;
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  ref(): void {}
}

/** PGlite in the data directory, behind a pool like any other PostgreSQL. */
export async function openEmbedded(dataDir: string): Promise<Connection> {
  await checkDatabaseDirectory(join(dataDir, 'database'));
  // Two processes on one directory would corrupt it.
  const unlock = await lockFile(join(dataDir, 'database.lock'));
  if (!unlock) {
    throw new KolmoError(
      'DATA_DIR_IN_USE',
      `Another Kolmo is using ${dataDir}. Stop it, or choose another folder with --data-dir.`,
    );
  }

  let worker: Worker | undefined;
  let socket: WorkerSocket | undefined;
  let connections = 0;
  function startWorker(): Worker {
    const started = new Worker(
      new URL('../../../dist/platform/database/embedded-worker.js', import.meta.url),
      {
        workerData: { folder: join(dataDir, 'database'), again: connections > 0 } satisfies Start,
      },
    );
    // The socket reports the error, and the next connection starts a new worker.
    const resetWorker = (): void => {
      if (worker === started) worker = undefined;
    };
    return started.on('error', resetWorker).on('exit', resetWorker);
  }

  const pool = new pg.Pool({
    // PGlite has one session: a second connection would see into the first one's transaction.
    max: 1,
    idleTimeoutMillis: 0,
    user: 'postgres',
    database: 'postgres',
    ssl: false,
    stream: () => (socket = new WorkerSocket((worker ??= startWorker()), ++connections)),
  });
  const stopWatching = watchForDeadlock(pool, () => socket?.takeActivityFlag() ?? false);
  return {
    pool,
    schema: DEFAULT_SCHEMA,
    async close() {
      await pool.end();
      stopWatching();
      if (worker) {
        worker.postMessage('close');
        await new Promise((resolve) => worker!.once('exit', resolve));
      }
      await unlock();
    },
  };
}
