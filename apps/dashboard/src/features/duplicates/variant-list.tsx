import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { NO_PAGE, usePaged } from '@/api/hooks';
import { PageBody } from '@/components/page';
import { PagedList } from '@/components/paged-list';
import { Empty } from '@/components/states';
import { FIGURE_GRID_CLASS, FileFields, FileFigure } from '@/features/duplicates/file-figure';
import { formatCount, formatPlural } from '@/lib/format';

const VariantsQuery = graphql(
  `
    query VariantSets($collection: String!, $after: String) {
      collection(name: $collection) {
        variants(first: 20, after: $after) {
          nodes {
            id
            imageCount
            images(first: 24) {
              ...FileFields
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  `,
  [FileFields],
);

export function VariantList(): ReactNode {
  const { name: collection } = useCollection();
  const list = usePaged(['VariantSets', collection], async (after, signal) => {
    const result = await request(VariantsQuery, { collection, after }, signal);
    return result.collection?.variants ?? NO_PAGE;
  });
  const empty = (
    <Empty icon={Layers} title="No variants">
      Shots of one scene and forms of one template come here when they differ in more than their encoding.
    </Empty>
  );
  return (
    <PageBody wide>
      <div className="mx-auto flex w-full max-w-6xl flex-col gap-4">
        {list.nodes.length > 0 && (
          <p className="text-muted">
            The images of a set share a scene or a template, but each shows something that the others lack.
            Keep them all.
          </p>
        )}
        <PagedList list={list} label="Variants" empty={empty}>
          {({ id, imageCount, images }) => (
            <li key={id} className="space-y-3 p-3">
              <h2 className="font-medium tabular-nums">{formatPlural(imageCount, 'variant')}</h2>
              <div className={FIGURE_GRID_CLASS}>
                {images.map((image) => (
                  <FileFigure key={image.key} {...{ collection, image }} />
                ))}
              </div>
              {imageCount > images.length && (
                <p className="text-muted">And {formatCount(imageCount - images.length)} more.</p>
              )}
            </li>
          )}
        </PagedList>
      </div>
    </PageBody>
  );
}
