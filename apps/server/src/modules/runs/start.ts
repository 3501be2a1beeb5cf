import type { Collection, Prisma } from '../../generated/prisma/client.js';
import { DAY, LIMITS } from '../../platform/common/limits.js';
import { parseName } from '../../platform/common/text.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { RESTORABLE_MILLISECONDS } from '../collections/repository.js';
import { recordImages } from './image-repository.js';
import { runJob } from './run-job.js';
import { readRuns, type Run, type RunOptions } from './run.js';
import { prepareRun } from './setup.js';

const MAX_MEASURES_IN_NAME = 4;

export function parseRunName(text: string): string {
  return parseName(text, "A run's name");
}

export function formatJobTitle(name: string): string {
  return `Evaluation: ${name}`;
}

function createDefaultName(measures: readonly string[]): string {
  const names = [...new Set(measures.map((spec) => spec.split(':')[0]))];
  const spelled = measures.join(', ');
  if (measures.length <= MAX_MEASURES_IN_NAME && spelled.length <= LIMITS.nameCharacters / 2) return spelled;
  const more = names.length > MAX_MEASURES_IN_NAME ? ', …' : '';
  return `${measures.length} measures: ${names.slice(0, MAX_MEASURES_IN_NAME).join(', ')}${more}`;
}

/** Snapshots the collection and queues the job. Invalid options throw here. */
export async function startRun(
  services: Needs<'db' | 'jobs'>,
  collection: Collection,
  input: RunOptions,
  { name: givenName, seriesId, signal }: { name?: string | null; seriesId?: number; signal: AbortSignal },
): Promise<Run> {
  const { db, jobs } = services;
  const chosenName = givenName?.trim() ? parseRunName(givenName) : undefined;
  const prepared = await prepareRun(db, collection, input, signal);
  const { options, outline, truth } = prepared;
  const name = chosenName ?? createDefaultName(options.measures);
  const collectionId = collection.id;
  const recorded = { options, outline, truth, view: collection.view } as unknown as Record<
    'options' | 'outline' | 'truth' | 'view',
    Prisma.InputJsonObject
  >;
  // Short statements rather than one transaction, which on the embedded database every search would wait for.
  const { id } = await db.prisma.run.create({
    data: { collectionId, name, seriesId, ...recorded },
    select: { id: true },
  });
  await recordImages(db, { id, collectionId }, prepared);
  const job = await jobs.add(runJob, { collectionId, title: formatJobTitle(name), input: { runId: id } });
  await db.prisma.run.updateMany({ where: { id }, data: { jobId: job.id } });
  return (await readRuns(db, { id }))[0];
}

/** Removes the runs that can no longer be restored, and those that a crash left half recorded. */
export async function purgeRuns({ db }: Needs<'db'>): Promise<void> {
  const ago = (milliseconds: number): Date => new Date(Date.now() - milliseconds);
  await db.prisma.run.deleteMany({
    where: {
      OR: [{ deletedAt: { lt: ago(RESTORABLE_MILLISECONDS) } }, { jobId: null, createdAt: { lt: ago(DAY) } }],
    },
  });
}
