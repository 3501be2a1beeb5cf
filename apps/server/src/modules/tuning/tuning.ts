import { createTuning, evaluateTuning, type Classes } from '@kolmo/analysis';
import { KolmoError } from '@kolmo/core';
import type { Measure } from '@kolmo/distance';
import type { Tuning } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobKind } from '../jobs/kind.js';
import { asJobWork } from '../jobs/reporting.js';
import { readLabelClasses } from './repository.js';

/** The tuning that a search under this measure needs: undefined unless the measure is learned. */
export async function loadTuning(
  { db }: Needs<'db'>,
  collection: Collection,
  { learned, spec }: Measure,
): Promise<Tuning | undefined> {
  if (!learned) return undefined;
  const newest = { where: { collectionId: collection.id }, orderBy: { id: 'desc' } } as const;
  const current = await db.prisma.tuning.findFirst({ ...newest, select: { id: true } });
  if (!current) {
    throw new KolmoError(
      'NOT_TUNED',
      `Measure "${spec}" learns from labels, and collection "${collection.name}" has not been tuned. Tune it from its labels first.`,
    );
  }
  // If another tuning has replaced `current` meanwhile, its classes serve.
  return createTuning(String(current.id), async () => {
    const { learned } = await db.prisma.tuning.findFirstOrThrow(newest);
    return (learned as unknown as { classes: Classes }).classes;
  });
}

/** Learns `tuned` from the labels as they are when it starts. */
export const tuningJob: JobKind<object, 'db' | 'indexes'> = {
  name: 'tuning',
  role: 'curator',
  async run({ db, indexes }, job) {
    const { collection } = job;
    const collectionId = collection.id;
    const { classes } = await readLabelClasses(db, collectionId);
    const imageCount = new Set(classes.flat()).size;
    const { index } = await indexes.open(collection);
    const heldOut = await asJobWork(job, (options) => evaluateTuning(index, classes, options));
    const learned = { classes };
    await db.prisma.$transaction(async (tx) => {
      // This throws if the job was cancelled meanwhile.
      await job.progress({ done: { increment: 0 } }, tx);
      await tx.tuning.deleteMany({ where: { collectionId } });
      await tx.tuning.create({
        data: { collectionId, learned, heldOut: { ...heldOut }, labelCount: classes.length, imageCount },
        select: { id: true },
      });
    });
  },
};
