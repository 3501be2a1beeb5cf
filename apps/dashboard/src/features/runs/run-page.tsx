import { CircleAlert, CircleSlash, Trophy } from 'lucide-react';
import Link from 'next/link';
import { useRouter, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { useApi } from '@/api/hooks';
import { isActive } from '@/api/job';
import { Banner } from '@/components/banner';
import { getButtonClass } from '@/components/button';
import { Card } from '@/components/card';
import { Page, PageBody } from '@/components/page';
import { Loaded } from '@/components/states';
import { AdoptButton, getCompareHref, ReportMenu, RunMenu } from '@/features/runs/actions';
import { ByClassCard } from '@/features/runs/by-class';
import { Charts } from '@/features/runs/charts';
import { ConfusionCard } from '@/features/runs/confusion';
import { RunProgress } from '@/features/runs/live';
import { MissingRun } from '@/features/runs/missing-run';
import { QueriesDialog } from '@/features/runs/queries-dialog';
import { ResultsCard } from '@/features/runs/results-table';
import { formatScore, sortByMap, RunQuery, type Run } from '@/features/runs/run';
import { SeriesCard } from '@/features/runs/series';
import { formatInstant, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { RetryButton } from '@/shared/jobs/controls';

export function RunPage(): ReactNode {
  const collection = useCollection().name;
  const id = useSearchParams().get('run') ?? '';
  const router = useRouter();
  const query = useApi(RunQuery, { collection, id });
  const run: Run | null | undefined = query.data?.collection?.run;
  const allRuns = getCollectionHref(collection, 'runs');
  return (
    <Page
      title={run?.name ?? 'Run'}
      detail={run && `Run ${run.id} · ${formatInstant(run.createdAt)}`}
      actions={
        run && (
          <>
            <ReportMenu reports={run.reports} />
            <RunMenu run={run} onDeleted={() => router.replace(allRuns)} />
          </>
        )
      }
    >
      {run && <Interruption run={run} />}
      <PageBody wide>
        <Loaded query={query} what="the run">
          {() => (run ? <RunBody key={run.id} run={run} /> : <MissingRun />)}
        </Loaded>
      </PageBody>
    </Page>
  );
}

function Interruption({ run: { job, results, measures } }: { run: Run }): ReactNode {
  if (job.state !== 'FAILED' && job.state !== 'CANCELLED') return null;
  const failed = job.state === 'FAILED';
  return (
    <Banner
      icon={failed ? CircleAlert : CircleSlash}
      tone={failed ? 'danger' : 'plain'}
      actions={<RetryButton job={job} />}
    >
      <p role="status">
        This run {failed ? 'failed' : 'was cancelled'} with {results.length} of{' '}
        {formatPlural(measures.length, 'measure')} scored. {job.error?.message}
      </p>
    </Banner>
  );
}

function RunBody({ run }: { run: Run }): ReactNode {
  const active = isActive(run.job);
  return (
    <div className="@container mx-auto flex w-full max-w-[100rem] flex-col gap-5">
      {active || run.results.length === 0 ? (
        <Card title={active ? 'Progress' : 'No results'} description={run.outline.description}>
          {active && <RunProgress run={run} detailed />}
        </Card>
      ) : (
        <>
          {run.job.state === 'SUCCEEDED' && run.results.length > 1 && <Winner run={run} />}
          <ResultsCard run={run} />
          <Charts run={run} />
          {run.outline.classes > 0 && (
            <div
              className={`grid items-start gap-5 *:min-w-0 ${run.results.length <= 3 ? '@6xl:grid-cols-2' : ''}`}
            >
              <ByClassCard run={run} />
              <ConfusionCard run={run} />
            </div>
          )}
          {run.job.state === 'SUCCEEDED' && <SeriesCard run={run} />}
          <QueriesDialog run={run} />
        </>
      )}
    </div>
  );
}

function Winner({ run }: { run: Run }): ReactNode {
  const [best, ...others] = sortByMap(run.results);
  const outperformed = best.metrics.find(({ name }) => name === 'mAP')?.beats ?? [];
  const tiedResults = others.filter(({ measure }) => !outperformed.includes(measure));
  const tiedNames =
    tiedResults.length > 3
      ? `${tiedResults.length} others`
      : tiedResults.map(({ measure }) => measure).join(', ');
  return (
    <section
      aria-label="Winner"
      className="flex flex-wrap items-center gap-3 rounded-xl border bg-wash p-4 sm:px-5"
    >
      <Trophy className="size-5 text-accent-ink" />
      <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
        <p className="text-[0.9375rem] font-semibold">
          {best.measure} has the best mAP, {formatScore(best.map ?? 0)}
        </p>
        <p className="text-muted">
          {tiedResults.length === 0
            ? 'Its lead over every other measure is significant.'
            : `These queries cannot tell it from ${tiedNames}.`}
        </p>
      </div>
      <Link href={getCompareHref(run.job.collectionName, run)} className={getButtonClass()}>
        Compare
      </Link>
      <AdoptButton measure={best.measure} winner />
    </section>
  );
}
