import { ImagePlus, SearchX } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { CollectionContext, CollectionQuery, useCollectionName } from '@/api/collection';
import { useApi } from '@/api/hooks';
import { getButtonClass } from '@/components/button';
import { Page } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { getCollectionHref } from '@/lib/params';
import { collectionPages } from '@/shell/navigation';

/** Loads the collection that the URL names, for the pages below /collection/. */
export function CollectionScope({ children }: { children: ReactNode }): ReactNode {
  const name = useCollectionName() ?? '';
  const query = useApi(CollectionQuery, { name });
  const collection = query.data?.collection;
  const currentPage = usePathname().split('/')[2];
  const blockedPage =
    collection?.imageCount === 0 &&
    collectionPages.find(({ page, needsImages }) => needsImages && page === currentPage);
  if (collection) {
    return (
      <CollectionContext key={collection.id} value={collection}>
        {blockedPage ? <NoImages name={name} title={blockedPage.label} /> : children}
      </CollectionContext>
    );
  }
  return (
    <Page title={query.data ? 'Not found' : 'Collection'}>
      <Loaded query={query} what="the collection">
        {() => (
          <Empty
            icon={SearchX}
            title={`There is no collection “${name}”`}
            actions={
              <Link href="/" className={getButtonClass()}>
                See the collections
              </Link>
            }
          >
            It may have been renamed or deleted.
          </Empty>
        )}
      </Loaded>
    </Page>
  );
}

function NoImages({ name, title }: { name: string; title: string }): ReactNode {
  return (
    <Page title={title}>
      <Empty
        icon={ImagePlus}
        title="Add images first"
        actions={
          <Link href={getCollectionHref(name)} className={getButtonClass('primary')}>
            Open the gallery
          </Link>
        }
      >
        This collection is empty. Drop images on this page, or import a folder in the gallery.
      </Empty>
    </Page>
  );
}
