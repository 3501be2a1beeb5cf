import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { Log } from '../common/log.js';
import type { Database } from './database.js';
import { openSession } from './external.js';
import { DEFAULT_SCHEMA } from './schema.js';

/** A trigger on "Collection" also uses this channel and notification name. */
const CHANNEL = 'kolmo';
export const COLLECTION_CHANGED = 'collection';

/** The polling interval that covers lost notifications. */
const POLL_INTERVAL_MS = 1000;
/** The embedded database has one process, whose own notifications all arrive. */
const EMBEDDED_POLL_INTERVAL_MS = 10_000;
/** Every listening process of one schema shares this advisory lock. */
const PRESENCE = "hashtext('kolmo presence'), hashtext(current_schema())";

/** Whether another server or worker is running on the database. */
export async function hasOtherProcesses({ embedded, pool }: Database): Promise<boolean> {
  if (embedded) return false;
  const { rows } = await pool.query<{ free: boolean }>(
    `SELECT pg_try_advisory_xact_lock(${PRESENCE}) AS free`,
  );
  return !rows[0].free;
}

/**
 * Hints that something has changed in the database, for this process and, through NOTIFY, for the others. A notice
 * can be lost, so it only ever shortens a wait: whoever waits looks at the database again after a while.
 */
export class NotificationBus {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();
  readonly #unsent = new Set<string>();
  readonly #pool: pg.Pool;
  readonly #log: Log;
  readonly #pollIntervalMs: number;
  /** Stores in different schemas of one database must not receive each other's job ids. */
  readonly #channel: string;
  #session?: pg.Client;
  #sending = false;

  private constructor({ pool, embedded, schema }: Database, log: Log) {
    this.#channel = schema === DEFAULT_SCHEMA ? CHANNEL : `${CHANNEL} ${schema}`;
    this.#pollIntervalMs = embedded ? EMBEDDED_POLL_INTERVAL_MS : POLL_INTERVAL_MS;
    this.#pool = pool;
    this.#log = log;
  }

  static async open(db: Database, log: Log): Promise<NotificationBus> {
    const notifications = new NotificationBus(db, log);
    if (!db.embedded) await notifications.#listen();
    return notifications;
  }

  async #listen(): Promise<void> {
    const session = await openSession(this.#pool);
    try {
      const { rows } = await session.query<{ pid: number }>(
        `SELECT pg_backend_pid() AS pid, pg_advisory_lock_shared(${PRESENCE})`,
      );
      session.on('notification', ({ processId, channel, payload = '' }) => {
        if (channel !== this.#channel && payload !== COLLECTION_CHANGED) return;
        if (processId !== rows[0].pid) this.#events.emit(payload);
      });
      await session.query(`LISTEN ${CHANNEL}; LISTEN ${pg.escapeIdentifier(this.#channel)}`);
      this.#closing.signal.throwIfAborted();
    } catch (error) {
      await session.end();
      throw error;
    }
    this.#session = session.once('end', () => void this.#reconnect());
  }

  async #reconnect(): Promise<void> {
    const { signal } = this.#closing;
    this.#session = undefined;
    if (!signal.aborted)
      this.#log.warn('The connection that listens for changes was lost, and is opened again.');
    while (!this.#session && (await sleep(POLL_INTERVAL_MS, true, { signal }).catch(() => false)))
      await this.#listen().catch(() => {});
  }

  /** Emits the notification in this process only. */
  sendLocally(notification: string): void {
    this.#events.emit(notification);
  }

  send(notification: string): void {
    this.sendLocally(notification);
    if (!this.#session) return;
    this.#unsent.add(notification);
    if (!this.#sending) void this.#flush(this.#session);
  }

  async #flush(session: pg.Client): Promise<void> {
    for (this.#sending = true; this.#unsent.size > 0;) {
      const notifications = [...this.#unsent];
      this.#unsent.clear();
      await session
        .query('SELECT pg_notify($1, notice) FROM unnest($2::text[]) AS notice', [
          this.#channel,
          notifications,
        ])
        .catch(() => {});
    }
    this.#sending = false;
  }

  /** Returns a function that removes the listener. */
  on(notification: string, listener: () => void): () => void {
    this.#events.on(notification, listener);
    return () => this.#events.off(notification, listener);
  }

  /** Resolves on the notification or after the polling interval. Call it before checking, so that none is missed. */
  async wait(notification: string, signal: AbortSignal): Promise<void> {
    const timer = setTimeout(() => this.#events.emit(notification), this.#pollIntervalMs).unref();
    await once(this.#events, notification, { signal }).catch(() => {});
    clearTimeout(timer);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#session?.end();
  }
}
