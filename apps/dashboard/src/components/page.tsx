import { ChevronRight, Menu, PanelRight } from 'lucide-react';
import Link from 'next/link';
import { useState, useSyncExternalStore, type ReactNode } from 'react';
import { useCollectionName } from '@/api/collection';
import { IconButton } from '@/components/button';
import { Dialog } from '@/components/dialog';
import { overlay } from '@/lib/overlays';
import { getCollectionHref } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { createPreference, useStore } from '@/lib/store';
import { useTitle } from '@/lib/title';

interface PageProps {
  title: string;
  /** Secondary text after the title, such as a count. */
  detail?: ReactNode;
  actions?: ReactNode;
  /** Docked beside the page on a wide screen, and in a drawer on a narrow one. Fill it with `PanelSection`s. */
  panel?: {
    title: string;
    content: ReactNode;
    /** Above the page while the panel is not beside it. */
    summary?: ReactNode;
  };
  children: ReactNode;
}

const panelShown = createPreference('panel', true);
const WIDE_SCREEN_QUERY = '(width >= 48rem)';

function subscribeToWideScreen(listener: () => void): () => void {
  const media = matchMedia(WIDE_SCREEN_QUERY);
  media.addEventListener('change', listener);
  return () => media.removeEventListener('change', listener);
}

/** The frame of a page. Its children fill a column and do their own scrolling, as `PageBody` does. */
export function Page({ title, detail, actions, panel, children }: PageProps): ReactNode {
  const collection = useCollectionName();
  const isWideScreen = useSyncExternalStore(
    subscribeToWideScreen,
    () => matchMedia(WIDE_SCREEN_QUERY).matches,
  );
  const isPanelDocked = useStore(panelShown) && isWideScreen;
  const [drawer, setDrawer] = useState(false);
  const togglePanel = (): void => (isWideScreen ? panelShown.set(!isPanelDocked) : setDrawer(true));
  useTitle(title, collection);
  useShortcuts('View', [
    { keys: ']', label: 'Show or hide the side panel', run: togglePanel, enabled: Boolean(panel) },
  ]);

  return (
    <>
      <div className="flex h-12 shrink-0 items-center gap-1 border-b px-2 lg:pl-4">
        <IconButton
          icon={Menu}
          label="Navigation"
          className="lg:hidden"
          onClick={() => overlay.set('navigation')}
        />
        <div className="@container flex min-w-0 flex-1 items-center gap-1.5 pr-2">
          {collection && (
            <>
              <Link
                href={getCollectionHref(collection)}
                className="truncate rounded font-medium text-muted hover:text-ink @max-[10rem]:hidden"
              >
                {collection}
              </Link>
              <ChevronRight className="size-3.5 text-muted @max-[10rem]:hidden" />
            </>
          )}
          <h1 className="max-w-2/3 shrink-0 truncate font-semibold @max-[10rem]:max-w-full">{title}</h1>
          <span className="ml-1.5 truncate text-muted tabular-nums max-sm:hidden">{detail}</span>
        </div>
        {actions}
        {panel && (
          <IconButton
            icon={PanelRight}
            label={panel.title}
            keys="]"
            aria-pressed={isPanelDocked}
            onClick={togglePanel}
          />
        )}
      </div>
      <div className="flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col">
          {!isPanelDocked && panel?.summary}
          {children}
        </div>
        {panel && isPanelDocked && (
          <aside
            aria-label={panel.title}
            className="relative w-68 shrink-0 divide-y overflow-y-auto border-l 2xl:w-80"
          >
            {panel.content}
          </aside>
        )}
      </div>
      {panel && drawer && !isWideScreen && (
        <Dialog title={panel.title} placement="right" onClose={() => setDrawer(false)}>
          <div className="divide-y overflow-y-auto border-t">{panel.content}</div>
        </Dialog>
      )}
    </>
  );
}

/** A scrolling column for text and forms, or the whole width with `wide`. */
export function PageBody({ wide, children }: { wide?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      <div className={`mx-auto flex min-h-full flex-col gap-5 p-4 sm:p-6 ${wide ? '' : 'max-w-3xl'}`}>
        {children}
      </div>
    </div>
  );
}

export function PanelSection({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="space-y-3 p-4">
      <div className="flex h-4 items-center justify-between">
        <h2 className="text-xs font-medium text-muted">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}
