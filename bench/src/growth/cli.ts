import assert from 'node:assert/strict';
import { join } from 'node:path';
import { signatureMeasure } from '@kolmo/search';
import { kolmo } from '../common/command.js';
import { cached } from '../scale/cache.js';
import { smallPhotos } from '../scale/photos.js';
import type { Stopwatch } from './stopwatch.js';

/** On a folder that has been read before: the first reading is an import, which is timed as such. */
export async function cliGrowth(watch: Stopwatch): Promise<void> {
  const folder = await smallPhotos(watch.size);
  const search = ['search', join(folder, 'class 0', '0.jpg'), folder, '--json'];
  const cache = await cached(`${signatureMeasure.feature.key} cli ${watch.size}`, (path) =>
    kolmo(search, { KOLMO_CACHE_DIR: path }),
  );
  const env = { KOLMO_CACHE_DIR: cache };
  await kolmo(search, env);
  const found = await watch.all('kolmo search, cached', () => kolmo(search, env));
  assert.equal((JSON.parse(found) as { decoded: number }).decoded, 0);
  await watch.all('kolmo eval of 100 queries, cached', () =>
    kolmo(['eval', folder, '--queries', '100'], env),
  );
}
