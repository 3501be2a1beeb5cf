import { useSearchParams } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { Select } from '@/components/field';
import { Loaded } from '@/components/states';
import { DrillLink } from '@/features/runs/drill';
import { formatScore, getHeadlineMetrics, sortByMap, getChartSeries, type Run } from '@/features/runs/run';
import { FigureTable } from '@/features/runs/table';
import { formatCount } from '@/lib/format';
import { setParams } from '@/lib/params';

const ByClassQuery = graphql(`
  query RunByClass($collection: String!, $id: ID!) {
    collection(name: $collection) {
      run(id: $id) {
        results {
          measure
          byClass {
            name
            queries
            scores {
              metric
              value
            }
          }
        }
      }
    }
  }
`);

type Results = NonNullable<NonNullable<ResultOf<typeof ByClassQuery>['collection']>['run']>['results'];

const INITIAL_CLASS_COUNT = 12;
const CLASS_COUNT_INCREMENT = 100;

export function ByClassCard({ run }: { run: Run }): ReactNode {
  const metrics = getHeadlineMetrics(run);
  const requestedMetric = useSearchParams().get('by');
  const metric = metrics.find((name) => name === requestedMetric) ?? metrics.at(-2)!;
  const query = useApi(ByClassQuery, { collection: run.job.collectionName, id: run.id }, { meta: STEADY });
  return (
    <Card title="By class" description="The classes that the best measure finds hardest come first.">
      <Select
        aria-label="Metric by class"
        className="w-32"
        value={metric}
        onChange={({ target }) => setParams({ by: target.value }, { replace: true })}
      >
        {metrics.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <Loaded query={query} what="the classes">
        {({ collection }) => (
          <ClassTable run={run} metric={metric} results={collection?.run?.results ?? []} />
        )}
      </Loaded>
    </Card>
  );
}

function ClassTable({ run, metric, results }: { run: Run; metric: string; results: Results }): ReactNode {
  const [shown, setShown] = useState(INITIAL_CLASS_COUNT);
  const series = getChartSeries(run);
  const classesByMeasure = new Map(results.map(({ measure, byClass }) => [measure, byClass]));
  const getScore = (measure: string, row: number): number =>
    classesByMeasure.get(measure)?.[row].scores.find((score) => score.metric === metric)?.value ?? 0;
  const best = sortByMap(series)[0].measure;
  const rows = (results[0]?.byClass ?? [])
    .map(({ name, queries }, row) => ({ name, queries, row, score: getScore(best, row) }))
    .sort((a, b) => a.score - b.score);
  return (
    <>
      <FigureTable
        label={`${metric} by class`}
        head={['Class', 'Queries', ...series.map(({ measure }) => measure)]}
      >
        {rows.slice(0, shown).map(({ name, queries, row }) => (
          <tr key={name}>
            <th scope="row" title={name} className="max-w-40 truncate">
              {name}
            </th>
            <td className="text-muted">{formatCount(queries)}</td>
            {series.map(({ measure, colour }) => (
              <td key={measure} className="py-1!">
                <DrillLink
                  drill={{ measure, metric, class: name }}
                  className="-mx-1 flex items-center gap-2 px-1 py-0.5"
                >
                  {formatScore(getScore(measure, row))}
                  <span className="h-1.5 w-14 shrink-0 rounded-full bg-line">
                    <span
                      className="block h-full rounded-full"
                      style={{ width: `${100 * getScore(measure, row)}%`, backgroundColor: colour }}
                    />
                  </span>
                </DrillLink>
              </td>
            ))}
          </tr>
        ))}
      </FigureTable>
      {shown < rows.length && (
        <Button onClick={() => setShown(shown + CLASS_COUNT_INCREMENT)}>
          Show more of the {formatCount(rows.length)} classes
        </Button>
      )}
    </>
  );
}
