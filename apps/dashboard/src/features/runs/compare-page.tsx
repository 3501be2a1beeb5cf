import { keepPreviousData } from '@tanstack/react-query';
import { GitCompareArrows } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { getButtonClass } from '@/components/button';
import { SelectField } from '@/components/field';
import { Page, PageBody } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { Comparison, type Side } from '@/features/runs/comparison';
import { MissingRun } from '@/features/runs/missing-run';
import { sortByMap, RunFields, type ListedRun } from '@/features/runs/run';
import { getCollectionHref, setParams, type Params } from '@/lib/params';

/** The linked runs are read by id, since they may be older than the listed ones. */
const ComparableRunsQuery = graphql(
  `
    query ComparableRuns($collection: String!, $runA: ID!, $runB: ID!) {
      collection(name: $collection) {
        runs(first: 200) {
          nodes {
            ...RunFields
          }
        }
        runA: run(id: $runA) {
          ...RunFields
        }
        runB: run(id: $runB) {
          ...RunFields
        }
      }
    }
  `,
  [RunFields],
);

export function ComparePage(): ReactNode {
  const params = useSearchParams();
  const query = useApi(
    ComparableRunsQuery,
    { collection: useCollection().name, runA: params.get('runA') ?? '', runB: params.get('runB') ?? '' },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page title="Compare measures">
      <PageBody wide>
        <Loaded query={query} what="the runs">
          {({ collection }) => {
            const runs = collection ? [...collection.runs.nodes, collection.runA, collection.runB] : [];
            const runsById = new Map(runs.filter((run) => run !== null).map((run) => [run.id, run]));
            return <Sides allRuns={[...runsById.values()]} />;
          }}
        </Loaded>
      </PageBody>
    </Page>
  );
}

function Sides({ allRuns }: { allRuns: ListedRun[] }): ReactNode {
  const params = useSearchParams();
  const collection = useCollection().name;
  const runs = allRuns.filter(({ results }) => results.length > 0);
  const sides = runs.flatMap((run) => sortByMap(run.results).map(({ measure }): Side => ({ run, measure })));
  const findSide = (letter: string): Side | undefined => {
    const [runId, measure] = [params.get(`run${letter}`), params.get(letter.toLowerCase())];
    return sides.find((side) => side.run.id === runId && (!measure || side.measure === measure));
  };
  for (const letter of ['A', 'B']) {
    const runId = params.get(`run${letter}`);
    if (!runId || findSide(letter)) continue;
    if (!allRuns.some(({ id }) => id === runId)) return <MissingRun />;
    return (
      <Empty icon={GitCompareArrows} title="There is no such result">
        Run {runId} has not scored {params.get(letter.toLowerCase()) ?? 'any measure'}.
      </Empty>
    );
  }
  if (sides.length < 2) {
    return (
      <Empty
        icon={GitCompareArrows}
        title="Nothing to compare yet"
        actions={
          <Link href={getCollectionHref(collection, 'runs/new')} className={getButtonClass('primary')}>
            New run
          </Link>
        }
      >
        Score two measures, in one run or in two.
      </Empty>
    );
  }
  const a = findSide('A') ?? sides[0];
  const b = findSide('B') ?? sides.find((side) => side !== a)!;
  const metrics = a.run.metrics.filter((name) => b.run.metrics.includes(name));
  const metric = metrics.find((name) => name === params.get('metric')) ?? 'mAP';
  const choose = (changes: Params): void =>
    setParams({ runA: a.run.id, a: a.measure, runB: b.run.id, b: b.measure, ...changes, offset: null });
  /** Keeps the side's measure if the new run has it, and otherwise takes that run's best. */
  const chooseRun = ({ measure }: Side, letter: string, runId: string): void => {
    const hasMeasure = sides.some((side) => side.run.id === runId && side.measure === measure);
    choose({ [`run${letter}`]: runId, [letter.toLowerCase()]: hasMeasure ? measure : null });
  };

  const renderFields = (side: Side, letter: string): ReactNode => (
    <>
      <SelectField
        label={`Run ${letter}`}
        value={side.run.id}
        onChange={({ target }) => chooseRun(side, letter, target.value)}
      >
        {runs.map(({ id, name }) => (
          <option key={id} value={id}>
            {id}: {name}
          </option>
        ))}
      </SelectField>
      <SelectField
        label={`Measure ${letter}`}
        value={side.measure}
        onChange={({ target }) => choose({ [letter.toLowerCase()]: target.value })}
      >
        {side.run.results.map(({ measure }) => (
          <option key={measure}>{measure}</option>
        ))}
      </SelectField>
    </>
  );
  return (
    <div className="mx-auto flex w-full max-w-[100rem] flex-1 flex-col gap-5">
      <div className="grid grid-cols-2 gap-3 lg:grid-cols-5">
        {renderFields(a, 'A')}
        {renderFields(b, 'B')}
        <SelectField
          label="Metric"
          value={metric}
          onChange={({ target }) => choose({ metric: target.value })}
        >
          {metrics.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
      </div>
      <Comparison {...{ a, b, metric }} />
    </div>
  );
}
