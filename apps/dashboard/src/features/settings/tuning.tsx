import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { isActive, JobFields } from '@/api/job';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { FormError } from '@/components/field';
import { formatInstant, formatPlural } from '@/lib/format';
import { JobProgress } from '@/shared/jobs/controls';
import { useSetDefaultMeasure } from '@/shared/measures/default-measure';

const TuningQuery = graphql(
  `
    query CollectionTuning($collection: String!) {
      collection(name: $collection) {
        tuning {
          createdAt
          labelCount
          imageCount
          heldOut {
            queries
            cutoff
            auto
            tuned
            gain
          }
        }
      }
      jobs(collection: $collection, first: 20) {
        nodes {
          ...JobFields
        }
      }
    }
  `,
  [JobFields],
);

const StartTuning = graphql(`
  mutation StartTuning($collection: String!) {
    startTuning(collection: $collection) {
      id
    }
  }
`);

type Tuning = NonNullable<NonNullable<ResultOf<typeof TuningQuery>['collection']>['tuning']>;

export function TuningCard(): ReactNode {
  const { name: collection, defaultMeasure } = useCollection();
  const { data, error } = useApi(TuningQuery, { collection });
  const start = useAction(StartTuning, { inlineError: true });
  const adopt = useSetDefaultMeasure();
  const tuning = data?.collection?.tuning;
  const job = data?.jobs.nodes.find(({ kind }) => kind === 'tuning');
  const running = job !== undefined && isActive(job);
  const failure = job?.error ? new Error(job.error.message) : null;
  return (
    <Card
      title="Tune from labels"
      description="Learns what sets your labels apart, as the measure “tuned”. The measure “auto” never sees labels."
      footer={
        <>
          {tuning && defaultMeasure !== 'tuned' && (
            <Button
              needs="curator"
              busy={adopt.isPending}
              onClick={() => adopt.mutate({ collection, measure: 'tuned' })}
            >
              Make it the default
            </Button>
          )}
          <Button
            variant={tuning ? 'secondary' : 'primary'}
            icon={SlidersHorizontal}
            needs="curator"
            busy={start.isPending || running}
            onClick={() => start.mutate({ collection })}
          >
            {tuning ? 'Tune again' : 'Tune'}
          </Button>
        </>
      }
    >
      {tuning && <TuningGain tuning={tuning} />}
      {running && <JobProgress job={job} />}
      <FormError error={start.error ?? adopt.error ?? error ?? failure} />
    </Card>
  );
}

function TuningGain({
  tuning: { createdAt, labelCount, imageCount, heldOut },
}: {
  tuning: Tuning;
}): ReactNode {
  const { queries, cutoff, auto, tuned, gain } = heldOut;
  const figures = {
    auto: auto.toFixed(3),
    tuned: tuned.toFixed(3),
    gain: `${gain < 0 ? '−' : '+'}${Math.abs(gain).toFixed(3)}`,
  };
  return (
    <>
      <dl className="grid grid-cols-3 divide-x rounded-lg border">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name} className="px-3 py-2">
            <dt className="text-xs text-muted">{name}</dt>
            <dd className="text-lg font-semibold tabular-nums">{figure}</dd>
          </div>
        ))}
      </dl>
      <p className="text-xs text-muted">
        Precision at {cutoff} on {formatPlural(queries, 'image')} that a trial fit did not see. Learned from{' '}
        {formatPlural(labelCount, 'label')} on {formatPlural(imageCount, 'image')}, {formatInstant(createdAt)}
        .{gain <= 0 && ' Tuning does not help here. More labels may change that.'}
      </p>
    </>
  );
}
