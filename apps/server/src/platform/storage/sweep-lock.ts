import { join } from 'node:path';
import type { Database } from '../database/database.js';
import { lockDatabase } from '../database/locks.js';
import { lockFile, type Unlock } from '../files/lock.js';

/**
 * Backups share this lock and a sweep holds it alone, so that nothing is swept from under a backup. The embedded
 * database has one session, within which its own locks exclude nobody.
 */
export function lockSweeps(
  { pool, embedded, dataDir }: Pick<Database, 'pool' | 'embedded'> & { dataDir: string },
  options: { shared: boolean },
): Promise<Unlock | undefined> {
  return embedded
    ? lockFile(join(dataDir, 'sweep.lock'), options)
    : lockDatabase(pool, 'kolmo sweep', options);
}
