import { JobState, type FileReportKind } from '../../generated/prisma/client.js';
import { getVisibleJobError, getVisibleJobTitle } from '../../platform/auth/server-paths.js';
import { parseId } from '../../platform/common/text.js';
import { builder, FailureType } from '../../platform/graphql/builder.js';
import { batched, batchedByCollection, type Context } from '../../platform/graphql/context.js';
import {
  PageInfoType,
  parseCursor,
  parsePageSize,
  toPage,
  type Page,
} from '../../platform/graphql/paging.js';
import { ACTIVE_STATES, type Job } from '../../platform/queue/job.js';
import { CollectionType } from '../collections/graphql.js';
import { loadCollectionById, requireCollection, whereAccessible } from '../collections/lookup.js';
import { COUNT_DESCRIPTIONS, COUNT_NAMES, getCounts, type JobCounts } from './counts.js';
import { findJob, requireJob, watchJob } from './lookup.js';
import { readReports, type FileReport, type ReportQuery } from './report-repository.js';

type ReportPage = Page<FileReport> & { totalCount: number };

const loadReports = batched(({ db }, queries: readonly ReportQuery[]) => readReports(db, queries));

async function readReportPage(
  context: Context,
  job: Job,
  kind: FileReportKind,
  { first, after }: { first?: number | null; after?: string | null },
): Promise<ReportPage> {
  const size = parsePageSize(first);
  const query = { jobId: job.id, kind, after: parseCursor(after) ?? '', limit: size + 1 };
  const { rows, totalCount } = await loadReports(context, query);
  return { ...toPage(rows, size, ({ path }) => path), totalCount };
}

const FileReportType = builder.objectRef<FileReport>('FileReport').implement({
  fields: (t) => ({ path: t.exposeString('path'), reason: t.exposeString('reason') }),
});

const FileReportPageType = builder.objectRef<ReportPage>('FileReportPage').implement({
  fields: (t) => ({
    nodes: t.expose('nodes', { type: [FileReportType] }),
    totalCount: t.exposeInt('totalCount'),
    pageInfo: t.expose('pageInfo', { type: PageInfoType }),
  }),
});

const JobCountsType = builder.objectRef<JobCounts>('JobCounts').implement({
  description: 'What a job did to images, over all its attempts. `Job.skippedCount` has the skipped files.',
  fields: (t) =>
    Object.fromEntries(
      COUNT_NAMES.map((name) => [name, t.exposeInt(name, { description: COUNT_DESCRIPTIONS[name] })]),
    ),
});

const JobStateType = builder.enumType('JobState', { values: Object.values(JobState) });

export const JobType = builder.objectRef<Job>('Job').implement({
  description: 'Long work on a collection. It goes on after a restart.',
  fields: (t) => ({
    id: t.exposeID('id'),
    kind: t.exposeString('kind', { description: 'Such as import, rebuild or scan.' }),
    title: t.string({
      description: 'What it does, in a few words.',
      resolve: (job, _, { viewer }) => getVisibleJobTitle(viewer, job),
    }),
    collectionName: t.string({
      resolve: async (job, _, context) => (await loadCollectionById(context, job.collectionId)).name,
    }),
    state: t.expose('state', { type: JobStateType }),
    done: t.exposeInt('done'),
    total: t.exposeInt('total', { nullable: true, description: 'Null until the work has been counted.' }),
    error: t.field({
      type: FailureType,
      nullable: true,
      resolve: (job, _, { viewer }) => getVisibleJobError(viewer, job),
    }),
    counts: t.field({
      type: JobCountsType,
      nullable: true,
      description: 'Null unless the job imports images and has begun to store them.',
      resolve: (job) => (job.counts ? getCounts(job) : null),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    startedAt: t.expose('startedAt', { type: 'DateTime', nullable: true }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
    skippedCount: t.int({
      resolve: async (job, _, context) =>
        (await readReportPage(context, job, 'SKIPPED', { first: 0 })).totalCount,
    }),
    skipped: t.field({
      type: FileReportPageType,
      description: 'Files that were left out, with the cause.',
      args: { first: t.arg.int({ defaultValue: 100 }), after: t.arg.string() },
      resolve: (job, args, context) => readReportPage(context, job, 'SKIPPED', args),
    }),
    notes: t.field({
      type: FileReportPageType,
      description: 'Files that were imported with a remark, or are no longer in the folder.',
      args: { first: t.arg.int({ defaultValue: 100 }), after: t.arg.string() },
      resolve: (job, args, context) => readReportPage(context, job, 'NOTE', args),
    }),
  }),
});

const JobPageType = builder.objectRef<Page<Job>>('JobPage').implement({
  fields: (t) => ({
    nodes: t.expose('nodes', { type: [JobType] }),
    pageInfo: t.expose('pageInfo', { type: PageInfoType }),
  }),
});

const loadActiveJobs = batchedByCollection(({ db }, ids) =>
  db.prisma.job.findMany({
    where: { collectionId: { in: ids }, state: { in: ACTIVE_STATES } },
    orderBy: { id: 'asc' },
  }),
);

builder.objectField(CollectionType, 'activeJobs', (t) =>
  t.field({
    type: [JobType],
    description: 'The jobs that are queued or running.',
    resolve: ({ id }, _, context) => loadActiveJobs(context, id),
  }),
);

builder.queryFields((t) => ({
  job: t.field({
    authScopes: { role: 'reader' },
    type: JobType,
    nullable: true,
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, context) => findJob(context, id),
  }),
  jobs: t.field({
    authScopes: { role: 'reader' },
    type: JobPageType,
    description: 'Newest first.',
    args: {
      collection: t.arg.string(),
      states: t.arg({ type: [JobStateType] }),
      first: t.arg.int({ defaultValue: 50 }),
      after: t.arg.string(),
    },
    async resolve(_, { collection, states, first, after }, context) {
      const size = parsePageSize(first);
      const position = parseCursor(after);
      const jobs = await context.services.db.prisma.job.findMany({
        where: {
          collection: collection
            ? { id: (await requireCollection(context, collection)).id }
            : whereAccessible(context),
          state: states ? { in: states } : undefined,
          id: position ? { lt: parseId(position) } : undefined,
        },
        orderBy: { id: 'desc' },
        take: size + 1,
      });
      return toPage(jobs, size, ({ id }) => String(id));
    },
  }),
}));

builder.subscriptionField('job', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: JobType,
    description: 'The job now and whenever it changes, until it ends.',
    args: { id: t.arg.id({ required: true }) },
    async subscribe(_, { id }, context): Promise<AsyncIterable<Job>> {
      await requireJob(context, id);
      return watchJob(context, id);
    },
    resolve: (job) => job,
  }),
);
