import { Trash2, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { NO_PAGE, useAction, useApi, usePaged } from '@/api/hooks';
import { Button } from '@/components/button';
import { FormDialog } from '@/components/dialog';
import { Page, PageBody } from '@/components/page';
import { PagedList } from '@/components/paged-list';
import { Empty } from '@/components/states';
import { formatInstant, formatPlural } from '@/lib/format';
import { showDone } from '@/lib/toast';
import { Image } from '@/shared/images/image';

const CountQuery = graphql(`
  query TrashCount($collection: String!) {
    collection(name: $collection) {
      deletedImageCount
    }
  }
`);

const TrashQuery = graphql(`
  query Trash($collection: String!, $after: String) {
    collection(name: $collection) {
      deletedImages(after: $after) {
        nodes {
          id
          key
          labels
          thumbnailUrl
          reason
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

const RestoreMutation = graphql(`
  mutation RestoreImages($collection: String!, $ids: [ID!]) {
    restoreImages(collection: $collection, ids: $ids) {
      restoredCount
      changedKeys
    }
  }
`);

const PurgeMutation = graphql(`
  mutation PurgeImages($collection: String!) {
    purgeImages(collection: $collection)
  }
`);

const REASONS = {
  DELETED: 'Deleted',
  MISSING: 'Its file was gone',
  MERGED: 'Merged into a copy',
  SOURCE_REMOVED: 'Its folder was removed',
};

export function TrashPage(): ReactNode {
  const collection = useCollection().name;
  const imageCount = useApi(CountQuery, { collection }).data?.collection?.deletedImageCount ?? 0;
  const images = usePaged(
    ['Trash', collection],
    async (after, signal) =>
      (await request(TrashQuery, { collection, after }, signal)).collection?.deletedImages ?? NO_PAGE,
  );
  const restore = useAction(RestoreMutation, {
    onDone({ restoreImages: { restoredCount, changedKeys } }) {
      const renamed = `. ${formatPlural(changedKeys.length, 'key')} had to change, such as to “${changedKeys[0]}”.`;
      showDone(`Restored ${formatPlural(restoredCount, 'image')}${changedKeys.length > 0 ? renamed : ''}`);
    },
  });
  const [isPurging, setPurging] = useState(false);
  const actions = imageCount > 0 && (
    <>
      <Button
        icon={Undo2}
        needs="curator"
        disabled={restore.isPending}
        onClick={() => restore.mutate({ collection })}
      >
        <span className="max-sm:sr-only">Restore all</span>
      </Button>
      <Button variant="danger" icon={Trash2} needs="admin" onClick={() => setPurging(true)}>
        <span className="max-sm:sr-only">Empty the trash</span>
      </Button>
    </>
  );
  const empty = (
    <Empty icon={Trash2} title="The trash is empty">
      Deleted images stay here for 7 days, with their labels, metadata and judgements.
    </Empty>
  );
  return (
    <Page title="Trash" detail={formatPlural(imageCount, 'image')} actions={actions}>
      <PageBody>
        <PagedList list={images} label="Deleted images" empty={empty}>
          {({ id, key, labels, thumbnailUrl, reason, restorableUntil }) => (
            <li key={id} className="flex items-center gap-3 py-2 pr-2 pl-3">
              <div className="size-12 shrink-0 overflow-hidden rounded-md bg-wash">
                <Image src={thumbnailUrl} alt="" />
              </div>
              <div className="min-w-0 flex-1 wrap-anywhere">
                <p>
                  {key} <span className="text-muted">{labels.join(', ')}</span>
                </p>
                <p className="text-xs text-muted">
                  {REASONS[reason]} · restorable until {formatInstant(restorableUntil)}
                </p>
              </div>
              <Button
                variant="ghost"
                icon={Undo2}
                needs="curator"
                aria-label={`Restore ${key}`}
                disabled={restore.isPending}
                onClick={() => restore.mutate({ collection, ids: [id] })}
              >
                <span className="max-sm:hidden">Restore</span>
              </Button>
            </li>
          )}
        </PagedList>
      </PageBody>
      {isPurging && <PurgeDialog imageCount={imageCount} onClose={() => setPurging(false)} />}
    </Page>
  );
}

function PurgeDialog({ imageCount, onClose }: { imageCount: number; onClose: () => void }): ReactNode {
  const collection = useCollection().name;
  const purge = useAction(PurgeMutation, { inlineError: true, onDone: onClose });
  return (
    <FormDialog
      title={`Delete ${formatPlural(imageCount, 'image')} permanently?`}
      submitLabel="Empty the trash"
      action={purge}
      onSubmit={() => purge.mutate({ collection })}
      onClose={onClose}
    >
      <p>This cannot be undone. Files in imported folders are not touched.</p>
    </FormDialog>
  );
}
