import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { usePermission } from '@/api/role';
import { createRandomId } from '@/lib/random-id';
import { useUndoTarget } from '@/shared/history/hooks';
import { useDetails } from '@/shared/images/details';
import { GridImageFields } from '@/shared/images/grid-image';
import { usePatchedImages } from '@/shared/images/patches';
import { useRelabel } from '@/shared/labelling/relabel';

const SuggestionFields = graphql(
  `
    fragment SuggestionFields on LabelSuggestionPage {
      totalCount
      nodes {
        label
        confidence
        isUnknown
        image {
          ...GridImageFields
          previewUrl
        }
      }
    }
  `,
  [GridImageFields],
);

const SuggestionsQuery = graphql(
  `
    query LabelSuggestions($collection: String!, $first: Int!) {
      page: labelSuggestions(collection: $collection, first: $first) {
        ...SuggestionFields
      }
    }
  `,
  [SuggestionFields],
);

const LeaseMutation = graphql(
  `
    mutation LeaseSuggestions($collection: String!, $first: Int!, $reviewerId: String!, $currentKey: String) {
      page: leaseSuggestions(
        collection: $collection
        first: $first
        reviewerId: $reviewerId
        currentKey: $currentKey
      ) {
        ...SuggestionFields
      }
    }
  `,
  [SuggestionFields],
);

type SuggestionPage = ResultOf<typeof SuggestionFields>;
export type Suggestion = SuggestionPage['nodes'][number];

/** The number of suggestions to buffer while the server refits to the latest labels. */
const PREFETCH_COUNT = 20;
const MAX_PAGE_SIZE = 1000;
const LEASE_RENEWAL_MS = 30_000;
const REVIEWER_ID_KEY = 'kolmo.reviewer';

/** Identifies this tab, also after a reload. */
function getReviewerId(): string {
  const id = sessionStorage.getItem(REVIEWER_ID_KEY) ?? createRandomId();
  sessionStorage.setItem(REVIEWER_ID_KEY, id);
  return id;
}

export interface Queue {
  query: UseQueryResult<SuggestionPage>;
  /** The current suggestion, followed by the likely next ones. */
  waiting: Suggestion[];
  skippedCount: number;
  answer: (label: string) => void;
  skip: () => void;
  unskip: () => void;
}

/** An answer moves on at once, and the server's new ranking takes effect from the image after. */
export function useQueue(): Queue {
  const { name: collection } = useCollection();
  const mayLabel = usePermission('curator');
  const [skipped, setSkipped] = useState<readonly string[]>([]);
  // A new ranking must not replace the image that the user is about to answer for.
  const [current, setCurrent] = useState<Suggestion>();
  const currentKey = current?.image.key;
  const currentKeyRef = useRef(currentKey);
  useEffect(() => {
    currentKeyRef.current = currentKey;
  }, [currentKey]);

  const first = Math.min(MAX_PAGE_SIZE, PREFETCH_COUNT * (2 + Math.floor(skipped.length / PREFETCH_COUNT)));
  const query = useQuery({
    queryKey: ['LabelSuggestions', collection, first],
    async queryFn({ signal }) {
      const lease = { reviewerId: getReviewerId(), currentKey: currentKeyRef.current };
      const result = mayLabel
        ? await request(LeaseMutation, { collection, first, ...lease }, signal)
        : await request(SuggestionsQuery, { collection, first }, signal);
      return result.page;
    },
    placeholderData: (last) => last,
    refetchInterval: LEASE_RENEWAL_MS,
  });
  const patches = usePatchedImages();
  const ranked = (query.data?.nodes ?? []).filter(
    ({ image: { key } }) => !skipped.includes(key) && !patches.get(key)?.labels.length,
  );
  const upcoming = ranked.filter(({ image }) => image.key !== currentKey);
  const details = useDetails(currentKey);
  const isLabelled = Boolean((patches.get(currentKey ?? '') ?? details)?.labels.length);
  const isAnsweredElsewhere = isLabelled && upcoming.length === ranked.length;
  if (current ? isAnsweredElsewhere : ranked.length > 0) setCurrent(upcoming.at(0));
  useUndoTarget<Suggestion>(setCurrent);

  const relabel = useRelabel();
  return {
    query,
    waiting: current ? [current, ...upcoming] : [],
    skippedCount: skipped.length,
    answer(label) {
      if (!current) return;
      const origin = label === current.label ? 'SUGGESTED' : 'TYPED';
      void relabel({
        visibleImages: [current.image],
        add: label,
        origin,
        expectedLabels: [],
        target: current,
      });
      setCurrent(upcoming.at(0));
    },
    skip() {
      if (current) setSkipped([...skipped, current.image.key]);
      setCurrent(upcoming.at(0));
    },
    unskip: () => setSkipped([]),
  };
}
