import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { IconButton } from '@/components/button';
import { formatCount } from '@/lib/format';
import { setParams } from '@/lib/params';

/** The offset of a `Pager`, from the URL. */
export function useOffset(): number {
  return Math.max(0, Math.trunc(Number(useSearchParams().get('offset'))) || 0);
}

/** Steps through `total` items, such as "queries", `size` at a time. */
export function Pager({ things, size, total }: { things: string; size: number; total: number }): ReactNode {
  const offset = useOffset();
  const end = Math.min(total, offset + size);
  const setOffset = (to: number): void =>
    setParams({ offset: to > 0 ? String(to) : null }, { replace: true });
  return (
    <div className="ml-auto flex shrink-0 items-center gap-1 text-muted tabular-nums">
      {total > 0 &&
        `${formatCount(Math.min(offset + 1, end))} to ${formatCount(end)} of ${formatCount(total)}`}
      <IconButton
        icon={ChevronLeft}
        repeatable
        label={`Previous ${things}`}
        disabled={offset === 0}
        onClick={() => setOffset(offset - size)}
      />
      <IconButton
        icon={ChevronRight}
        repeatable
        label={`Next ${things}`}
        disabled={end >= total}
        onClick={() => setOffset(end)}
      />
    </div>
  );
}
