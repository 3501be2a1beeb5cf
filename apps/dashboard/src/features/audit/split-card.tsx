import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { getFileUrl } from '@/api/files';
import { graphql } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { isActive, JobFields } from '@/api/job';
import { usePermission } from '@/api/role';
import { Button, getButtonClass } from '@/components/button';
import { Card } from '@/components/card';
import { DownloadLink } from '@/components/download';
import { FormError, SelectField } from '@/components/field';
import { formatCount, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { toFilterParams } from '@/shared/filter/filter';
import { JobProgress } from '@/shared/jobs/controls';

const SplitQuery = graphql(
  `
    query Split($collection: String!) {
      collection(name: $collection) {
        facet(by: METADATA, path: ["split"]) {
          value
          count
        }
        leaks(field: "split") {
          keys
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

const CreateSplit = graphql(`
  mutation CreateSplit($collection: String!, $ratios: [Float!]!) {
    createSplit(collection: $collection, ratios: $ratios) {
      id
    }
  }
`);

const RATIO_CHOICES = ['80, 20', '90, 10', '50, 50', '80, 10, 10', '70, 15, 15', '60, 20, 20'];

export function SplitCard(): ReactNode {
  const { name: collection } = useCollection();
  const { data, error } = useApi(SplitQuery, { collection });
  const create = useAction(CreateSplit, { inlineError: true });
  const mayTakeFiles = usePermission('curator');
  const [ratios, setRatios] = useState(RATIO_CHOICES[0]);
  const { facet: splits = [], leaks = [] } = data?.collection ?? {};
  const job = data?.jobs.nodes.find(({ kind }) => kind === 'split');
  const isRunning = job !== undefined && isActive(job);
  const renderDownload = (route: string, label: string): ReactNode => (
    <DownloadLink href={getFileUrl(route, { collection, splitField: 'split' })} className={getButtonClass()}>
      {label}
    </DownloadLink>
  );
  return (
    <Card
      title="Split for training"
      description="Divides each label by the same shares, with copies, variants and query groups on one side. It sets the metadata field “split”, which History can undo."
      footer={
        <>
          {splits.length > 0 && renderDownload('splits', 'Export the table')}
          {splits.length > 0 && mayTakeFiles && renderDownload('class-folders', 'Export class folders')}
          <Button
            variant="primary"
            needs="curator"
            busy={create.isPending || isRunning}
            onClick={() => create.mutate({ collection, ratios: ratios.split(',').map(Number) })}
          >
            {splits.length > 0 ? 'Split again' : 'Split'}
          </Button>
        </>
      }
    >
      <div className="max-w-xs">
        <SelectField
          label="Shares in percent"
          value={ratios}
          onChange={({ target }) => setRatios(target.value)}
        >
          {RATIO_CHOICES.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </SelectField>
      </div>
      {splits.length > 0 && (
        <ul aria-label="Splits" className="flex flex-wrap gap-2">
          {splits.map(({ value, count }) => (
            <li key={value}>
              <Link
                href={getCollectionHref(
                  collection,
                  '',
                  toFilterParams({ metadataValues: [{ path: ['split'], anyOf: [value] }] }),
                )}
                prefetch={false}
                className={getButtonClass()}
              >
                {value} <span className="text-muted tabular-nums">{formatCount(count)}</span>
              </Link>
            </li>
          ))}
        </ul>
      )}
      {leaks.length > 0 && (
        <p className="wrap-anywhere text-warning">
          At least {formatPlural(leaks.length, 'set')} of related images {leaks.length > 1 ? 'span' : 'spans'}{' '}
          two splits, such as {leaks[0].keys.slice(0, 3).join(', ')}.
        </p>
      )}
      {isRunning && <JobProgress job={job} />}
      <FormError error={create.error ?? error ?? (job?.error ? new Error(job.error.message) : null)} />
    </Card>
  );
}
