import type { ReactNode } from 'react';
import type { Match } from '@/shared/examples/search';
import { formatShare } from '@/lib/format';

const ASPECTS = [
  ['colour', 'bg-accent-ink'],
  ['texture', 'bg-warning'],
  ['layout', 'bg-success'],
] as const;

/** What a distance is made of, as a bar and in words. */
export function SharesLine({ shares }: { shares: NonNullable<Match['shares']> }): ReactNode {
  if (ASPECTS.every(([aspect]) => shares[aspect] === 0)) return <p>No difference</p>;
  return (
    <p className="flex items-center gap-2.5 whitespace-nowrap tabular-nums">
      Differs in
      <span aria-hidden className="flex h-1.5 w-20 gap-px overflow-hidden rounded-full max-2xl:hidden">
        {ASPECTS.map(([aspect, colour]) => (
          <span key={aspect} className={colour} style={{ flexGrow: shares[aspect] * 100 }} />
        ))}
      </span>
      {ASPECTS.map(([aspect, colour]) => (
        <span key={aspect}>
          <span className={`mr-1 inline-block size-2 rounded-full ${colour}`} />
          {` ${aspect} ${formatShare(shares[aspect])}`}
        </span>
      ))}
    </p>
  );
}
