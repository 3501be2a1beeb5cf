import type { ReactNode } from 'react';
import type { Page, Paged } from '@/api/hooks';
import { Button } from '@/components/button';
import { FormError } from '@/components/field';
import { Loaded } from '@/components/states';

interface PagedListProps<Item extends Page> {
  list: Paged<Item>;
  /** Names the list, as in "Query groups". */
  label: string;
  empty: ReactNode;
  /** Replaces the list's frame, for example with a grid. */
  className?: string;
  children: (node: Item['nodes'][number]) => ReactNode;
}

/** A cursor-paginated list, with their loading, failed and empty states. */
export function PagedList<Item extends Page>({
  list,
  label,
  empty,
  className = 'divide-y rounded-xl border',
  children,
}: PagedListProps<Item>): ReactNode {
  const query = { data: list.firstPage, error: list.error, refetch: list.retry };
  return (
    <Loaded query={query} what={`the ${label.toLowerCase()}`}>
      {() =>
        list.nodes.length === 0 ? (
          empty
        ) : (
          <>
            <ul aria-label={label} className={className}>
              {list.nodes.map(children)}
            </ul>
            <FormError error={list.error} />
            {list.hasMore && (
              <Button className="self-center" busy={list.loading} onClick={list.loadMore}>
                Show more
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}
