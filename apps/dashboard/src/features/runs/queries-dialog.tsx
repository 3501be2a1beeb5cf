import { ArrowLeft } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { Dialog } from '@/components/dialog';
import { Select } from '@/components/field';
import { Pager, useOffset } from '@/components/pager';
import { Loaded } from '@/components/states';
import { AnswerFields, getResultLimit, getPageSize, QueryRow, Ranking } from '@/features/runs/answer';
import { TitledRanking } from '@/features/runs/answer';
import { parseDrill, NO_DRILL, ViewLink, type Drill } from '@/features/runs/drill';
import { formatScore, type Run } from '@/features/runs/run';
import { setParams } from '@/lib/params';

const AnswersQuery = graphql(
  `
    query RunAnswers(
      $collection: String!
      $id: ID!
      $measure: String!
      $metric: String!
      $order: AnswerOrder!
      $class: String
      $found: String
      $first: Int!
      $offset: Int!
      $depth: Int!
    ) {
      collection(name: $collection) {
        run(id: $id) {
          result(measure: $measure) {
            answers(
              metric: $metric
              order: $order
              class: $class
              found: $found
              first: $first
              offset: $offset
            ) {
              totalCount
              nodes {
                ...AnswerFields
              }
            }
          }
        }
      }
    }
  `,
  [AnswerFields],
);

const SideBySideQuery = graphql(
  `
    query RunSideBySide($collection: String!, $id: ID!, $index: Int!, $metric: String!, $depth: Int!) {
      collection(name: $collection) {
        run(id: $id) {
          answers(index: $index) {
            ...AnswerFields
          }
        }
      }
    }
  `,
  [AnswerFields],
);

const TOOLBAR = 'flex flex-wrap items-center gap-2 border-b px-4 pb-3';
const BODY = 'relative flex min-h-0 flex-1 flex-col overflow-y-auto px-4';

function formatTitle({ measure, class: row, found }: Drill): string {
  if (row === undefined) return `Queries under ${measure}`;
  return found === undefined
    ? `“${row}” under ${measure}`
    : `“${row}” finds ${found === null ? 'no label' : `“${found}”`} under ${measure}`;
}

/** The queries behind the figure that the URL names, or one of them under every measure. */
export function QueriesDialog({ run }: { run: Run }): ReactNode {
  const params = useSearchParams();
  const drill = parseDrill(params);
  if (!drill) return null;
  const index = params.get('query');
  return (
    <Dialog
      title={index ? 'One query under each measure' : formatTitle(drill)}
      placement="full"
      onClose={() => setParams(NO_DRILL)}
    >
      {index ? (
        <SideBySide run={run} metric={drill.metric} index={Number(index)} />
      ) : (
        <Queries run={run} drill={drill} />
      )}
    </Dialog>
  );
}

function Queries({ run, drill }: { run: Run; drill: Drill }): ReactNode {
  const params = useSearchParams();
  const { measure, metric, class: row, found } = drill;
  const order = params.get('order') === 'best' ? 'BEST' : 'WORST';
  const offset = useOffset();
  const query = useApi(
    AnswersQuery,
    {
      ...drill,
      collection: run.job.collectionName,
      id: run.id,
      found: found === null ? '' : found,
      order,
      offset,
      first: getPageSize(metric),
      depth: getResultLimit(metric),
    },
    { meta: STEADY },
  );
  const page = query.data?.collection?.run?.result?.answers;
  const isInCell = (classes: string[]): boolean =>
    found ? classes.includes(found) && (found === row || !classes.includes(row!)) : classes.length === 0;
  const renderSelect = (
    name: string,
    label: string,
    value: string,
    options: readonly string[],
  ): ReactNode => (
    <Select
      aria-label={label}
      className="max-w-56"
      value={value}
      onChange={({ target }) => setParams({ [name]: target.value, offset: null }, { replace: true })}
    >
      {options.map((option) => (
        <option key={option} value={option}>
          {name === 'order' ? `${option} first` : option}
        </option>
      ))}
    </Select>
  );
  return (
    <>
      <div className={TOOLBAR}>
        {renderSelect(
          'measure',
          'Measure',
          measure,
          run.results.map((result) => result.measure),
        )}
        {found === undefined && renderSelect('metric', 'Metric', metric, run.metrics)}
        {found === undefined && renderSelect('order', 'Order', order.toLowerCase(), ['worst', 'best'])}
        {found !== undefined && <p className="text-muted">Other results are dimmed.</p>}
        <Pager things="queries" size={getPageSize(metric)} total={page?.totalCount ?? 0} />
      </div>
      <div key={offset} className={BODY}>
        <Loaded query={query} what="the queries">
          {() =>
            page?.nodes.length ? (
              <ul aria-label="Queries" className="divide-y">
                {page.nodes.map((answer) => (
                  <QueryRow
                    key={answer.index}
                    answer={answer}
                    details={
                      <>
                        <p className="tabular-nums">
                          {metric} {formatScore(answer.score)}
                        </p>
                        <ViewLink
                          to={{ query: String(answer.index) }}
                          className="inline-block rounded py-1 font-medium text-accent-ink hover:underline"
                        >
                          Under each measure
                        </ViewLink>
                      </>
                    }
                  >
                    <Ranking answer={answer} isHighlighted={found === undefined ? undefined : isInCell} />
                  </QueryRow>
                ))}
              </ul>
            ) : (
              <p className="m-auto text-muted">This measure has no such queries.</p>
            )
          }
        </Loaded>
      </div>
    </>
  );
}

function SideBySide({ run, metric, index }: { run: Run; metric: string; index: number }): ReactNode {
  const query = useApi(
    SideBySideQuery,
    { collection: run.job.collectionName, id: run.id, index, metric, depth: getResultLimit(metric) },
    { meta: STEADY },
  );
  const answers = query.data?.collection?.run?.answers ?? [];
  return (
    <>
      <div className={TOOLBAR}>
        <Button icon={ArrowLeft} onClick={() => setParams({ query: null })}>
          Queries
        </Button>
      </div>
      <div className={BODY}>
        <Loaded query={query} what="the query">
          {() =>
            answers.length > 0 && (
              <ul>
                <QueryRow answer={answers[0]}>
                  <div className="grid grid-cols-[repeat(auto-fit,minmax(min(100%,19rem),1fr))] gap-5">
                    {answers.map((answer) => (
                      <TitledRanking key={answer.measure} title={answer.measure} {...{ metric, answer }} />
                    ))}
                  </div>
                </QueryRow>
              </ul>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
