import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { PageBody } from '@/components/page';
import { Empty } from '@/components/states';
import { ClusterCardFields, ClusterCards } from '@/features/suggestions/cluster-cards';
import { SuggestionsLoaded } from '@/features/suggestions/loaded';

const NewClassesQuery = graphql(
  `
    query NewClasses($collection: String!) {
      newClassCandidates(collection: $collection) {
        ...ClusterCardFields
      }
    }
  `,
  [ClusterCardFields],
);

export function NewClasses(): ReactNode {
  const { name: collection } = useCollection();
  return (
    <SuggestionsLoaded query={useApi(NewClassesQuery, { collection })} what="the candidates">
      {({ newClassCandidates }) =>
        newClassCandidates.length === 0 ? (
          <Empty icon={CircleCheck} title="No new class in sight">
            Unlabelled images that look alike and fit none of your labels are gathered here.
          </Empty>
        ) : (
          <PageBody wide>
            <p className="text-muted">These images fit none of your labels. Open a group to name it.</p>
            <ClusterCards label="Candidates for new classes" noun="Candidate" clusters={newClassCandidates} />
          </PageBody>
        )
      }
    </SuggestionsLoaded>
  );
}
