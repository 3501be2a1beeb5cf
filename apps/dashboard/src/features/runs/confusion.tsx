import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Card } from '@/components/card';
import { Select } from '@/components/field';
import { Loaded } from '@/components/states';
import { DrillLink } from '@/features/runs/drill';
import { sortByMap, type Run } from '@/features/runs/run';
import { setParams } from '@/lib/params';

const ConfusionFields = graphql(`
  fragment ConfusionFields on Confusion {
    k
    classes
    cells {
      query
      result
      share
    }
  }
`);

const ConfusionQuery = graphql(
  `
    query RunConfusion($collection: String!, $id: ID!, $measure: String!) {
      collection(name: $collection) {
        run(id: $id) {
          result(measure: $measure) {
            confusion {
              ...ConfusionFields
            }
          }
        }
      }
    }
  `,
  [ConfusionFields],
);

type Confusion = ResultOf<typeof ConfusionFields>;

/** A larger matrix would be illegible. */
const MAX_CLASSES = 24;

/** The classes of the largest cells off the diagonal, and then any others that there is room for. */
function selectVisibleClasses({ classes, cells }: Confusion): number[] {
  const confused = cells.filter(({ query, result }) => query !== result).sort((a, b) => b.share - a.share);
  const selected = new Set([
    ...confused.flatMap(({ query, result }) => [query, result ?? query]),
    ...classes.keys(),
  ]);
  return [...selected].slice(0, MAX_CLASSES).sort((a, b) => a - b);
}

export function ConfusionCard({ run }: { run: Run }): ReactNode {
  const requestedMeasure = useSearchParams().get('matrix');
  const { measure } =
    run.results.find((result) => result.measure === requestedMeasure) ?? sortByMap(run.results)[0];
  const query = useApi(
    ConfusionQuery,
    { collection: run.job.collectionName, id: run.id, measure },
    { meta: STEADY },
  );
  return (
    <Card
      title="Confusion"
      description={`For the queries of each row, the classes of their first ${run.outline.cutoffs.at(-1)} results, in per cent.`}
    >
      <Select
        aria-label="Measure of the confusion matrix"
        className="w-56 max-w-full"
        value={measure}
        onChange={({ target }) => setParams({ matrix: target.value }, { replace: true })}
      >
        {run.results.map((result) => (
          <option key={result.measure}>{result.measure}</option>
        ))}
      </Select>
      <Loaded query={query} what="the matrix">
        {({ collection }) =>
          collection?.run?.result && <Matrix measure={measure} confusion={collection.run.result.confusion} />
        }
      </Loaded>
    </Card>
  );
}

function Matrix({ measure, confusion }: { measure: string; confusion: Confusion }): ReactNode {
  const { k, classes, cells } = confusion;
  const shown = selectVisibleClasses(confusion);
  const columns = cells.some(({ result }) => result === null) ? [...shown, null] : shown;
  const shares = new Map(cells.map(({ query, result, share }) => [`${query} ${result}`, share]));
  const getColumnName = (column: number | null): string => (column === null ? 'no label' : classes[column]);
  return (
    <>
      <div className="relative overflow-x-auto p-0.5">
        <table
          aria-label="Confusion matrix"
          className="border-separate border-spacing-0.5 text-xs tabular-nums"
        >
          <thead>
            <tr>
              <td />
              {columns.map((column) => (
                <th
                  key={column}
                  scope="col"
                  title={getColumnName(column)}
                  className="pb-1 align-bottom font-medium text-muted"
                >
                  <span className="mx-auto block max-h-24 rotate-180 truncate [writing-mode:vertical-rl]">
                    {getColumnName(column)}
                  </span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr key={row}>
                <th
                  scope="row"
                  title={classes[row]}
                  className="max-w-28 truncate pr-2 text-right font-medium"
                >
                  {classes[row]}
                </th>
                {columns.map((column) => {
                  const share = shares.get(`${row} ${column}`);
                  const percent = share && (share < 0.005 ? '<1' : Math.round(100 * share));
                  const hue = row === column ? 'var(--color-accent)' : '#d9480f';
                  return (
                    <td key={column} className="rounded bg-wash p-0">
                      {share ? (
                        <DrillLink
                          drill={{
                            measure,
                            metric: `P@${k}`,
                            class: classes[row],
                            found: column === null ? null : classes[column],
                          }}
                          aria-label={`${percent}% of what ${classes[row]} finds is ${getColumnName(column)}`}
                          className="grid size-8 place-items-center hover:outline-2"
                          // Never so strong that the text on it loses its contrast.
                          style={{
                            backgroundColor: `color-mix(in srgb, ${hue} ${60 * Math.sqrt(share)}%, transparent)`,
                          }}
                        >
                          {percent}
                        </DrillLink>
                      ) : (
                        <span className="block size-8" />
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {shown.length < classes.length && (
        <p className="text-xs text-muted">
          These are the {shown.length} most confused of {classes.length} classes. The report confusion.csv has
          all.
        </p>
      )}
    </>
  );
}
