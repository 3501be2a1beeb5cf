import Link from 'next/link';
import type { ReactNode } from 'react';
import { getButtonClass } from '@/components/button';
import { formatCount } from '@/lib/format';

interface TabsProps {
  label: string;
  tabs: readonly { label: string; href: string; current: boolean; count?: number }[];
  /** At the far end of the strip. */
  children?: ReactNode;
}

/** A strip of links to the views of a page. */
export function Tabs({ label, tabs, children }: TabsProps): ReactNode {
  return (
    <nav aria-label={label} className="flex h-11 shrink-0 items-center gap-1 border-b px-2">
      {tabs.map(({ label, href, current, count }) => (
        <Link
          key={label}
          href={href}
          aria-current={current && 'page'}
          className={getButtonClass('ghost', current ? 'bg-wash text-ink' : undefined)}
        >
          {label} {count !== undefined && <span className="tabular-nums">{formatCount(count)}</span>}
        </Link>
      ))}
      {children}
    </nav>
  );
}
