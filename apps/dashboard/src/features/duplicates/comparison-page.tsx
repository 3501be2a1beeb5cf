import { Download, GitCompareArrows } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { useCollections } from '@/api/collection-list';
import { getFileUrl } from '@/api/files';
import { graphql } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { isActive, JobFields } from '@/api/job';
import { Button, getButtonClass } from '@/components/button';
import { DownloadLink } from '@/components/download';
import { Select } from '@/components/field';
import { Page, PageBody } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { Tabs } from '@/components/tabs';
import { MatchList, NewImageList } from '@/features/duplicates/comparison-lists';
import { ScanBanner } from '@/features/duplicates/scan-banner';
import { formatInstant } from '@/lib/format';
import { getCollectionHref, setParams } from '@/lib/params';

const Overview = graphql(
  `
    query ComparisonOverview($collection: String!, $against: String!) {
      collection(name: $collection) {
        comparison(against: $against) {
          matchCount
          newCount
          job {
            ...JobFields
          }
        }
      }
    }
  `,
  [JobFields],
);
const Compare = graphql(`
  mutation CompareCollections($collection: String!, $against: String!) {
    compareCollections(collection: $collection, against: $against) {
      id
    }
  }
`);

export function ComparisonPage(): ReactNode {
  const { name: collection } = useCollection();
  const params = useSearchParams();
  const against = params.get('against') ?? '';
  const showsNew = params.get('show') === 'new';
  const otherNames = useCollections()
    .data?.collections.map(({ name }) => name)
    .filter((name) => name !== collection);
  const overview = useApi(Overview, { collection, against }, { enabled: against !== '' });
  const compare = useAction(Compare);
  const { job, matchCount = 0, newCount = 0 } = overview.data?.collection?.comparison ?? {};
  const hasResult = matchCount + newCount > 0;
  const isRunning = Boolean(job && isActive(job));
  const start = {
    needs: 'curator',
    icon: GitCompareArrows,
    busy: compare.isPending || isRunning,
    onClick: () => compare.mutate({ collection, against }),
  } as const;
  const getHref = (show?: string): string =>
    getCollectionHref(collection, 'duplicates', { view: 'compare', against, show });

  const actions = hasResult && (
    <>
      <DownloadLink
        href={getFileUrl('comparison.csv', { collection, against })}
        className={getButtonClass('ghost')}
      >
        <Download />
        <span className="max-sm:sr-only">Export</span>
      </DownloadLink>
      <Button {...start}>
        <span className="max-sm:sr-only">Compare again</span>
      </Button>
    </>
  );
  const introduction = (
    <Empty
      icon={GitCompareArrows}
      title={isRunning ? 'Comparing' : 'See what another collection already has'}
      actions={
        against &&
        !isRunning && (
          <Button variant="primary" {...start}>
            Compare
          </Button>
        )
      }
    >
      {otherNames?.length === 0
        ? 'There is no other collection. Import your archive as one first.'
        : 'Choose your archive. Each image of this collection is listed with its copy there, or as new. Neither collection is changed.'}
    </Empty>
  );
  return (
    <Page
      title="Compare"
      detail={job?.state === 'SUCCEEDED' && `Compared ${formatInstant(job.createdAt)}`}
      actions={actions}
    >
      <label className="flex shrink-0 items-center gap-3 border-b px-4 py-2 font-medium">
        Archive
        <Select
          className="w-64 min-w-0 font-normal"
          value={against}
          onChange={({ target }) => setParams({ against: target.value })}
        >
          <option value="">Choose a collection</option>
          {otherNames?.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </Select>
      </label>
      {job && <ScanBanner scan={job} />}
      {against === '' ? (
        introduction
      ) : (
        <Loaded query={overview} what="the comparison">
          {() =>
            hasResult ? (
              <>
                <Tabs
                  label="Result of the comparison"
                  tabs={[
                    { label: 'Already there', href: getHref(), current: !showsNew, count: matchCount },
                    { label: 'New', href: getHref('new'), current: showsNew, count: newCount },
                  ]}
                />
                <PageBody wide>
                  {showsNew ? (
                    <NewImageList {...{ collection, against }} />
                  ) : (
                    <MatchList {...{ collection, against }} />
                  )}
                </PageBody>
              </>
            ) : (
              introduction
            )
          }
        </Loaded>
      )}
    </Page>
  );
}
