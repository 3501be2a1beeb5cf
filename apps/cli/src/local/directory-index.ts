import { WorkerPool } from '@kolmo/core/workers';
import { SearchIndex } from '@kolmo/search';
import { cacheName } from '../cache/directory.js';
import type { ImageDirectory } from './directory.js';

interface SavedIndex {
  /** Stands for the images that it was saved with. */
  digest: string;
  chunks: Uint8Array[];
}

/** Runs `work` on an index of the directory. It comes from the cache, yet answers as a fresh fit would. */
export async function withIndex<Result>(
  { images, cache, load }: ImageDirectory,
  work: (index: SearchIndex) => Promise<Result>,
): Promise<Result> {
  const name = cache.name('index');
  const digest = cacheName(images.map(({ hash }) => hash));
  const saved = cache.directory.readValue<SavedIndex>(name);
  const workerPool = new WorkerPool({ inlineTaskNames: ['findNearest', 'encodeSignatures'] });
  try {
    const index = await SearchIndex.open({ workerPool, load, entries: images, saved: saved?.chunks });
    if (saved && saved.digest !== digest) await index.refit();
    if (index.needsSave || saved?.digest !== digest)
      cache.directory.writeValue(name, { digest, chunks: [...index.save()] });
    return await work(index);
  } finally {
    await workerPool.close();
  }
}
