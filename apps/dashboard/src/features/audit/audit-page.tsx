import Link from 'next/link';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Page, PageBody } from '@/components/page';
import { Loaded } from '@/components/states';
import { SplitCard } from '@/features/audit/split-card';
import { formatCount, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { toFilterParams, type ImageFilter } from '@/shared/filter/filter';
import { ISSUE_NAMES } from '@/shared/filter/findings';
import { Image } from '@/shared/images/image';

const AuditQuery = graphql(`
  query Audit($collection: String!) {
    collection(name: $collection) {
      audit {
        auditedCount
        outlierCount
        conflictCount
        issues {
          issue
          count
        }
      }
    }
  }
`);

const SamplesQuery = graphql(`
  query AuditSamples($collection: String!, $filter: ImageFilter!) {
    collection(name: $collection) {
      images(first: 4, filter: $filter) {
        nodes {
          key
          thumbnailUrl
        }
      }
    }
  }
`);

export function AuditPage(): ReactNode {
  const { name, imageCount } = useCollection();
  const query = useApi(AuditQuery, { collection: name });
  return (
    <Page title="Audit">
      <Loaded query={query} what="the audit">
        {({ collection }) => {
          if (!collection) return null;
          const { auditedCount, issues, outlierCount, conflictCount } = collection.audit;
          return (
            <PageBody wide>
              <p className="text-muted">
                {auditedCount < imageCount && `${formatCount(auditedCount)} of `}
                {formatPlural(imageCount, 'image')} audited, each against this collection’s own norm. Open a
                finding to label or delete its images.
              </p>
              <ul aria-label="Findings" className="grid gap-3 sm:grid-cols-2 lg:grid-cols-3">
                {issues.map(({ issue, count }) => (
                  <Finding
                    key={issue}
                    title={ISSUE_NAMES[issue]}
                    count={count}
                    filter={{ issues: [issue] }}
                  />
                ))}
                <Finding title="Outliers" count={outlierCount} filter={{ outlier: true }} />
                <Finding
                  title="Copies with conflicting labels"
                  count={conflictCount}
                  filter={{ conflictingLabels: true }}
                />
              </ul>
              <SplitCard />
            </PageBody>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Finding({ title, count, filter }: { title: string; count: number; filter: ImageFilter }): ReactNode {
  const { name: collection } = useCollection();
  const { data } = useApi(SamplesQuery, { collection, filter }, { enabled: count > 0 });
  const order = filter.outlier ? { sort: 'OUTLIER_SCORE', descending: '1' } : {};
  return (
    <li>
      <Link
        href={getCollectionHref(collection, '', { ...toFilterParams(filter), ...order })}
        prefetch={false}
        className="block h-full space-y-3 rounded-xl border p-4 hover:bg-wash"
      >
        <span className="flex items-baseline justify-between gap-2">
          <span className="font-medium">{title}</span>{' '}
          <span className={`text-xl tabular-nums ${count > 0 ? 'font-semibold' : 'text-muted'}`}>
            {formatCount(count)}
          </span>
        </span>
        {count > 0 && (
          <span className="grid grid-cols-4 gap-1">
            {data?.collection?.images.nodes.map(({ key, thumbnailUrl }) => (
              <Image key={key} src={thumbnailUrl} alt="" className="aspect-square rounded" />
            ))}
          </span>
        )}
      </Link>
    </li>
  );
}
