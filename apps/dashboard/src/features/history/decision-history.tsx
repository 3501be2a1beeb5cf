import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { NO_PAGE, usePaged } from '@/api/hooks';
import { PagedList } from '@/components/paged-list';
import { Empty } from '@/components/states';
import { StepRow } from '@/shared/history/step-row';
import { decisionKind, summariseDecision } from '@/shared/images/duplicate-decisions';

const DecisionsQuery = graphql(`
  query DuplicateDecisions($collection: String!, $after: String) {
    collection(name: $collection) {
      duplicateDecisions(after: $after) {
        nodes {
          id
          key
          verdict
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

export function DecisionHistory(): ReactNode {
  const { id: collectionId, name: collection } = useCollection();
  const decisions = usePaged(
    ['DuplicateDecisions', collection],
    async (after, signal) =>
      (await request(DecisionsQuery, { collection, after }, signal)).collection?.duplicateDecisions ??
      NO_PAGE,
  );
  const empty = (
    <Empty icon={Copy} title="No decisions yet">
      Each decision on the Duplicates page is listed here, and can be undone.
    </Empty>
  );
  return (
    <PagedList list={decisions} label="Decisions" empty={empty}>
      {({ id, key, verdict }) => {
        const decision = { id, key: key ?? 'a deleted image', verdict };
        return (
          <StepRow
            key={id}
            collectionId={collectionId}
            kind={decisionKind}
            receipt={decision}
            summary={summariseDecision(decision)}
            state="done"
          />
        );
      }}
    </PagedList>
  );
}
