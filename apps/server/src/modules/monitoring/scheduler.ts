/** Repeats the runs that have a schedule. Every process that runs jobs may call it, and one of them starts each run. */
import type { Collection, RunSchedule } from '../../generated/prisma/client.js';
import { toFailure } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES } from '../../platform/queue/job.js';
import { prepareRun } from '../runs/setup.js';
import { startRun } from '../runs/start.js';
import { readSeriesRuns } from './series.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** The delay after a run doubles with each run of the past hour, so that constant changes start about ten an hour. */
const FIRST_DELAY_MS = 2000;
const MAX_RECENT_RUNS = 12;

/** It rises with every change of images or ground truth. */
function getChangeCount({ revision, truthRevision }: Collection): number {
  return revision + truthRevision;
}

async function repeatIfDue(
  services: Needs<'db' | 'jobs' | 'log'>,
  schedule: RunSchedule,
  collection: Collection,
  signal: AbortSignal,
): Promise<void> {
  const { db, log } = services;
  const { seriesId, everyMinutes, afterChanges, checkedAt } = schedule;
  const runs = await readSeriesRuns(db, seriesId, MAX_RECENT_RUNS);
  const now = Date.now();
  const sinceLastMs = now - Math.max(runs[0].createdAt.getTime(), schedule.error ? checkedAt.getTime() : 0);
  const isPeriodOver = everyMinutes !== null && sinceLastMs >= everyMinutes * MINUTE_MS;
  const delayMs =
    FIRST_DELAY_MS * 2 ** runs.filter(({ createdAt }) => now - createdAt.getTime() < HOUR_MS).length;
  const hasChanged =
    afterChanges && getChangeCount(collection) !== schedule.changeCount && sinceLastMs >= delayMs;
  if (!isPeriodOver && !hasChanged) return;
  // An import that is under way, or the previous run, goes first.
  if (
    (await db.prisma.job.count({
      where: {
        collectionId: collection.id,
        kind: { in: ['import', 'unzip', 'evaluation'] },
        state: { in: ACTIVE_STATES },
      },
    })) > 0
  )
    return;
  const data = { checkedAt: new Date(), changeCount: getChangeCount(collection), error: null };
  if ((await db.prisma.runSchedule.updateMany({ where: { seriesId, checkedAt }, data })).count === 0) return;
  try {
    const [{ options, name, outline }] = runs;
    if (!isPeriodOver) {
      // A refit or an audit raises the count too.
      const { groundTruth } = (await prepareRun(db, collection, options, signal)).outline;
      if (groundTruth.fingerprint === outline.groundTruth.fingerprint) return;
    }
    await startRun(services, collection, options, { name, seriesId, signal });
  } catch (error) {
    signal.throwIfAborted();
    await db.prisma.runSchedule.updateMany({
      where: { seriesId },
      data: { error: toFailure(error, log).message },
    });
  }
}

export async function startDueRuns(
  services: Needs<'db' | 'jobs' | 'log'>,
  signal: AbortSignal,
): Promise<void> {
  const schedules = await services.db.prisma.runSchedule.findMany({
    where: { series: { deletedAt: null, collection: { deletedAt: null } } },
    include: { series: { select: { collection: true } } },
  });
  for (const schedule of schedules) await repeatIfDue(services, schedule, schedule.series.collection, signal);
}
