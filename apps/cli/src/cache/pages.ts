import { type FoundFile, listPages } from '@kolmo/imaging';
import type { FeatureCache } from './features.js';

/** Replaces stacks with their pages. Only new and changed files are read to count them. */
export async function listCachedPages(
  files: readonly FoundFile[],
  cache: FeatureCache,
): Promise<FoundFile[]> {
  // The prefix makes a new decoder version discard the counts.
  const name = cache.name('contents', 'page counts');
  const previous = cache.directory.readValue<Map<string, number>>(name);
  const current = new Map<string, number>();
  const pages = await listPages(cache.analyser, files, {
    get: (key) => previous?.get(key),
    set: (key, pageCount) => current.set(key, pageCount),
  });
  cache.directory.writeValue(name, current);
  return pages;
}
