import type { ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { useLatestEvent } from '@/api/subscription';
import { formatScore, getHeadlineMetrics, type ListedRun } from '@/features/runs/run';
import { FigureTable } from '@/features/runs/table';
import { formatCount } from '@/lib/format';
import { JobProgress } from '@/shared/jobs/controls';

const ProgressFields = graphql(`
  fragment RunProgressFields on RunProgress {
    secondsLeft
    measures {
      measure
      queries
      scores {
        metric
        value
      }
    }
  }
`);

const RunEvents = graphql(
  `
    subscription RunEvents($id: ID!) {
      run(id: $id) {
        progress {
          ...RunProgressFields
        }
      }
    }
  `,
  [ProgressFields],
);

const ProgressQuery = graphql(
  `
    query RunProgress($job: ID!) {
      job(id: $job) {
        run {
          progress {
            ...RunProgressFields
          }
        }
      }
    }
  `,
  [ProgressFields],
);

type Progress = ResultOf<typeof ProgressFields>;

/** By subscription, or by polling while that has no connection. */
function useProgress({ id, job }: ListedRun): Progress | undefined {
  const live = useLatestEvent(RunEvents, id)?.run.progress;
  const polled = useApi(
    ProgressQuery,
    { job: job.id },
    { meta: STEADY, enabled: !live, refetchInterval: 2000 },
  );
  return live ?? polled.data?.job?.run?.progress ?? undefined;
}

/** An active run's progress and time left, with Cancel. `detailed` adds the metrics so far. */
export function RunProgress({ run, detailed }: { run: ListedRun; detailed?: boolean }): ReactNode {
  const progress = useProgress(run);
  const metrics = getHeadlineMetrics(run);
  const progressByMeasure = new Map(progress?.measures.map((entry) => [entry.measure, entry]));
  return (
    <>
      <JobProgress
        job={run.job}
        title={progress ? `Scoring ${progress.measures.at(-1)?.measure}` : 'Preparing'}
        secondsLeft={progress?.secondsLeft}
      />
      {detailed && (
        <FigureTable label="Metrics so far" head={['Measure', 'Queries', ...metrics]}>
          {run.measures.map((measure) => {
            const { queries = 0, scores = [] } = progressByMeasure.get(measure) ?? {};
            return (
              <tr key={measure}>
                <th scope="row">{measure}</th>
                <td className="text-muted">
                  {formatCount(queries)} of {formatCount(run.outline.queries)}
                </td>
                {metrics.map((name) => {
                  const score = scores.find(({ metric }) => metric === name);
                  return <td key={name}>{score ? formatScore(score.value) : '–'}</td>;
                })}
              </tr>
            );
          })}
        </FigureTable>
      )}
    </>
  );
}
