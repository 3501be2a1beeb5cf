import { keepPreviousData } from '@tanstack/react-query';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import type { ImageList } from '@/shared/images/grid';
import { usePatchedImages } from '@/shared/images/patches';

const FreshQuery = graphql(`
  query FreshLabels($collection: String!, $keys: [String!]!, $first: Int!) {
    collection(name: $collection) {
      images(first: $first, filter: { keys: $keys }) {
        nodes {
          key
          labels
        }
      }
    }
  }
`);

const MAX_KEYS = 1000;

/** Gives the images from `start` up to `end` their current labels, for a list such as a ranking that is not read again. */
export function useFreshLabels(
  source: ImageList,
  [start, end]: readonly number[],
  enabled: boolean,
): ImageList {
  const length = enabled ? Math.min(end - start, MAX_KEYS) : 0;
  const keys = Array.from({ length }, (_, index) => source.getImage(start + index)?.key ?? []).flat();
  const { data } = useApi(
    FreshQuery,
    { collection: useCollection().name, keys, first: keys.length },
    { enabled: keys.length > 0, placeholderData: keepPreviousData },
  );
  const labels = new Map(data?.collection?.images.nodes.map(({ key, labels }) => [key, labels]));
  const patches = usePatchedImages();
  return {
    ...source,
    getImage(index) {
      const image = source.getImage(index);
      return (
        image && {
          ...image,
          labels: patches.get(image.key)?.labels ?? labels.get(image.key) ?? image.labels,
        }
      );
    },
  };
}
