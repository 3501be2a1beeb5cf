/** Runs a search for duplicates on the images of one or more directories. */
import { combineLoaders, copyMeasure, type DuplicateSearch } from '@kolmo/analysis';
import { WorkerPool } from '@kolmo/core/workers';
import type { WorkOptions } from '@kolmo/search';
import { withComparisonCache } from '../cache/comparisons.js';
import { type ImageDirectory, type DirectoryImage, openDirectory } from '../local/directory.js';
import { Progress } from '../terminal/progress.js';

export const UNREAD_REASON = 'The file changed or went away during the search.';

/** An image's id in a search is its index in the list of these. */
export interface SearchedImage {
  readonly directory: ImageDirectory;
  readonly image: DirectoryImage;
}

export async function withDirectory<Result>(
  path: string,
  work: (directory: ImageDirectory) => Promise<Result>,
): Promise<Result> {
  const directory = await openDirectory(path, { measures: [copyMeasure], signatures: false });
  return work(directory).finally(() => directory.close());
}

/** `cacheScope` names the search in the cache of `home`. */
export function runSearch<Result>(
  home: ImageDirectory,
  cacheScope: readonly string[],
  images: readonly SearchedImage[],
  work: (search: DuplicateSearch, options: WorkOptions) => Promise<Result>,
): Promise<Result> {
  const workerPool = new WorkerPool();
  const search: DuplicateSearch = {
    workerPool,
    // Of identical files, the one that was copied mostly has the shortest path.
    entries: images
      .map(({ image: { hash, path } }, id) => ({ id, hash, path }))
      .sort((a, b) => a.path.length - b.path.length),
    load: combineLoaders(
      (id) => images[id].directory,
      (directory) => (measure, ids, background) =>
        directory.load(
          measure,
          ids.map((id) => images[id].image.id),
          background,
        ),
    ),
    async inspectFiles(ids) {
      // With no measure, only the headers are decoded.
      const files = await home.cache.analyser.analyseAll(
        ids.map((id) => images[id].image.source),
        [],
      );
      return files.map((file, index) =>
        'hash' in file && file.hash === images[ids[index]].image.hash ? file : null,
      );
    },
  };
  return withComparisonCache(home.cache.directory, cacheScope, (comparisonStore) =>
    Progress.during('Comparing', images.length, (progress) =>
      work({ ...search, comparisonStore }, { onProgress: (done, total) => progress.update(done, total) }),
    ),
  ).finally(() => workerPool.close());
}
