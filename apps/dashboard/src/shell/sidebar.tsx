import { Braces, Keyboard, LogOut, Monitor, Moon, Sun, SunMoon } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { useTheme } from 'next-themes';
import type { ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { useCollectionName } from '@/api/collection';
import { useCollections } from '@/api/collection-list';
import { ROLES } from '@/api/role';
import { signOut, useViewer } from '@/api/session';
import { IconButton } from '@/components/button';
import { Menu, MenuItem } from '@/components/menu';
import { BASE_PATH } from '@/lib/base-path';
import { formatCount } from '@/lib/format';
import { overlay } from '@/lib/overlays';
import { getCollectionHref } from '@/lib/params';
import { showError } from '@/lib/toast';
import { collectionPages, useServerPages } from '@/shell/navigation';

const ROW =
  'flex h-8 items-center gap-2.5 rounded-md px-2 font-medium text-muted -outline-offset-2 hover:bg-wash hover:text-ink aria-[current=page]:bg-wash aria-[current=page]:text-ink';

export function Sidebar({ activeJobs }: { activeJobs: number }): ReactNode {
  const pathname = usePathname();
  const current = useCollectionName();
  const collections = useCollections().data?.collections ?? [];
  const serverPages = useServerPages();
  const viewer = useViewer(false).data;
  const currentPage = pathname.split('/')[2] ?? '';
  return (
    <>
      <nav aria-label="Main" className="min-h-0 flex-1 space-y-px overflow-y-auto px-2">
        {serverPages.map(({ path, label, icon: Icon }) => (
          <NavigationLink key={path} href={path} current={pathname === path}>
            <Icon />
            {label}
            {path === '/jobs/' && activeJobs > 0 && (
              <span className="ml-auto rounded-full bg-accent px-1.5 text-xs text-white tabular-nums">
                {activeJobs}
                <span className="sr-only"> active</span>
              </span>
            )}
          </NavigationLink>
        ))}
        <ul className="space-y-px pt-4">
          {collections.map(({ name, imageCount, covers }) => (
            <li key={name}>
              <NavigationLink
                href={getCollectionHref(name)}
                className={name === current ? 'text-ink' : undefined}
              >
                <span className="-mx-0.5 size-5 shrink-0 overflow-hidden rounded bg-line">
                  {covers[0] && (
                    <img src={covers[0].thumbnailUrl} alt="" className="size-full object-cover" />
                  )}
                </span>
                <span className="flex-1 truncate">{name}</span>
                <span className="text-xs font-normal text-muted tabular-nums">{formatCount(imageCount)}</span>
              </NavigationLink>
              {name === current && (
                <div className="mt-px mb-2 ml-4 space-y-px border-l pl-2">
                  {collectionPages.map(({ page, label, icon: Icon }) => (
                    <NavigationLink
                      key={page}
                      href={getCollectionHref(name, page)}
                      current={page === currentPage}
                    >
                      <Icon />
                      {label}
                    </NavigationLink>
                  ))}
                </div>
              )}
            </li>
          ))}
        </ul>
      </nav>
      {viewer && viewer.name !== 'admin' && (
        <p className="truncate px-4 pt-2 text-xs text-muted">
          {viewer.name} · {ROLES[viewer.role].label}
        </p>
      )}
      <div className="flex items-center p-2">
        <a
          href={`${BASE_PATH}/graphiql/`}
          target="_blank"
          title="Explore the GraphQL API"
          className={twMerge(ROW, 'mr-auto')}
        >
          <Braces />
          API
        </a>
        <IconButton
          icon={Keyboard}
          label="Keyboard shortcuts"
          keys="?"
          onClick={() => overlay.set('shortcuts')}
        />
        <ThemeMenu />
        <IconButton icon={LogOut} label="Sign out" onClick={() => void signOut().catch(showError)} />
      </div>
    </>
  );
}

interface NavigationLinkProps {
  href: string;
  current?: boolean;
  className?: string;
  children: ReactNode;
}

function NavigationLink({ current, className, ...link }: NavigationLinkProps): ReactNode {
  return (
    <Link
      aria-current={current ? 'page' : undefined}
      onClick={() => overlay.set(null)}
      className={twMerge(ROW, className)}
      {...link}
    />
  );
}

const THEMES = [
  { theme: 'light', label: 'Light', icon: Sun },
  { theme: 'dark', label: 'Dark', icon: Moon },
  { theme: 'system', label: 'As the system', icon: Monitor },
];

function ThemeMenu(): ReactNode {
  const { setTheme } = useTheme();
  return (
    <Menu align="start" trigger={<IconButton icon={SunMoon} label="Theme" />}>
      {THEMES.map(({ theme, label, icon }) => (
        <MenuItem key={theme} icon={icon} onSelect={() => setTheme(theme)}>
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}
