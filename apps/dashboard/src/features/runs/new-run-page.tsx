import { keepPreviousData } from '@tanstack/react-query';
import { Play, Plus, X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { useCollection } from '@/api/collection';
import { graphql, type VariablesOf } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { useMeasures } from '@/api/measures';
import { Button, IconButton } from '@/components/button';
import { Card } from '@/components/card';
import { FormError, TextField } from '@/components/field';
import { Page, PageBody } from '@/components/page';
import { Loaded } from '@/components/states';
import { ProtocolFields, type RunOptions } from '@/features/runs/protocol-fields';
import { formatDuration, formatPlural } from '@/lib/format';
import { getRunHref } from '@/lib/params';
import { MeasureForm } from '@/shared/measures/measure-form';
import { parseSpec, formatSpec } from '@/shared/measures/spec';

const EstimateQuery = graphql(`
  query RunEstimate($collection: String!, $measures: [String!]!, $cutoffs: [Int!], $options: RunOptions) {
    collection(name: $collection) {
      runEstimate(measures: $measures, cutoffs: $cutoffs, options: $options) {
        measures
        seconds
        outline {
          description
        }
      }
    }
  }
`);

const StartRun = graphql(`
  mutation StartRun(
    $collection: String!
    $measures: [String!]!
    $cutoffs: [Int!]
    $options: RunOptions
    $name: String
  ) {
    startEvaluation(
      collection: $collection
      measures: $measures
      cutoffs: $cutoffs
      options: $options
      name: $name
    ) {
      id
    }
  }
`);

type RunSetup = VariablesOf<typeof EstimateQuery>;

/** Kolmo's own measure, the papers' quickest, and a classic baseline. */
const FIRST_MEASURES = ['auto', 'jpeg', 'rgb'];
const INPUT_DEBOUNCE_MS = 300;

export function NewRunPage(): ReactNode {
  return (
    <Page title="New run">
      <Loaded query={useMeasures()} what="the measures">
        {() => <RunForm />}
      </Loaded>
    </Page>
  );
}

function RunForm(): ReactNode {
  const collection = useCollection().name;
  const router = useRouter();
  const [rows, setRows] = useState(() => FIRST_MEASURES.map((spec, id) => ({ id, draft: parseSpec(spec) })));
  const [cutoffs, setCutoffs] = useState('');
  const [options, setOptions] = useState<RunOptions>({});
  const [name, setName] = useState('');
  const start = useAction(StartRun, {
    onDone: ({ startEvaluation }) => router.push(getRunHref(collection, startEvaluation.id)),
  });
  const setup: RunSetup = {
    collection,
    measures: rows.map(({ draft }) => formatSpec(draft)),
    cutoffs: cutoffs.match(/\d+/g)?.map(Number) ?? [],
    options,
  };
  const addRow = (): void =>
    setRows([...rows, { id: (rows.at(-1)?.id ?? 0) + 1, draft: parseSpec('context') }]);
  return (
    <form
      aria-label="New run"
      className="flex min-h-0 flex-1 flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        // The form stays on screen until the run's page has loaded.
        if (!start.isSuccess) start.mutate({ ...setup, name });
      }}
    >
      <PageBody>
        <Card
          title="Measures"
          description="Give an option several values to sweep it: each combination is scored."
        >
          <ul className="divide-y rounded-lg border empty:hidden">
            {rows.map((row, index) => (
              <li key={row.id} className="flex gap-2 p-3">
                <div className="min-w-0 flex-1">
                  <MeasureForm
                    forRun
                    label={`Measure ${index + 1}`}
                    value={row.draft}
                    onChange={(draft) => setRows(rows.with(index, { ...row, draft }))}
                  />
                </div>
                <IconButton
                  icon={X}
                  label={`Remove measure ${index + 1}`}
                  className="mt-6.5"
                  onClick={() => setRows(rows.toSpliced(index, 1))}
                />
              </li>
            ))}
          </ul>
          <Button icon={Plus} onClick={addRow}>
            Add a measure
          </Button>
        </Card>
        <Card
          title="Protocol"
          description="By default, each labelled image is a query against all the others."
        >
          <ProtocolFields value={options} onChange={setOptions}>
            <TextField
              label="Cut-offs"
              hint="The numbers of results to score."
              placeholder="4, 8, 20"
              pattern="[0-9,; ]*"
              title="Whole numbers, such as 4, 8, 20"
              value={cutoffs}
              onChange={({ target }) => setCutoffs(target.value)}
            />
          </ProtocolFields>
        </Card>
        <TextField
          label="Name"
          placeholder="after its measures"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </PageBody>
      <div className="border-t">
        <div className="mx-auto flex min-h-16 max-w-3xl items-center gap-4 px-4 py-3 sm:px-6">
          <div className="min-w-0 flex-1">
            <Estimate setup={setup} />
          </div>
          <Button
            needs="curator"
            type="submit"
            variant="primary"
            icon={Play}
            busy={start.isPending || start.isSuccess}
          >
            Start
          </Button>
        </div>
      </div>
    </form>
  );
}

/** What the run would do and how long it would take, or why it would be refused. */
function Estimate({ setup }: { setup: RunSetup }): ReactNode {
  const typed = JSON.stringify(setup);
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(setSettled, INPUT_DEBOUNCE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  const { data, error } = useApi(EstimateQuery, JSON.parse(settled) as RunSetup, {
    meta: STEADY,
    placeholderData: keepPreviousData,
  });
  if (error) return <FormError error={error} />;
  const estimate = data?.collection?.runEstimate;
  return (
    <div role="status">
      <p className="font-medium">
        {estimate
          ? `${formatPlural(estimate.measures.length, 'measure')}, about ${formatDuration(estimate.seconds)}`
          : 'Estimating…'}
      </p>
      <p className="text-xs text-muted">{estimate?.outline.description}</p>
    </div>
  );
}
