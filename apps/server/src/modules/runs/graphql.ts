import { LIMITS } from '../../platform/common/limits.js';
import { parseId } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import {
  PageInfoType,
  parseCursor,
  parsePageSize,
  toPage,
  type Page,
} from '../../platform/graphql/paging.js';
import { CollectionType } from '../collections/graphql.js';
import { RESTORABLE_MILLISECONDS } from '../collections/repository.js';
import { JobType } from '../jobs/graphql.js';
import { watchJob } from '../jobs/lookup.js';
import { RunType } from './run-type.js';
import { readRuns, requireRun, type Run } from './run.js';
import { formatJobTitle, parseRunName } from './start.js';

const RunPageType = builder.objectRef<Page<Run>>('RunPage').implement({
  fields: (t) => ({
    nodes: t.expose('nodes', { type: [RunType] }),
    pageInfo: t.expose('pageInfo', { type: PageInfoType }),
  }),
});

builder.objectFields(CollectionType, (t) => ({
  run: t.field({
    type: RunType,
    nullable: true,
    args: { id: t.arg.id({ required: true }) },
    resolve: async (collection, { id }, { services }) =>
      (await readRuns(services.db, { id: parseId(id), collectionId: collection.id }))[0],
  }),
  runs: t.field({
    type: RunPageType,
    description: 'Newest first.',
    args: {
      first: t.arg.int({ defaultValue: 50 }),
      after: t.arg.string(),
      deleted: t.arg.boolean({
        defaultValue: false,
        description: 'Lists the runs that `restoreRun` can restore instead.',
      }),
    },
    async resolve({ id: collectionId }, { first, after, deleted }, { services }) {
      const size = parsePageSize(first);
      const position = parseCursor(after);
      const deletedAt = deleted ? { gt: new Date(Date.now() - RESTORABLE_MILLISECONDS) } : null;
      const where = { collectionId, deletedAt, id: position ? { lt: parseId(position) } : undefined };
      return toPage(await readRuns(services.db, where, size + 1), size, ({ id }) => String(id));
    },
  }),
}));

const loadByJob = batched(async ({ db }, jobIds: readonly number[]) => {
  const runs = new Map((await readRuns(db, { jobId: { in: [...jobIds] } })).map((run) => [run.jobId, run]));
  return jobIds.map((id) => runs.get(id));
});

builder.objectField(JobType, 'run', (t) =>
  t.field({
    type: RunType,
    nullable: true,
    description: 'The run that an evaluation job scores, unless it has been deleted.',
    resolve: ({ id }, _, context) => loadByJob(context, id),
  }),
);

builder.mutationFields((t) => ({
  renameRun: t.field({
    authScopes: { role: 'curator' },
    type: RunType,
    args: { id: t.arg.id({ required: true }), name: t.arg.string({ required: true }) },
    async resolve(_, args, context) {
      const run = await requireRun(context, args.id);
      const name = parseRunName(args.name);
      const { prisma } = context.services.db;
      await prisma.$transaction([
        prisma.job.updateMany({ where: { id: run.jobId }, data: { title: formatJobTitle(name) } }),
        prisma.run.updateMany({ where: { id: run.id }, data: { name } }),
      ]);
      return { ...run, name };
    },
  }),
  deleteRun: t.boolean({
    authScopes: { role: 'curator' },
    description: `Cancels its job too. For ${LIMITS.restorableDays} days, \`restoreRun\` undoes it.`,
    args: { id: t.arg.id({ required: true }) },
    async resolve(_, args, context) {
      const { id, jobId } = await requireRun(context, args.id);
      const { services } = context;
      await services.jobs.cancel({ id: jobId });
      await services.db.prisma.run.updateMany({ where: { id }, data: { deletedAt: new Date() } });
      return true;
    },
  }),
  restoreRun: t.field({
    authScopes: { role: 'curator' },
    type: RunType,
    args: { id: t.arg.id({ required: true }) },
    async resolve(_, { id }, context) {
      const run = await requireRun(context, id, { deletedAt: undefined });
      await context.services.db.prisma.run.updateMany({ where: { id: run.id }, data: { deletedAt: null } });
      return { ...run, deletedAt: null };
    },
  }),
}));

builder.subscriptionField('run', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: RunType,
    description: 'The run now and whenever it advances, until its job ends.',
    args: { id: t.arg.id({ required: true }) },
    subscribe: async (_, { id }, context) => watchJob(context, String((await requireRun(context, id)).jobId)),
    resolve: (_, { id }, context) => requireRun(context, id, { deletedAt: undefined }),
  }),
);
