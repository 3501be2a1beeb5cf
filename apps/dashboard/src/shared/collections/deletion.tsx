import { Undo2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { useCollectionName } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { usePermission } from '@/api/role';
import { Button } from '@/components/button';
import { NameDialog } from '@/components/name-dialog';
import { formatInstant } from '@/lib/format';
import { DeleteMutation, deletionKind, RestoreMutation } from '@/shared/collections/steps';
import { useStepAction } from '@/shared/history/hooks';

const DeletedQuery = graphql(`
  query DeletedCollections {
    deletedCollections {
      id
      name
      restorableUntil
    }
  }
`);

/** Deletes at once, and offers to undo it. */
export function useDeleteCollection(): (name: string) => void {
  const router = useRouter();
  const current = useCollectionName();
  const { mutate } = useStepAction(
    DeleteMutation,
    deletionKind,
    ({ deleteCollection: { id } }, { name }) => ({ summary: `Deleted “${name}”`, receipt: { id, name } }),
    { isGlobal: true, onDone: (_, { name }) => name === current && router.replace('/') },
  );
  return (name) => mutate({ name });
}

export function RecentlyDeleted(): ReactNode {
  const deleted =
    useApi(DeletedQuery, {}, { enabled: usePermission('collection-admin') }).data?.deletedCollections ?? [];
  const [restoring, setRestoring] = useState<(typeof deleted)[number]>();
  if (deleted.length === 0) return null;
  return (
    <details className="mt-auto max-w-xl">
      <summary className="w-fit rounded py-1 text-muted hover:text-ink">
        Recently deleted ({deleted.length})
      </summary>
      <ul className="mt-2 divide-y rounded-lg border">
        {deleted.map((collection) => (
          <li key={collection.id} className="flex items-center gap-3 py-2 pr-2 pl-3">
            <div className="min-w-0 flex-1">
              <p className="truncate font-medium">{collection.name}</p>
              <p className="text-xs text-muted">Kept until {formatInstant(collection.restorableUntil)}</p>
            </div>
            <Button
              icon={Undo2}
              aria-label={`Restore ${collection.name}`}
              onClick={() => setRestoring(collection)}
            >
              Restore
            </Button>
          </li>
        ))}
      </ul>
      {restoring && <RestoreDialog {...restoring} onClose={() => setRestoring(undefined)} />}
    </details>
  );
}

/** It asks for a name, since another collection may have taken the old one. */
function RestoreDialog({ id, name, onClose }: { id: string; name: string; onClose: () => void }): ReactNode {
  const restore = useAction(RestoreMutation, { inlineError: true, onDone: onClose });
  return (
    <NameDialog
      title="Restore the collection"
      initial={name}
      submitLabel="Restore"
      action={restore}
      onSubmit={(typed) => restore.mutate({ id, name: typed })}
      onClose={onClose}
    />
  );
}
