/** Cancelling and retrying a job, which need the role that starts it. */
import { KolmoError } from '@kolmo/core';
import { builder } from '../../platform/graphql/builder.js';
import type { Context } from '../../platform/graphql/context.js';
import { ACTIVE_STATES, RETRYABLE_STATES, type Job } from '../../platform/queue/job.js';
import { createRetryStateError } from '../../platform/queue/queue.js';
import { JobType } from './graphql.js';
import type { JobKind } from './kind.js';
import { requireJob } from './lookup.js';

function getKind({ services }: Context, job: Job): JobKind {
  return services.jobKinds.find(({ name }) => name === job.kind)!;
}

function findRoleError(context: Context, job: Job): KolmoError | undefined {
  const { viewer } = context;
  const { role } = getKind(context, job);
  const isServerAdmin = viewer?.role === 'admin' && !viewer.collectionIds;
  if (role === 'curator' ? viewer && viewer.role !== 'reader' : isServerAdmin) return undefined;
  const key = role === 'admin' ? 'the role admin, for all collections' : 'the role curator';
  return new KolmoError(
    'FORBIDDEN',
    `Cancelling or retrying a job of the kind "${job.kind}" needs a key with ${key}.`,
  );
}

async function findRetryError(context: Context, job: Job): Promise<KolmoError | undefined> {
  if (!RETRYABLE_STATES.includes(job.state)) return createRetryStateError();
  const roleError = findRoleError(context, job);
  if (roleError) return roleError;
  const reason = await getKind(context, job).findObsolescence?.(context.services.db, job);
  return reason ? new KolmoError('WRONG_JOB_STATE', reason) : undefined;
}

builder.objectFields(JobType, (t) => ({
  canCancel: t.boolean({
    description: 'Whether it is active, and your key has the role that starts it.',
    resolve: (job, _, context) => ACTIVE_STATES.includes(job.state) && !findRoleError(context, job),
  }),
  canRetry: t.boolean({
    description: 'Whether `retryJob` would accept it with your key.',
    resolve: async (job, _, context) => !(await findRetryError(context, job)),
  }),
}));

builder.mutationFields((t) => ({
  cancelJob: t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description:
      'Stops a job, with the role that starts it. What it has done stays. A job that has ended is returned as it is.',
    args: { id: t.arg.id({ required: true }) },
    async resolve(_, { id }, context) {
      const job = await requireJob(context, id);
      if (!ACTIVE_STATES.includes(job.state)) return job;
      const error = findRoleError(context, job);
      if (error) throw error;
      await context.services.jobs.cancel({ id: job.id });
      return requireJob(context, id);
    },
  }),
  retryJob: t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description:
      'Resumes a job that failed or was cancelled, with the role that starts it. Refuses a superseded rebuild and a deleted run.',
    args: { id: t.arg.id({ required: true }) },
    async resolve(_, { id }, context) {
      const job = await requireJob(context, id);
      const error = await findRetryError(context, job);
      if (error) throw error;
      return context.services.jobs.retry(job.id);
    },
  }),
}));
