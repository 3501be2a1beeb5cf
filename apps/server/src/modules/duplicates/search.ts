/** Connects a search for duplicates to the stored images of one or more collections. */
import { combineLoaders, type ComparisonStore, type DuplicateSearch } from '@kolmo/analysis';
import { COMPARISON_VERSION, type PairComparison } from '@kolmo/distance';
import { DECODER_VERSION, viewKey } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import type { Database } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { loadFeatures } from '../features/features.js';
import type { ImageFile } from '../images/repository.js';
import { readPairFeatures, writePairFeatures } from './pair-repository.js';
import { findPresentFiles } from './presence.js';

export const UNREAD_REASON =
  'The file is gone or has changed, so its copies were not looked for. Import its folder again.';

export type SearchServiceName =
  'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads' | 'workerPool';

export interface SearchedCollection {
  readonly collection: Collection;
  readonly images: readonly ImageFile[];
}

/** A result is a feature of the pair's first content, so it is removed with that content's other features. */
export function createComparisonStore(db: Database, collections: readonly Collection[]): ComparisonStore {
  const viewKeys = collections.map((collection) => viewKey(getView(collection)));
  const toRow = ([hash, otherHash]: readonly [string, string]): { hash: string; key: string } => ({
    hash,
    key: ['comparison', COMPARISON_VERSION, DECODER_VERSION, otherHash, ...viewKeys.slice(1)].join(' '),
  });
  return {
    readComparisons: async (pairs) =>
      (await readPairFeatures(db, viewKeys[0], pairs.map(toRow))).map((text) =>
        text === null ? undefined : (JSON.parse(text) as PairComparison),
      ),
    writeComparisons: (entries) =>
      writePairFeatures(
        db,
        viewKeys[0],
        entries.map(([pair, result]) => ({ ...toRow(pair), text: JSON.stringify(result) })),
      ),
  };
}

export function createDuplicateSearch(
  services: Needs<SearchServiceName>,
  { signal }: Pick<JobContext<unknown>, 'signal'>,
  searched: readonly SearchedCollection[],
): DuplicateSearch {
  const byId = new Map(
    searched.flatMap(({ collection, images }) =>
      images.map((image) => [image.id, { collection, image }] as const),
    ),
  );
  return {
    workerPool: services.workerPool,
    entries: searched.flatMap(({ images }) => images),
    load: combineLoaders(
      (id) => byId.get(id)!.collection,
      (collection) => (measure, ids) => loadFeatures(services, getView(collection), measure, ids, true),
    ),
    async inspectFiles(ids) {
      const files = ids.map((id) => byId.get(id)!.image);
      const presentIds = await findPresentFiles(services.backgroundAnalyser, files, signal);
      return files.map((file) => (presentIds.has(file.id) ? file : null));
    },
    comparisonStore: createComparisonStore(
      services.db,
      searched.map(({ collection }) => collection),
    ),
  };
}
