import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { Card } from '@/components/card';
import { Loaded } from '@/components/states';
import { formatDistance } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { GridImageFields } from '@/shared/images/grid-image';
import { Tile, TileBadge } from '@/shared/images/tile';

const NeighboursQuery = graphql(
  `
    query Neighbours($collection: String!, $key: String!) {
      similar(collection: $collection, to: { key: $key }, first: 12) {
        nodes {
          distance
          image {
            ...GridImageFields
          }
        }
      }
    }
  `,
  [GridImageFields],
);

/** A click on one makes it the `other` image of the comparison. */
export function NeighboursCard({
  imageKey: key,
  other,
}: {
  imageKey: string;
  other: string | null;
}): ReactNode {
  const { name: collection, defaultMeasure } = useCollection();
  return (
    <Card
      title="Neighbours"
      description={`Under ${defaultMeasure}. Choose one to compare it with this image.`}
    >
      <Loaded query={useApi(NeighboursQuery, { collection, key })} what="the neighbours">
        {({ similar: { nodes } }) =>
          nodes.length === 0 ? (
            <p className="text-muted">There are none. Add more images to the collection.</p>
          ) : (
            <ul aria-label="Neighbours" className="grid grid-cols-3 gap-1.5 sm:grid-cols-6 2xl:grid-cols-12">
              {nodes.map(({ image, distance }) => (
                <li key={image.key}>
                  <Tile
                    image={image}
                    href={getCollectionHref(collection, 'image', { key, other: image.key })}
                    scroll={false}
                    selected={image.key === other}
                  >
                    <TileBadge>
                      <span className="sr-only">Distance </span>
                      {formatDistance(distance)}
                    </TileBadge>
                  </Tile>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
