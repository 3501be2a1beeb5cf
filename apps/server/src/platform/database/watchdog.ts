import type pg from 'pg';

const TICK_MS = 1000;
/** Counted in ticks rather than wall-clock time, so that a busy or suspended machine causes no false alarm. */
const TIMEOUT_TICKS = 15;

/**
 * Takes a pool's only connection away from a holder that lets it idle while others wait, as one does that waits
 * for the pool inside its own transaction. That transaction then fails, where the whole server would have hung.
 * `worked` tells whether the database has had anything to do since it was last asked.
 */
export function watchForDeadlock(pool: pg.Pool, worked: () => boolean): () => void {
  let cached: pg.PoolClient | undefined;
  let idleTicks = 0;
  pool.on('acquire', (client) => (cached = client)).on('release', () => (cached = undefined));
  const timer = setInterval(() => {
    idleTicks = !worked() && pool.waitingCount > 0 ? idleTicks + 1 : 0;
    if (!cached || idleTicks < TIMEOUT_TICKS) return;
    const client = cached;
    const error = new Error(
      'A transaction kept the only connection idle while other statements waited, and was rolled back. This is a fault in Kolmo: please report it.',
    );
    client.release(error);
    // The holder will release it too, which pg would answer with an exception.
    client.release = () => {};
    pool.emit('error', error, client);
  }, TICK_MS).unref();
  return () => clearInterval(timer);
}
