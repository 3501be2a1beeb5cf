import type { ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';

const STICKY_LAST_COLUMN =
  '[&_tr>:last-child]:right-0 [&_tr>:last-child]:bg-surface sm:[&_tr>:last-child]:sticky';

/** A table of figures that scrolls sideways where it does not fit. */
export function FigureTable({
  label,
  head,
  hasActions,
  children,
}: {
  label: string;
  /** The first column holds names, and the others figures. */
  head: readonly ReactNode[];
  /** Keeps the last column in sight while the others scroll. */
  hasActions?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <div role="group" aria-label={label} tabIndex={0} className="relative overflow-x-auto rounded">
      <table
        aria-label={label}
        className={twMerge(
          'w-full tabular-nums [&_:is(td,th)]:px-2 [&_:is(td,th)]:py-1.5',
          hasActions && STICKY_LAST_COLUMN,
        )}
      >
        <thead>
          <tr className="border-b text-xs text-muted">
            {head.map((name, column) => (
              <th key={column} scope="col" className="text-left font-medium whitespace-nowrap">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y [&_td]:whitespace-nowrap [&_th]:text-left [&_th]:font-medium">
          {children}
        </tbody>
      </table>
    </div>
  );
}
