import type { ReactNode } from 'react';
import type { Match } from '@/shared/examples/search';
import { TileBadge } from '@/shared/images/tile';

export const VERDICT_NAMES = { COPY: 'Copy', SIMILAR: 'Similar', WEAK: 'Weak' };

/** Rounds down, so that the text is in the range of the score's verdict. */
function formatScore(score: number): string {
  return (Math.floor(score * 100) / 100).toFixed(2);
}

/** A match's score. The verdict is visible for a copy and for the first weak match, and read aloud for all. */
export function ScoreBadge({
  match: { score, verdict },
  isFirstWeak,
}: {
  match: Match;
  isFirstWeak: boolean;
}): ReactNode {
  return (
    <TileBadge className="shrink-0">
      <span className={verdict === 'COPY' || isFirstWeak ? undefined : 'sr-only'}>
        {VERDICT_NAMES[verdict]}{' '}
      </span>
      {formatScore(score)}
    </TileBadge>
  );
}
