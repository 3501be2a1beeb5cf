/** Sorting, filtering, auditing, mapping and watching one collection. */
import { listImages } from '@kolmo/imaging';
import { BenchServer } from '../common/server.js';
import { analysedPhotos, smallPhotos } from '../scale/photos.js';
import { fillCollection } from '../scale/stored.js';
import { fillAttributes, measureAttributeRows } from './attributes.js';
import { measureMapRows } from './map.js';
import { COLLECTION, IN, Session } from './session.js';
import type { Stopwatch } from './stopwatch.js';
import { measureWatchingRow } from './watching.js';

export async function measureCurationGrowth(watch: Stopwatch, postgres?: string): Promise<void> {
  const directory = await smallPhotos(watch.size);
  const keys = (await listImages(directory)).files.map(({ key }) => key).sort();
  const server = await BenchServer.create({ allowImport: [directory], postgres });
  const session = new Session(server, watch, keys);
  try {
    await server.stop();
    await fillCollection(server.store, COLLECTION, analysedPhotos(watch.size), directory);
    await fillAttributes(server.store);
    await server.start();
    await session.ask(`{ similar(${IN}, to: { key: "${keys[0]}" }) { exact } }`);
    watch.bystander = () => session.read(`image(key: "${keys[0]}") { labels }`);
    await measureAttributeRows(session);
    await measureMapRows(session);
    await measureWatchingRow(session, directory);
  } finally {
    await server.dispose();
  }
}
