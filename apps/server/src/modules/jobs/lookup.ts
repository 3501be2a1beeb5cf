import { setTimeout as sleep } from 'node:timers/promises';
import { KolmoError } from '@kolmo/core';
import { parseId } from '../../platform/common/text.js';
import type { Context } from '../../platform/graphql/context.js';
import { ACTIVE_STATES, type Job } from '../../platform/queue/job.js';
import { whereAccessible } from '../collections/lookup.js';

const UPDATE_INTERVAL_MS = 100;

export function findJob(context: Context, id: string): Promise<Job | null> {
  return context.services.db.prisma.job.findFirst({
    where: { id: parseId(id), collection: whereAccessible(context) },
  });
}

export async function requireJob(context: Context, id: string): Promise<Job> {
  const job = await findJob(context, id);
  if (!job) throw new KolmoError('UNKNOWN_JOB', `There is no job "${id}". The query "jobs" lists them.`);
  return job;
}

/** The job now and after each change, until it ends or the caller has gone. */
export async function* watchJob(context: Context, id: string): AsyncGenerator<Job> {
  const { services, signal } = context;
  let shown = '';
  while (!signal.aborted) {
    const updates = services.jobs.news(parseId(id), signal);
    const job = await findJob(context, id);
    if (!job) return;
    const current = `${job.state} ${job.done} ${job.total}`;
    if (current !== shown) yield job;
    if (!ACTIVE_STATES.includes(job.state)) return;
    shown = current;
    await Promise.all([updates, sleep(UPDATE_INTERVAL_MS)]);
  }
}
