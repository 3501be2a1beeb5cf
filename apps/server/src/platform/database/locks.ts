/** Locks between the processes on one PostgreSQL. Each has a connection of its own, and ends with it. */
import type pg from 'pg';
import type { Unlock } from '../files/lock.js';
import type { Database } from './database.js';
import { openSession } from './external.js';

/** Acquires a lock, or returns undefined if another process holds it. */
export async function lockDatabase(
  pool: pg.Pool,
  name: string,
  { shared }: { shared: boolean },
): Promise<Unlock | undefined> {
  const session = await openSession(pool);
  let taken = false;
  try {
    const statement = `SELECT WHERE pg_try_advisory_lock${shared ? '_shared' : ''}(hashtext($1), hashtext(current_schema()))`;
    taken = (await session.query(statement, [name])).rowCount === 1;
    return taken ? () => session.end() : undefined;
  } finally {
    if (!taken) await session.end();
  }
}

/** Runs `work` under a cross-process lock, so that concurrent startups do not both create a singleton. */
export async function withStartupLock<Result>(db: Database, step: () => Promise<Result>): Promise<Result> {
  if (db.embedded) return step();
  const session = await openSession(db.pool);
  try {
    await session.query("SELECT pg_advisory_lock(hashtext('kolmo start'))");
    return await step();
  } finally {
    await session.end();
  }
}

/** Elects one process for a continuing task. The embedded database has only one. */
export class LeaderLock {
  #session?: pg.Client;

  constructor(
    private readonly db: Database,
    private readonly name: string,
  ) {}

  /** Whether this process holds the lock now. Call it repeatedly: the lock is lost with its connection. */
  async tryHold(): Promise<boolean> {
    if (this.db.embedded) return true;
    this.#session ??= await openSession(this.db.pool);
    const statement = 'SELECT WHERE pg_try_advisory_lock(hashtext($1), hashtext(current_schema()))';
    const isHeld = await this.#session.query(statement, [this.name]).then(
      ({ rowCount }) => rowCount === 1,
      () => false,
    );
    if (!isHeld) await this.release();
    return isHeld;
  }

  async release(): Promise<void> {
    await this.#session?.end();
    this.#session = undefined;
  }
}
