import { History } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { NO_PAGE, usePaged } from '@/api/hooks';
import { getButtonClass } from '@/components/button';
import { Page, PageBody } from '@/components/page';
import { PagedList } from '@/components/paged-list';
import { Empty } from '@/components/states';
import { Tabs } from '@/components/tabs';
import { DecisionHistory } from '@/features/history/decision-history';
import { formatInstant, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { editKind } from '@/shared/history/edits';
import { StepRow } from '@/shared/history/step-row';

const HistoryQuery = graphql(`
  query History($collection: String!, $after: String) {
    collection(name: $collection) {
      edits(after: $after) {
        nodes {
          id
          summary
          author
          changeCount
          createdAt
          undoneBy
          canRedo
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

export function HistoryPage(): ReactNode {
  const { name } = useCollection();
  const showsDecisions = useSearchParams().get('view') === 'duplicates';
  const tabs = [
    { label: 'Labels and grades', href: getCollectionHref(name, 'history'), current: !showsDecisions },
    {
      label: 'Duplicate decisions',
      href: getCollectionHref(name, 'history', { view: 'duplicates' }),
      current: showsDecisions,
    },
  ];
  return (
    <Page title="History" detail="Undoing a step keeps what later steps have set">
      <Tabs label="Kinds of step" tabs={tabs} />
      <PageBody>{showsDecisions ? <DecisionHistory /> : <EditHistory />}</PageBody>
    </Page>
  );
}

function EditHistory(): ReactNode {
  const { id: collectionId, name: collection } = useCollection();
  const edits = usePaged(
    ['History', collection],
    async (after, signal) =>
      (await request(HistoryQuery, { collection, after }, signal)).collection?.edits ?? NO_PAGE,
  );
  const empty = (
    <Empty
      icon={History}
      title="No steps yet"
      actions={
        <Link href={getCollectionHref(collection)} className={getButtonClass()}>
          Open the gallery
        </Link>
      }
    >
      Label some pictures in the gallery. Each step is listed here, and can be undone.
    </Empty>
  );
  return (
    <PagedList list={edits} label="History" empty={empty}>
      {({ id, summary, author, changeCount, createdAt, undoneBy, canRedo }) => (
        <StepRow
          key={id}
          collectionId={collectionId}
          kind={editKind}
          receipt={id!}
          summary={summary}
          state={canRedo ? 'undone' : undoneBy ? 'final' : 'done'}
          detail={[
            author,
            formatInstant(createdAt),
            formatPlural(changeCount, 'change'),
            undoneBy && `undone by ${undoneBy}`,
          ]
            .filter(Boolean)
            .join(' · ')}
        />
      )}
    </PagedList>
  );
}
