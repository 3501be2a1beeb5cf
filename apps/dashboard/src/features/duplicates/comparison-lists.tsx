import { CircleCheck, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import { NO_PAGE, usePaged } from '@/api/hooks';
import { PagedList } from '@/components/paged-list';
import { Empty } from '@/components/states';
import { FIGURE_GRID_CLASS, FileFields, FileFigure } from '@/features/duplicates/file-figure';

const MatchesQuery = graphql(
  `
    query ArchiveMatches($collection: String!, $against: String!, $after: String) {
      collection(name: $collection) {
        comparison(against: $against) {
          matches(first: 30, after: $after) {
            nodes {
              isBetter
              isSameFile
              image {
                ...FileFields
              }
              source {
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
    }
  `,
  [FileFields],
);

const NewImagesQuery = graphql(
  `
    query NewImages($collection: String!, $against: String!, $after: String) {
      collection(name: $collection) {
        comparison(against: $against) {
          new(first: 60, after: $after) {
            nodes {
              image {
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
    }
  `,
  [FileFields],
);

interface ComparedNames {
  collection: string;
  against: string;
}

export function MatchList({ collection, against }: ComparedNames): ReactNode {
  const list = usePaged(['ArchiveMatches', collection, against], async (after, signal) => {
    const result = await request(MatchesQuery, { collection, against, after }, signal);
    return result.collection?.comparison.matches ?? NO_PAGE;
  });
  return (
    <PagedList
      list={list}
      label="Already there"
      className="grid gap-3 sm:grid-cols-[repeat(auto-fill,minmax(24rem,1fr))]"
      empty={
        <Empty icon={Copy} title="Everything is new">
          None of these images has a copy in {against}.
        </Empty>
      }
    >
      {({ image, source, isBetter, isSameFile }) => (
        <li key={image.key} className="grid grid-cols-2 gap-3 rounded-xl border p-3">
          <FileFigure
            {...{ collection, image }}
            badge={isSameFile ? 'The same file' : isBetter && 'Better than its source'}
          />
          <FileFigure collection={against} image={source} badge={`In ${against}`} />
        </li>
      )}
    </PagedList>
  );
}

export function NewImageList({ collection, against }: ComparedNames): ReactNode {
  const list = usePaged(['NewImages', collection, against], async (after, signal) => {
    const result = await request(NewImagesQuery, { collection, against, after }, signal);
    return result.collection?.comparison.new ?? NO_PAGE;
  });
  return (
    <PagedList
      list={list}
      label="New images"
      className={FIGURE_GRID_CLASS}
      empty={
        <Empty icon={CircleCheck} title="Nothing is new">
          Every compared image has a copy in {against}.
        </Empty>
      }
    >
      {({ image }) => (
        <li key={image.key}>
          <FileFigure {...{ collection, image }} />
        </li>
      )}
    </PagedList>
  );
}
