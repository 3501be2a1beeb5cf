import { Copy, Download, GitCompareArrows, ScanSearch } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { getFileUrl } from '@/api/files';
import { graphql } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { isActive, JobFields } from '@/api/job';
import { Button, getButtonClass } from '@/components/button';
import { DownloadLink } from '@/components/download';
import { Keys } from '@/components/keys';
import { Page } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { Tabs } from '@/components/tabs';
import { ComparisonPage } from '@/features/duplicates/comparison-page';
import { GroupList } from '@/features/duplicates/group-list';
import { ScanBanner } from '@/features/duplicates/scan-banner';
import { VariantList } from '@/features/duplicates/variant-list';
import { formatInstant } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';

const Overview = graphql(
  `
    query DuplicateOverview($collection: String!) {
      collection(name: $collection) {
        duplicateScan {
          ...JobFields
        }
        variantSetCount
        duplicateCounts {
          open
          kept
          dismissed
        }
      }
    }
  `,
  [JobFields],
);
const Find = graphql(`
  mutation FindDuplicates($collection: String!) {
    findDuplicates(collection: $collection) {
      id
    }
  }
`);

const TABS = [
  { name: 'open', label: 'Open', state: 'OPEN' },
  { name: 'kept', label: 'Kept', state: 'KEPT' },
  { name: 'dismissed', label: 'Dismissed', state: 'DISMISSED' },
  { name: 'variants', label: 'Variants', state: undefined },
] as const;

export function DuplicatesPage(): ReactNode {
  return useSearchParams().get('view') === 'compare' ? <ComparisonPage /> : <ScanPage />;
}

function ScanPage(): ReactNode {
  const { name: collection } = useCollection();
  const requestedTab = useSearchParams().get('show');
  const tab = TABS.find(({ name }) => name === requestedTab) ?? TABS[0];
  const overview = useApi(Overview, { collection });
  const find = useAction(Find);
  const { duplicateScan: scan, duplicateCounts, variantSetCount = 0 } = overview.data?.collection ?? {};
  const counts = duplicateCounts && { ...duplicateCounts, variants: variantSetCount };
  const found = counts !== undefined && TABS.some(({ name }) => counts[name] > 0);
  const scanning = Boolean(scan && isActive(scan));
  const start = {
    needs: 'curator',
    icon: ScanSearch,
    busy: find.isPending || scanning,
    onClick: () => find.mutate({ collection }),
  } as const;

  const actions = found && (
    <>
      <DownloadLink href={getFileUrl('duplicates.csv', { collection })} className={getButtonClass('ghost')}>
        <Download />
        <span className="max-sm:sr-only">Export</span>
      </DownloadLink>
      <Button {...start}>
        <span className="max-sm:sr-only">Scan again</span>
      </Button>
    </>
  );
  return (
    <Page
      title="Duplicates"
      detail={scan?.state === 'SUCCEEDED' && `Scanned ${formatInstant(scan.createdAt)}`}
      actions={
        <>
          <Link
            href={getCollectionHref(collection, 'duplicates', { view: 'compare' })}
            className={getButtonClass('ghost')}
          >
            <GitCompareArrows />
            <span className="max-sm:sr-only">Compare with a collection</span>
          </Link>
          {actions}
        </>
      }
    >
      {scan && <ScanBanner scan={scan} />}
      <Loaded query={overview} what="the duplicates">
        {() =>
          found ? (
            <>
              <Tabs
                label="State of the groups"
                tabs={TABS.map(({ name, label }) => ({
                  label,
                  href: getCollectionHref(collection, 'duplicates', { show: name }),
                  current: name === tab.name,
                  count: counts[name],
                }))}
              >
                {tab.state && (
                  <p className="ml-auto flex items-center gap-1.5 pr-2 text-xs text-muted max-md:hidden">
                    <Keys keys="k" /> keep <Keys keys="d" /> dismiss · No file is ever deleted
                  </p>
                )}
              </Tabs>
              {tab.state ? (
                <GroupList key={`${collection} ${tab.name}`} state={tab.state} />
              ) : (
                <VariantList />
              )}
            </>
          ) : (
            <Empty
              icon={Copy}
              title={
                scanning
                  ? 'Looking for copies'
                  : scan?.state === 'SUCCEEDED'
                    ? 'No copies found'
                    : 'Find the copies in this collection'
              }
              actions={
                !scanning && (
                  <Button variant="primary" {...start}>
                    {scan ? 'Scan again' : 'Find duplicates'}
                  </Button>
                )
              }
            >
              A scan finds images that were recompressed, resized, cropped, framed, mirrored, rotated,
              brightened, made grey or lightly watermarked. You choose which to keep and export the list. No
              file is ever deleted.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
