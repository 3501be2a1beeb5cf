import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { Warning } from '@/components/field';
import { Pager, useOffset } from '@/components/pager';
import { Loaded } from '@/components/states';
import { AdoptButton } from '@/features/runs/actions';
import { AnswerFields, getResultLimit, getPageSize, QueryRow } from '@/features/runs/answer';
import { TitledRanking } from '@/features/runs/answer';
import { formatScore, type ListedRun } from '@/features/runs/run';
import { formatCount } from '@/lib/format';
import { setParams } from '@/lib/params';

const CompareQuery = graphql(
  `
    query CompareMeasures(
      $a: RunMeasure!
      $b: RunMeasure!
      $metric: String!
      $outcome: Outcome
      $first: Int!
      $offset: Int!
      $depth: Int!
    ) {
      compareMeasures(a: $a, b: $b, metric: $metric, outcome: $outcome, first: $first, offset: $offset) {
        sameGroundTruth
        sameProtocol
        test {
          queries
          wins
          ties
          losses
          adjustedP
          significant
          difference {
            mean
            low
            high
          }
        }
        pairs {
          a {
            ...AnswerFields
          }
          b {
            ...AnswerFields
          }
        }
      }
    }
  `,
  [AnswerFields],
);

type Compared = ResultOf<typeof CompareQuery>['compareMeasures'];

export interface Side {
  run: ListedRun;
  measure: string;
}

const OUTCOMES = [
  { outcome: 'WIN', count: 'wins', label: 'A wins', fill: 'bg-accent' },
  { outcome: 'TIE', count: 'ties', label: 'Ties', fill: 'bg-edge' },
  { outcome: 'LOSS', count: 'losses', label: 'B wins', fill: 'bg-[#e0700b]' },
] as const;

export function Comparison({ a, b, metric }: { a: Side; b: Side; metric: string }): ReactNode {
  const params = useSearchParams();
  const chosen = OUTCOMES.find(({ count }) => count === params.get('show'));
  const offset = useOffset();
  const query = useApi(
    CompareQuery,
    {
      a: { run: a.run.id, measure: a.measure },
      b: { run: b.run.id, measure: b.measure },
      metric,
      outcome: chosen?.outcome,
      first: getPageSize(metric),
      offset,
      depth: getResultLimit(metric),
    },
    { meta: STEADY },
  );
  const names = [a, b].map(({ run, measure }) =>
    a.run.id === b.run.id ? measure : `${measure} of run ${run.id}`,
  );
  return (
    <Loaded query={query} what="the comparison">
      {({ compareMeasures: compared }) => (
        <>
          <Verdict {...{ compared, names, metric }} sides={[a, b]} shown={chosen?.count} />
          <section>
            <div className="flex items-center border-b pb-2">
              <h2 className="text-[0.9375rem] font-semibold">
                {chosen?.label ?? 'The queries that differ most'}
              </h2>
              <Pager
                things="queries"
                size={getPageSize(metric)}
                total={chosen ? compared.test[chosen.count] : compared.test.wins + compared.test.losses}
              />
            </div>
            {compared.pairs.length === 0 && <p className="py-4 text-muted">There are none.</p>}
            <ul aria-label="Queries" className="divide-y empty:hidden">
              {compared.pairs.map((pair) => (
                <QueryRow key={pair.a.index} answer={pair.a}>
                  <div className="grid gap-x-6 gap-y-3 lg:grid-cols-2">
                    {[pair.a, pair.b].map((answer, side) => (
                      <TitledRanking key={side} title={names[side]} {...{ metric, answer }} />
                    ))}
                  </div>
                </QueryRow>
              ))}
            </ul>
          </section>
        </>
      )}
    </Loaded>
  );
}

interface VerdictProps {
  compared: Compared;
  sides: Side[];
  names: string[];
  metric: string;
  shown?: string;
}

function Verdict({
  compared: { test, sameGroundTruth, sameProtocol },
  sides,
  names,
  metric,
  shown,
}: VerdictProps): ReactNode {
  const { mean, low, high } = test.difference;
  const [betterName, worseName] = mean >= 0 ? names : names.toReversed();
  const p = test.adjustedP < 0.001 ? 'p < 0.001' : `p = ${formatScore(test.adjustedP)}`;
  const [viewA, viewB] = sides.map(({ run }) => run.outline.view);
  const caveats = [
    !sameGroundTruth && 'different images or ground truth',
    viewA !== viewB ? 'different views' : sameGroundTruth && !sameProtocol && 'different protocols',
  ].filter(Boolean);
  const betterMeasure = sides[mean >= 0 ? 0 : 1].measure;
  const adoption = mean !== 0 && sides[0].measure !== sides[1].measure && (
    <>
      <p className="min-w-0 flex-1 self-center wrap-anywhere">
        {betterMeasure} is ahead{!test.significant && ', but not significantly'}.
      </p>
      <AdoptButton measure={betterMeasure} winner />
    </>
  );
  return (
    <Card
      footer={adoption}
      title={test.significant ? `${betterName} scores higher than ${worseName}` : 'No significant difference'}
      description={`A − B in ${metric} is ${formatScore(mean)} (95% interval ${formatScore(low)} to ${formatScore(high)}; ${p}). Shared queries: ${formatCount(test.queries)}.`}
    >
      {caveats.length > 0 && (
        <Warning>
          These runs had {caveats.join(' and ')}, so a difference may not be due to the measures.
        </Warning>
      )}
      <ul aria-label="Protocols" className="space-y-1 text-xs text-muted">
        {[...new Map(sides.map(({ run }) => [run.id, run.outline.description]))].map(([id, description]) => (
          <li key={id}>
            Run {id}: {description}
          </li>
        ))}
      </ul>
      <div className="flex h-2 overflow-hidden rounded-full">
        {OUTCOMES.map(({ count, fill }) => (
          <div key={count} className={fill} style={{ flexGrow: test[count] }} />
        ))}
      </div>
      <div className="flex flex-wrap justify-between">
        {OUTCOMES.map(({ count, label, fill }) => (
          <Button
            key={count}
            variant="ghost"
            className="px-2 tabular-nums"
            aria-pressed={shown === count}
            onClick={() => setParams({ show: shown === count ? null : count, offset: null })}
          >
            <span className={`size-2.5 rounded-full ${fill}`} />
            {label} <span className="text-ink">{formatCount(test[count])}</span>
          </Button>
        ))}
      </div>
    </Card>
  );
}
