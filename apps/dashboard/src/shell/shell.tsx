import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { useEffect, type ReactNode } from 'react';
import { CollectionQuery, useCollectionName } from '@/api/collection';
import { useApi } from '@/api/hooks';
import { Dialog } from '@/components/dialog';
import { Logo } from '@/components/logo';
import { overlay } from '@/lib/overlays';
import { getCollectionHref } from '@/lib/params';
import { listenForShortcuts, useShortcuts } from '@/lib/shortcuts';
import { useStore } from '@/lib/store';
import { useHistoryHost, useHistoryKeys } from '@/shared/history/hooks';
import { useJobWatch } from '@/shared/jobs/watch';
import { DropTarget } from '@/shell/drop-target';
import { collectionPages, useServerPages } from '@/shell/navigation';
import { ShortcutsDialog } from '@/shell/shortcuts-dialog';
import { Sidebar } from '@/shell/sidebar';
import '@/shell/step-kinds';

/** What surrounds every page: navigation, global shortcuts, and dropping or pasting images. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const collection = useCollectionName();
  const open = useStore(overlay);
  const activeJobs = useJobWatch();
  const close = (): void => overlay.set(null);

  useEffect(() => listenForShortcuts(), []);
  const destinations = [
    ...useServerPages(),
    ...(collection
      ? collectionPages.map((destination) => ({
          ...destination,
          path: getCollectionHref(collection, destination.page),
        }))
      : []),
  ];
  useShortcuts(
    'Go to',
    destinations.map(({ keys, label, path }) => ({ keys, label, run: () => router.push(path) })),
  );
  useShortcuts('Anywhere', [{ keys: '?', label: 'List the shortcuts', run: () => overlay.set('shortcuts') }]);
  useHistoryHost(
    useApi(CollectionQuery, { name: collection ?? '' }, { enabled: Boolean(collection) }).data?.collection,
  );
  useHistoryKeys();

  return (
    <div className="flex h-dvh">
      <a href="#page" className="floating fixed top-2 left-2 px-3 py-2 not-focus:sr-only">
        Skip to the page
      </a>
      <header className="flex w-56 shrink-0 flex-col max-lg:hidden">
        <Link
          href="/"
          className="mx-2 mt-3 mb-2 flex h-10 items-center gap-2.5 rounded-md px-2 text-[0.9375rem] font-semibold tracking-tight"
        >
          <Logo className="size-6" />
          Kolmo
        </Link>
        <Sidebar activeJobs={activeJobs} />
      </header>
      <main
        id="page"
        className="flex min-w-0 flex-1 flex-col overflow-hidden bg-surface lg:my-2 lg:mr-2 lg:rounded-xl lg:border lg:shadow-xs"
      >
        {children}
      </main>
      <DropTarget />
      {open === 'shortcuts' && <ShortcutsDialog onClose={close} />}
      {open === 'navigation' && (
        <Dialog title="Kolmo" placement="left" onClose={close}>
          <Sidebar activeJobs={activeJobs} />
        </Dialog>
      )}
    </div>
  );
}
