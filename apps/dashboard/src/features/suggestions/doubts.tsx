import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { PageBody } from '@/components/page';
import { Pager, useOffset } from '@/components/pager';
import { Empty } from '@/components/states';
import { SuggestionsLoaded } from '@/features/suggestions/loaded';
import { formatShare, formatPlural } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { GridImageFields } from '@/shared/images/grid-image';
import { usePatchedImages } from '@/shared/images/patches';
import { Tile, TileBadge } from '@/shared/images/tile';
import { useRelabel } from '@/shared/labelling/relabel';

const DoubtsQuery = graphql(
  `
    query LabelDoubts($collection: String!, $first: Int!, $offset: Int!) {
      labelDoubts(collection: $collection, first: $first, offset: $offset) {
        totalCount
        nodes {
          label
          likelier
          confidence
          image {
            ...GridImageFields
          }
        }
      }
    }
  `,
  [GridImageFields],
);

type Doubt = ResultOf<typeof DoubtsQuery>['labelDoubts']['nodes'][number];

const PAGE = 60;

export function Doubts(): ReactNode {
  const { name: collection } = useCollection();
  const offset = useOffset();
  return (
    <SuggestionsLoaded
      query={useApi(DoubtsQuery, { collection, first: PAGE, offset })}
      what="the doubtful labels"
    >
      {({ labelDoubts: { totalCount, nodes } }) =>
        totalCount === 0 ? (
          <Empty icon={CircleCheck} title="No label looks wrong">
            Each labelled image looks most like the others with its label.
          </Empty>
        ) : (
          <PageBody wide>
            <div className="flex flex-wrap items-center gap-x-4">
              <p className="text-muted">
                {formatPlural(totalCount, 'label')} in doubt, the likeliest mistake first.
              </p>
              {(totalCount > PAGE || offset > 0) && <Pager things="labels" size={PAGE} total={totalCount} />}
            </div>
            <ul
              aria-label="Likely wrong labels"
              className="grid grid-cols-[repeat(auto-fill,minmax(10.5rem,1fr))] gap-4"
            >
              {nodes.map((doubt) => (
                <DoubtCard key={`${doubt.image.key}\n${doubt.label}`} doubt={doubt} />
              ))}
            </ul>
          </PageBody>
        )
      }
    </SuggestionsLoaded>
  );
}

function DoubtCard({ doubt: { image, label, likelier, confidence } }: { doubt: Doubt }): ReactNode {
  const { name: collection } = useCollection();
  const relabel = useRelabel();
  const { key } = image;
  // The card stays until the list is read again, so that no other card moves under the pointer.
  const isSaving = usePatchedImages().has(key);
  const subject = { visibleImages: [image], expectedLabels: image.labels };
  return (
    <li className="space-y-1.5">
      <Tile image={image} href={getCollectionHref(collection, 'image', { key })}>
        <TileBadge>{formatShare(confidence)} wrong</TileBadge>
      </Tile>
      <p className="truncate">
        <span className="text-muted">Labelled</span> {label}
      </p>
      <Button
        needs="curator"
        className="w-full"
        busy={isSaving}
        onClick={() => void relabel({ ...subject, add: likelier, remove: label, origin: 'SUGGESTED' })}
      >
        <span className="truncate">Change to {likelier}</span>
      </Button>
      <Button
        needs="curator"
        className="w-full"
        disabled={isSaving}
        onClick={() => void relabel({ ...subject, add: label, origin: 'CONFIRMED' })}
      >
        It is right
      </Button>
    </li>
  );
}
