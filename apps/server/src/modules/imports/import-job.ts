/**
 * Brings a collection up to date with a directory: list it, plan, apply the plan, add the new files, settle the
 * missing ones, refit. Each batch commits with its count, and a second attempt plans again from the database.
 */
import { existsSync } from 'node:fs';
import { KolmoError } from '@kolmo/core';
import type { Listing } from '@kolmo/imaging';
import type { Collection, Source } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job } from '../../platform/queue/job.js';
import type { Change } from '../images/change.js';
import type { JobKind } from '../jobs/kind.js';
import { writeReports } from '../jobs/report-repository.js';
import { getDirectoryLabellings } from '../labels/directory-labels.js';
import { addLabels } from '../labels/labels.js';
import { updateContents } from '../uploads/repository.js';
import { queueEncoding } from '../vectors/encode-job.js';
import { analyseFiles } from './analyse-files.js';
import { applyPlan, getBatchRules, isRefused, toImportedFile } from './apply-plan.js';
import { countPlan } from './count-plan.js';
import { mergeFromTrash, settleMissing } from './missing.js';
import { applyStackSetting } from './pages.js';
import { planImport, type ImportInput, type ImportJob, type ImportPlan } from './plan.js';
import { findMergeableInTrash, markMissing } from './repository.js';
import { createOfflineError } from './roots.js';
import { toSourceFile } from './stored-images.js';
import { writeBatch } from './write-batch.js';

export const importJob: JobKind<
  ImportInput,
  'backgroundAnalyser' | 'db' | 'importRoots' | 'indexes' | 'jobs' | 'tasks' | 'workerPool'
> = {
  name: 'import',
  role: 'admin',
  async findObsolescence(db, { id, collectionId }) {
    const { path } = (await db.prisma.job.findUniqueOrThrow({ where: { id } }))
      .input as unknown as ImportInput;
    const removedCount = await db.prisma.source.count({
      where: { collectionId, path, removedAt: { not: null } },
    });
    return removedCount > 0 ? 'Its folder has been removed or relocated. Import the folder anew.' : undefined;
  },
  async run(services, job) {
    const { collection, input } = job;
    const { indexes } = services;
    const listing = await listSource(services, job);
    const location = { collectionId: collection.id, path: input.path };
    const storedSource = await services.db.prisma.source.upsert({
      where: { collectionId_path: location },
      create: { ...location, keyPrefix: '', labelsFromFolders: input.labelsFromFolders ?? true },
      update: { removedAt: null },
    });
    const listedFiles = await applyStackSetting(services, job, listing.files);
    const total = listedFiles.length;
    await job.progress({ total });

    const plan = await planImport(services, job, storedSource, listedFiles.map(toSourceFile));
    await indexes.write(collection.id, async (change) => {
      const { tx } = change;
      const matchedCount = total - plan.comparisons.length - plan.newFiles.length;
      await job.progress({ done: matchedCount }, tx);
      await countPlan(tx, job.id, plan, matchedCount);
      await tx.fileReport.deleteMany({ where: { jobId: job.id, kind: 'SKIPPED' } });
      await writeReports(tx, job.id, 'SKIPPED', listing.skipped);
      await applyPlan(change, job, plan);
      if (plan.source.labelsFromFolders && !storedSource.labelsFromFolders) await labelMatches(change, plan);
    });

    const newFiles = plan.newFiles.filter((file) => !isRefused(plan, file));
    for await (const { files, outcomes, view } of analyseFiles(services, job, newFiles)) {
      const imported = files.map((file, index) => toImportedFile(plan, file, outcomes[index]));
      await indexes.write(collection.id, (change) =>
        writeBatch(change, job, imported, { ...getBatchRules(plan), view }),
      );
    }
    if (plan.missingImages.length > 0)
      await indexes.write(collection.id, (change) => settleMissing(change, job, plan));
    const mergeableIds = await findMergeableInTrash(services.db, collection.id);
    if (mergeableIds.length > 0)
      await indexes.write(collection.id, (change) => mergeFromTrash(change, mergeableIds));
    await retireReplacedSources(services, plan);
    await refreshFeatures(services, job, plan);
    await queueEncoding(services, collection);
    // After a few files, the index's maintenance refits if it is due.
    if (!input.changedPaths) await indexes.refit(collection.id);
  },
};

/** If a source's directory is unreadable or has no image, its images are marked as missing and the job fails. */
async function listSource(
  { db, importRoots, indexes }: Needs<'db' | 'importRoots' | 'indexes'>,
  job: ImportJob,
): Promise<Listing> {
  const { collection, input, signal } = job;
  const where = { collectionId: collection.id, path: input.path, images: { some: {} } };
  const findSource = (): Promise<Source | null> => db.prisma.source.findFirst({ where });
  try {
    if (input.changedPaths) await importRoots.requireMounted(input.path);
    const listing = await importRoots.listImages(input.path, signal, input.changedPaths);
    if (listing.files.length === 0 && !input.changedPaths && (await findSource()))
      throw createOfflineError(input.path);
    return listing;
  } catch (error) {
    const source = error instanceof KolmoError && error.code === 'UNREADABLE_FOLDER' && (await findSource());
    if (source) await indexes.write(collection.id, (change) => markMissing(change, { sourceId: source.id }));
    throw error;
  }
}

async function labelMatches({ tx, collection }: Change, { matches }: ImportPlan): Promise<void> {
  const files = [...matches].map(([{ id }, { relative }]) => ({ id, path: relative }));
  await addLabels(tx, collection.id, getDirectoryLabellings(files), 'IMPORTED');
}

/** Removes the sources that this one has replaced, once they have neither an image nor a directory. */
async function retireReplacedSources({ db }: Needs<'db'>, { replacedSources }: ImportPlan): Promise<void> {
  for (const { id, path } of replacedSources) {
    if (existsSync(path)) continue;
    await db.prisma.source.updateMany({
      where: { id, images: { none: {} } },
      data: { removedAt: new Date() },
    });
  }
}

/** Decodes the unchanged files whose signature or miniature is absent, as after a view change while offline. */
async function refreshFeatures(
  services: Needs<'backgroundAnalyser' | 'db' | 'indexes' | 'tasks'>,
  job: ImportJob,
  { matches, edits }: ImportPlan,
): Promise<void> {
  const staleImages = new Map(
    [...matches]
      .filter(([image]) => !edits.has(image) && !(image.hasSignature && image.hasMiniature))
      .map(([image, file]) => [file, image]),
  );
  for await (const { files, outcomes } of analyseFiles(services, job, [...staleImages.keys()])) {
    const updates = files.flatMap((file, index) => {
      const [{ id, hash, hasSignature }, analysis] = [staleImages.get(file)!, outcomes[index]];
      return !hasSignature && 'hash' in analysis && analysis.hash === hash
        ? { id, expectedHash: hash, analysis }
        : [];
    });
    if (updates.length > 0)
      await services.indexes.write(job.collection.id, (change) => updateContents(change, updates));
  }
}

export function startImport(
  { jobs }: Needs<'jobs'>,
  collection: Collection,
  input: ImportInput,
): Promise<Job> {
  return jobs.add(importJob, {
    collectionId: collection.id,
    title: `Import ${input.changedPaths ? 'changes in ' : ''}${input.path}`,
    input,
  });
}
