import { Library, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollections } from '@/api/collection-list';
import { usePermission } from '@/api/role';
import { Button } from '@/components/button';
import { Page, PageBody } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { CollectionCard } from '@/features/collections/collection-card';
import { DemoButton } from '@/features/collections/demo-button';
import { useLanding } from '@/features/collections/landing';
import { useShortcuts } from '@/lib/shortcuts';
import { RecentlyDeleted } from '@/shared/collections/deletion';
import { CreateDialog } from '@/shared/collections/name-dialogs';

export function CollectionsPage(): ReactNode {
  const query = useCollections();
  useLanding(query.data?.collections);
  const [creating, setCreating] = useState(false);
  const create = (): void => setCreating(true);
  const mayCreate = usePermission('admin');
  useShortcuts('Collections', [{ keys: 'n', label: 'New collection', run: create, enabled: mayCreate }]);
  return (
    <Page
      title="Collections"
      actions={
        <Button icon={Plus} needs="admin" onClick={create}>
          New collection
        </Button>
      }
    >
      <PageBody wide>
        <Loaded query={query} what="the collections">
          {({ collections }) =>
            collections.length === 0 && !mayCreate ? (
              <Empty icon={Library} title="Your key reaches no collection">
                Ask whoever gave it to you to create one, or for another key.
              </Empty>
            ) : collections.length === 0 ? (
              <Empty
                icon={Library}
                title="Start with your own images"
                actions={
                  <>
                    <Button variant="primary" icon={Plus} onClick={create}>
                      Create a collection
                    </Button>
                    <DemoButton />
                  </>
                }
              >
                Drop a folder of images on this page, or create a collection and import a folder from the
                server. Then click any picture to see the ones like it. With no images at hand, try a demo of
                generated ones.
              </Empty>
            ) : (
              <ul
                aria-label="Collections"
                className="grid grid-cols-[repeat(auto-fill,minmax(19rem,1fr))] gap-x-5 gap-y-7"
              >
                {collections.map((collection) => (
                  <CollectionCard key={collection.id} collection={collection} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <RecentlyDeleted />
      </PageBody>
      {creating && <CreateDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}
