import type pg from 'pg';

/** Runs `work` on a pooled connection. As `pool.query` does, it discards the connection after an error. */
export async function withClient<Result>(
  connecting: Promise<pg.PoolClient>,
  work: (client: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await connecting;
  const result = await work(client).catch((error: Error) => {
    client.release(error);
    throw error;
  });
  client.release();
  return result;
}
