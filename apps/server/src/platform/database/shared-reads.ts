import { setImmediate } from 'node:timers/promises';
import type pg from 'pg';
import { withClient } from './client.js';

export type SharedRead = (statement: pg.QueryConfig & { name: string }) => Promise<readonly object[]>;

/**
 * Equal reads share one execution until it is sent, which is at the end of the event loop's iteration or when a
 * connection becomes free. So each caller still sees every commit that preceded its call.
 */
export function createSharedRead(pool: pg.Pool): SharedRead {
  const unsent = new Map<string, Promise<object[]>>();
  async function execute(key: string, statement: pg.QueryConfig): Promise<object[]> {
    await setImmediate();
    const connecting = pool.connect().finally(() => unsent.delete(key));
    return (await withClient(connecting, (client) => client.query<object>(statement))).rows;
  }
  return (statement) =>
    unsent.getOrInsertComputed(`${statement.name} ${JSON.stringify(statement.values)}`, (key) =>
      execute(key, statement),
    );
}
