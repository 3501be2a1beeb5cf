import { Shapes } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Select } from '@/components/field';
import { PageBody } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { ClusterCardFields, ClusterCards } from '@/features/suggestions/cluster-cards';
import { setParams } from '@/lib/params';

const ClustersQuery = graphql(
  `
    query Clusters($collection: String!, $count: Int) {
      clusters(collection: $collection, count: $count) {
        ...ClusterCardFields
      }
    }
  `,
  [ClusterCardFields],
);

const COUNTS = [2, 3, 5, 10, 20, 30, 50, 100, 200];

export function Clusters(): ReactNode {
  const { name: collection } = useCollection();
  const params = useSearchParams();
  const count = Number(params.get('count')) || null;
  const query = useApi(ClustersQuery, { collection, count });
  if (query.data?.clusters.length === 0) {
    return (
      <Empty icon={Shapes} title="No unlabelled images">
        Clusters group the images that have no label yet. Every image here has one.
      </Empty>
    );
  }
  return (
    <PageBody wide>
      <div className="flex items-center justify-between gap-4">
        <p className="text-muted">Unlabelled images that look alike. Open a cluster to name it.</p>
        <Select
          aria-label="Number of clusters"
          className="w-36 shrink-0"
          value={count ?? ''}
          onChange={({ target }) => setParams({ count: target.value })}
        >
          <option value="">Automatic</option>
          {COUNTS.map((option) => (
            <option key={option} value={option}>
              {option} clusters
            </option>
          ))}
        </Select>
      </div>
      <Loaded query={query} what="the clusters">
        {({ clusters }) => <ClusterCards label="Clusters" noun="Cluster" clusters={clusters} />}
      </Loaded>
    </PageBody>
  );
}
