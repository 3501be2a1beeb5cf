import { TrendingDown } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { CartesianGrid, Line, LineChart, ReferenceDot, Tooltip, XAxis, YAxis } from 'recharts';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { usePermission } from '@/api/role';
import { Card } from '@/components/card';
import { FormError, SelectField } from '@/components/field';
import { AXIS, CHART, TOOLTIP } from '@/features/runs/charts';
import { formatScore, getChartSeries, type Run } from '@/features/runs/run';
import { formatInstant } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';

const SeriesQuery = graphql(`
  query RunSeries($collection: String!, $id: ID!, $metric: String!) {
    collection(name: $collection) {
      run(id: $id) {
        schedule {
          everyMinutes
          afterChanges
          error
        }
        series(metric: $metric) {
          runId
          createdAt
          measure
          value
          previousRunId
          dropped
        }
      }
    }
  }
`);

const ScheduleRun = graphql(`
  mutation ScheduleRun($id: ID!, $everyMinutes: Int, $afterChanges: Boolean!) {
    scheduleRun(id: $id, everyMinutes: $everyMinutes, afterChanges: $afterChanges) {
      id
    }
  }
`);

type Point = NonNullable<NonNullable<ResultOf<typeof SeriesQuery>['collection']>['run']>['series'][number];

const SCHEDULES = [
  { name: 'Never', everyMinutes: null, afterChanges: false },
  { name: 'After imports and edits', everyMinutes: null, afterChanges: true },
  { name: 'Every hour', everyMinutes: 60, afterChanges: false },
  { name: 'Every day', everyMinutes: 24 * 60, afterChanges: false },
  { name: 'Every week', everyMinutes: 7 * 24 * 60, afterChanges: false },
];

/** One metric over a run and its repeats, and the schedule that adds to them. */
export function SeriesCard({ run }: { run: Run }): ReactNode {
  const { name: collection } = useCollection();
  const [metric, setMetric] = useState('mAP');
  const { data, error } = useApi(SeriesQuery, { collection, id: run.id, metric });
  const save = useAction(ScheduleRun, { inlineError: true });
  const maySchedule = usePermission('curator');
  const { schedule, series: points = [] } = data?.collection?.run ?? {};
  const { everyMinutes = null, afterChanges = false } = schedule ?? {};
  const chosenIndex = SCHEDULES.findIndex(
    (choice) => choice.everyMinutes === everyMinutes && choice.afterChanges === afterChanges,
  );
  const chooseSchedule = ({ everyMinutes, afterChanges }: (typeof SCHEDULES)[number]): void =>
    save.mutate({ id: run.id, everyMinutes, afterChanges });
  const drops = points.filter(({ dropped }) => dropped).reverse();
  return (
    <Card title="Over time" description="Repeats of this run score the images and labels as they are then.">
      <div className="grid max-w-lg gap-3 sm:grid-cols-2">
        <SelectField
          label="Repeat"
          disabled={!maySchedule}
          value={chosenIndex}
          onChange={({ target }) => chooseSchedule(SCHEDULES[Number(target.value)])}
        >
          {chosenIndex < 0 && (
            <option value={-1}>
              Every {everyMinutes} minutes{afterChanges && ', and after changes'}
            </option>
          )}
          {SCHEDULES.map(({ name }, index) => (
            <option key={name} value={index}>
              {name}
            </option>
          ))}
        </SelectField>
        <SelectField label="Plot" value={metric} onChange={({ target }) => setMetric(target.value)}>
          {run.metrics.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
      </div>
      {points.some(({ previousRunId }) => previousRunId) && (
        <SeriesChart run={run} metric={metric} points={points} />
      )}
      {drops.length > 0 && (
        <ul aria-label="Significant drops" className="space-y-1">
          {drops.map(({ runId, previousRunId, measure, value, createdAt }) => (
            <li key={runId + measure} className="flex items-center gap-2">
              <TrendingDown className="text-danger" />
              <Link
                className="underline"
                prefetch={false}
                href={getCollectionHref(collection, 'runs/compare', {
                  runA: runId,
                  a: measure,
                  runB: previousRunId,
                  b: measure,
                  metric,
                  show: 'losses',
                })}
              >
                {metric} of {measure} fell to {formatScore(value)} in run {runId}, {formatInstant(createdAt)}
              </Link>
            </li>
          ))}
        </ul>
      )}
      <FormError error={save.error ?? error ?? (schedule?.error ? new Error(schedule.error) : null)} />
    </Card>
  );
}

function SeriesChart({ run, metric, points }: { run: Run; metric: string; points: Point[] }): ReactNode {
  const getTime = ({ createdAt }: Point): number => Date.parse(createdAt);
  const formatTime = (time: unknown): string => formatInstant(new Date(Number(time)).toISOString());
  return (
    <LineChart {...CHART} title={`${metric} over time`}>
      <CartesianGrid stroke="var(--color-line)" vertical={false} />
      <XAxis
        {...AXIS}
        dataKey="time"
        domain={['dataMin', 'dataMax']}
        tickFormatter={formatTime}
        allowDuplicatedCategory={false}
      />
      <YAxis {...AXIS} domain={[0, 'auto']} width={36} />
      <Tooltip {...TOOLTIP} labelFormatter={formatTime} formatter={(value) => formatScore(Number(value))} />
      {getChartSeries(run).map(({ measure, colour }) => (
        <Line
          key={measure}
          name={measure}
          dataKey="value"
          stroke={colour}
          isAnimationActive={false}
          data={points
            .filter((point) => point.measure === measure)
            .map((point) => ({ time: getTime(point), value: point.value }))}
        />
      ))}
      {points
        .filter(({ dropped }) => dropped)
        .map((point) => (
          <ReferenceDot
            key={point.runId + point.measure}
            x={getTime(point)}
            y={point.value}
            r={6}
            fill="var(--color-danger)"
            stroke="none"
          />
        ))}
    </LineChart>
  );
}
