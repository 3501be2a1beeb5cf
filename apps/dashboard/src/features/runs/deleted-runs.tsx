import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { NO_PAGE, useAction, usePaged } from '@/api/hooks';
import { Button } from '@/components/button';
import { PagedList } from '@/components/paged-list';
import { RestoreRunMutation } from '@/features/runs/deletion';
import { formatInstant } from '@/lib/format';

const DeletedRunsQuery = graphql(`
  query DeletedRuns($collection: String!, $after: String) {
    collection(name: $collection) {
      runs(deleted: true, first: 20, after: $after) {
        nodes {
          id
          name
          restorableUntil
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

/** The runs that can still be restored. Renders nothing if there are none. */
export function DeletedRuns(): ReactNode {
  const collection = useCollection().name;
  const runs = usePaged(
    ['DeletedRuns', collection],
    async (after, signal) =>
      (await request(DeletedRunsQuery, { collection, after }, signal)).collection?.runs ?? NO_PAGE,
  );
  const restore = useAction(RestoreRunMutation);
  if (runs.nodes.length === 0) return null;
  return (
    <section className="flex flex-col gap-3">
      <h2 className="font-semibold">Deleted runs</h2>
      <PagedList list={runs} label="Deleted runs" empty={null}>
        {({ id, name, restorableUntil }) => (
          <li key={id} className="flex items-center gap-3 px-4 py-3">
            <div className="min-w-0 flex-1">
              <p className="font-medium wrap-anywhere">{name}</p>
              <p className="text-xs text-muted tabular-nums">
                Run {id} · Can be restored until {formatInstant(restorableUntil!)}
              </p>
            </div>
            <Button
              needs="curator"
              icon={RotateCcw}
              aria-label={`Restore run ${id}`}
              busy={restore.isPending && restore.variables.id === id}
              onClick={() => restore.mutate({ id })}
            >
              Restore
            </Button>
          </li>
        )}
      </PagedList>
    </section>
  );
}
