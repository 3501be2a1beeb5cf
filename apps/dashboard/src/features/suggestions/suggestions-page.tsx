import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Page } from '@/components/page';
import { Tabs } from '@/components/tabs';
import { ClusterView } from '@/features/suggestions/cluster';
import { Clusters } from '@/features/suggestions/clusters';
import { Doubts } from '@/features/suggestions/doubts';
import { NewClasses } from '@/features/suggestions/new-classes';
import { Review } from '@/features/suggestions/review';
import { getCollectionHref } from '@/lib/params';

const VIEWS = [
  { view: null, label: 'Review' },
  { view: 'doubts', label: 'Likely wrong' },
  { view: 'new', label: 'New classes' },
  { view: 'clusters', label: 'Clusters' },
];

export function SuggestionsPage(): ReactNode {
  const { name } = useCollection();
  const params = useSearchParams();
  const { view: shown } = VIEWS.find(({ view }) => view === params.get('view')) ?? VIEWS[0];
  const cluster = params.get('cluster');
  return (
    <Page title="Suggestions">
      <Tabs
        label="Kinds of suggestion"
        tabs={VIEWS.map(({ view, label }) => ({
          label,
          href: getCollectionHref(name, 'suggestions', { view }),
          current: view === shown,
        }))}
      />
      {shown === null && <Review />}
      {shown === 'doubts' && <Doubts />}
      {shown === 'new' && (cluster ? <ClusterView key={cluster} id={cluster} /> : <NewClasses />)}
      {shown === 'clusters' && (cluster ? <ClusterView key={cluster} id={cluster} /> : <Clusters />)}
    </Page>
  );
}
