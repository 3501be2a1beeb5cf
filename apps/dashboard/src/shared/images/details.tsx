import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { formatBytes } from '@/lib/format';

const DetailsQuery = graphql(`
  query ImageDetails($collection: String!, $key: String!) {
    collection(name: $collection) {
      image(key: $key) {
        key
        labels
        suggestedLabels
        width
        height
        byteSize
        format
        missing
        previewUrl
        thumbnailUrl
      }
    }
  }
`);

type DetailsResult = ResultOf<typeof DetailsQuery>;
type Details = NonNullable<NonNullable<DetailsResult['collection']>['image']>;

export function useDetails(key: string | undefined): Details | undefined {
  const variables = { collection: useCollection().name, key: key ?? '' };
  const query = useApi(DetailsQuery, variables, { enabled: key !== undefined });
  return query.data?.collection?.image ?? undefined;
}

/** An image's size, format and labels, in a line that wraps. */
export function DetailsLine({ details }: { details: Details | undefined }): ReactNode {
  return (
    <div className="flex min-h-5 flex-wrap items-center gap-x-2 gap-y-1.5 text-xs text-muted">
      {details && (
        <span className="tabular-nums">
          {details.width} × {details.height} · {details.format.toUpperCase()} ·{' '}
          {formatBytes(details.byteSize)}
        </span>
      )}
      {details?.missing && <span className="text-warning">File missing</span>}
      {details?.labels.map((label) => (
        <span
          key={label}
          className="max-w-full truncate rounded-full border border-edge px-2 leading-4.5 text-ink"
        >
          {label}
          {details.suggestedLabels.includes(label) && <span className="text-muted"> · suggested</span>}
        </span>
      ))}
    </div>
  );
}
