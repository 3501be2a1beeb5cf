import { basename } from 'node:path';
import type { Collection } from '../../generated/prisma/client.js';
import { resolveLocation } from '../../platform/common/location.js';
import { normaliseName } from '../../platform/common/text.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES } from '../../platform/queue/job.js';
import { createCollection } from '../collections/repository.js';
import { importJob, startImport } from './import-job.js';
import { resolveLinks } from './roots.js';

/** Creates a collection with `path` as its source. It is named after the directory, with a number if that is taken. */
async function createCollectionForSource(
  services: Needs<'db'>,
  path: string,
  baseName: string,
): Promise<Collection> {
  const collections = await services.db.prisma.collection.findMany({ where: { deletedAt: null } });
  const takenNames = new Set(collections.map(({ name }) => name));
  let name = baseName;
  for (let number = 2; takenNames.has(name); number++) name = `${baseName} ${number}`;
  return createCollection(services, name, { create: { path, keyPrefix: '', labelsFromFolders: true } });
}

/** Queues an import of each directory into the collection that has it as a source, unless one is already active.
 * A directory of `watchedDirectories` becomes a watched source instead, and its watcher imports it. */
export async function importAtStart(
  services: Needs<'db' | 'importRoots' | 'jobs'>,
  directories: readonly string[],
  watchedDirectories: readonly string[],
): Promise<void> {
  const { db, importRoots } = services;
  const watched = new Set(watchedDirectories.map(resolveLocation));
  for (const directory of watched.union(new Set(directories.map(resolveLocation)))) {
    const path = await resolveLinks(directory);
    const hasSource = { sources: { some: { path, removedAt: null } } };
    const hasActiveImport = {
      kind: importJob.name,
      state: { in: ACTIVE_STATES },
      input: { path: ['path'], equals: path },
    };
    // A known source that is offline must not stop the server. Its job will fail with the cause.
    const collection =
      (await db.prisma.collection.findFirst({
        where: { deletedAt: null, OR: [hasSource, { jobs: { some: hasActiveImport } }] },
        orderBy: { id: 'asc' },
      })) ??
      (await createCollectionForSource(
        services,
        await importRoots.require(directory),
        normaliseName(basename(directory)) || 'images',
      ));
    const source = { collectionId: collection.id, path };
    if (
      watched.has(directory) &&
      (await db.prisma.source.updateMany({ where: source, data: { isWatched: true } })).count > 0
    )
      continue;
    if ((await db.prisma.job.count({ where: { collectionId: collection.id, ...hasActiveImport } })) === 0)
      await startImport(services, collection, { path });
  }
}
