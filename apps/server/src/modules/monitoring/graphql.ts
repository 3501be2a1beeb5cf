import type { RunSchedule } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { parsePageSize } from '../../platform/graphql/paging.js';
import { RunType } from '../runs/run-type.js';
import { requireRun } from '../runs/run.js';
import { getSeriesId, hasDropped, readSeriesPoints, type SeriesPoint } from './series.js';

const ScheduleType = builder.objectRef<RunSchedule>('RunSchedule').implement({
  fields: (t) => ({
    everyMinutes: t.exposeInt('everyMinutes', { nullable: true }),
    afterChanges: t.exposeBoolean('afterChanges'),
    error: t.exposeString('error', { nullable: true, description: 'Why the latest repeat could not start.' }),
  }),
});

const SeriesPointType = builder.objectRef<SeriesPoint>('SeriesPoint').implement({
  description: 'One measure in one run of a series.',
  fields: (t) => ({
    runId: t.id({ resolve: ({ result }) => result.run.id }),
    createdAt: t.field({ type: 'DateTime', resolve: ({ result }) => result.run.createdAt }),
    measure: t.string({ resolve: ({ result }) => result.measure }),
    value: t.float({ resolve: ({ result, metric }) => result.metrics[metric].mean }),
    previousRunId: t.id({ nullable: true, resolve: ({ previous }) => previous?.run.id }),
    dropped: t.boolean({
      description: 'Whether the queries that it shares with the previous run score significantly less.',
      resolve: (point, _, { services, signal }) => hasDropped(services.db, point, signal),
    }),
  }),
});

const loadSchedule = batched(async ({ db }, seriesIds: readonly number[]) => {
  const schedules = await db.prisma.runSchedule.findMany({
    where: { seriesId: { in: [...seriesIds] }, series: { deletedAt: null } },
  });
  return seriesIds.map((id) => schedules.find(({ seriesId }) => seriesId === id));
});

builder.objectFields(RunType, (t) => ({
  seriesId: t.id({ description: 'The first of a run and its repeats.', resolve: getSeriesId }),
  schedule: t.field({
    type: ScheduleType,
    nullable: true,
    resolve: (run, _, context) => loadSchedule(context, getSeriesId(run)),
  }),
  series: t.field({
    type: [SeriesPointType],
    description: 'One metric over the latest finished runs of its series, the oldest first.',
    args: {
      metric: t.arg.string({ required: true, defaultValue: 'mAP' }),
      first: t.arg.int({ defaultValue: 30 }),
    },
    resolve: (run, { metric, first }, { services }) =>
      readSeriesPoints(services.db, run, metric, parsePageSize(first)),
  }),
}));

builder.mutationField('scheduleRun', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: RunType,
    description:
      "Repeats a run at an interval, after changes of the images or ground truth, or both. With neither, it ends the series' schedule.",
    args: {
      id: t.arg.id({ required: true }),
      everyMinutes: t.arg.int(),
      afterChanges: t.arg.boolean({ required: true, defaultValue: false }),
    },
    async resolve(_, { id, everyMinutes = null, afterChanges }, context) {
      const run = await requireRun(context, id);
      const { runSchedule } = context.services.db.prisma;
      if (everyMinutes !== null && everyMinutes < 1)
        throw invalidInput(`Expected 1 or more for "everyMinutes", but received ${everyMinutes}.`);
      const seriesId = getSeriesId(run);
      if (everyMinutes === null && !afterChanges) {
        await runSchedule.deleteMany({ where: { seriesId } });
        return run;
      }
      // The schedule belongs to the first run, so this refuses a series whose first run is deleted.
      await requireRun(context, String(seriesId));
      const settings = { everyMinutes, afterChanges, error: null };
      await runSchedule.upsert({ where: { seriesId }, create: { seriesId, ...settings }, update: settings });
      return run;
    },
  }),
);
