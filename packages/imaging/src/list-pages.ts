import pMap from 'p-map';
import type { Analyser } from './analyser.js';
import { appendPage } from './base/pages.js';
import { hasImageName } from './folders/names.js';
import type { FoundFile } from './folders/walk.js';

/** Page counts by file version and path. */
export interface PageCountCache {
  get(key: string): number | undefined;
  set(key: string, pageCount: number): unknown;
}

const STACK_NAME = /\.(tiff?|dcm|dicom)$/i;
const CONCURRENCY = 8;

/** Replaces each stack or multi-page document in `files` with its pages, whose keys and paths end in `#page=N`. */
export async function listPages(
  analyser: Analyser,
  files: readonly FoundFile[],
  cache: PageCountCache,
  signal?: AbortSignal,
): Promise<FoundFile[]> {
  async function listFilePages(file: FoundFile): Promise<FoundFile[]> {
    const { key, path, stamp } = file;
    if (hasImageName(key) && !STACK_NAME.test(key)) return [file];
    const cacheKey = `${stamp} ${path}`;
    const pageCount = cache.get(cacheKey) ?? (await analyser.countPages(path));
    if (pageCount !== undefined) cache.set(cacheKey, pageCount);
    if (pageCount === undefined || pageCount === 1) return [file];
    return Array.from({ length: pageCount }, (_, index) => ({
      ...file,
      key: appendPage(key, index + 1),
      path: appendPage(path, index + 1),
    }));
  }
  return (await pMap(files, listFilePages, { concurrency: CONCURRENCY, signal })).flat();
}
