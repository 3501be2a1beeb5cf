/** Relocates and removes sources. */
import { relative, sep } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { splitPage } from '@kolmo/imaging';
import type { Collection, Source } from '../../generated/prisma/client.js';
import { getVisibleSourcePath } from '../../platform/auth/server-paths.js';
import type { Viewer } from '../../platform/auth/viewer.js';
import { invalidInput } from '../../platform/common/errors.js';
import { joinLocation, resolveLocation } from '../../platform/common/location.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job } from '../../platform/queue/job.js';
import { trashImages } from '../trash/repository.js';
import { getImageSource } from './image-source.js';
import { importJob, startImport } from './import-job.js';
import { passAnnotationsToTwins } from './missing.js';
import { moveSource, sampleSourcePaths } from './repository.js';
import { resolveLinks } from './roots.js';

const RELOCATION_SAMPLE_SIZE = 100;

/** Finds a source by the path that the caller is shown, or by one that resolves to its directory. */
export async function requireSource(
  services: Needs<'db'>,
  viewer: Viewer | undefined,
  collection: Collection,
  path: string,
): Promise<Source> {
  const sources = await services.db.prisma.source.findMany({
    where: { collectionId: collection.id, removedAt: null },
  });
  const paths = [path, await resolveLinks(resolveLocation(path))];
  const source = sources.find(
    (each) => paths.includes(each.path) || getVisibleSourcePath(viewer, each) === path,
  );
  if (source) return source;
  throw new KolmoError(
    'UNKNOWN_SOURCE',
    `Collection "${collection.name}" has no source "${path}". Its field "sources" lists them.`,
  );
}

function cancelImports({ jobs }: Needs<'jobs'>, { collectionId, path }: Source): Promise<void> {
  return jobs.cancel({ collectionId, kind: importJob.name, input: { path: ['path'], equals: path } });
}

/** Refuses a directory that has none of a sample of the source's files, as after a typing error. */
async function requireSourceFiles({ db }: Needs<'db'>, source: Source, directory: string): Promise<void> {
  const sample = await sampleSourcePaths(db, source, RELOCATION_SAMPLE_SIZE);
  const names = sample.map(({ path }) => relative(source.path, splitPage(path).filePath));
  const versions = await Promise.all(
    names.map((name) =>
      getImageSource(directory).readVersion(joinLocation(directory, name.replaceAll(sep, '/'))),
    ),
  );
  if (names.length === 0 || versions.some(Boolean)) return;
  throw invalidInput(
    `"${directory}" has none of the files of "${source.path}", such as "${names[0]}". Nothing was changed. Check "to".`,
  );
}

/** Points a source and its images at another directory, and starts the import that verifies each file. */
export async function relocateSource(
  services: Needs<'db' | 'importRoots' | 'indexes' | 'jobs'>,
  viewer: Viewer | undefined,
  collection: Collection,
  path: string,
  to: string,
): Promise<Job> {
  const source = await requireSource(services, viewer, collection, path);
  const directory = await services.importRoots.requirePasted(to);
  await requireSourceFiles(services, source, directory);
  await cancelImports(services, source);
  await services.indexes.write(collection.id, (change) => moveSource(change, source, directory));
  return startImport(services, collection, { path: directory });
}

/** Moves the images of a source to the trash and returns their count. Restoring one of them restores the source. */
export async function removeSource(
  services: Needs<'db' | 'indexes' | 'jobs'>,
  viewer: Viewer | undefined,
  collection: Collection,
  path: string,
): Promise<number> {
  const source = await requireSource(services, viewer, collection, path);
  await cancelImports(services, source);
  return services.indexes.write(collection.id, async (change) => {
    const images = await change.tx.image.findMany({ where: { sourceId: source.id }, select: { id: true } });
    const ids = images.map(({ id }) => id);
    await passAnnotationsToTwins(change, ids);
    await change.tx.source.update({
      where: { id: source.id },
      data: { removedAt: new Date(), isWatched: false },
    });
    return trashImages(change, ids, 'SOURCE_REMOVED');
  });
}
