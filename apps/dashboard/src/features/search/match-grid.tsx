import { SearchX } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { useState, type PointerEvent, type ReactNode } from 'react';
import { Keys } from '@/components/keys';
import { Empty } from '@/components/states';
import { setMark, MarkButtons, MARKS } from '@/features/search/feedback';
import { ScoreBadge, VERDICT_NAMES } from '@/features/search/score-badge';
import { NEW_SEARCH, type Match } from '@/shared/examples/search';
import { SharesLine } from '@/features/search/shares';
import { VerdictSummary } from '@/features/search/verdict-summary';
import { formatDistance } from '@/lib/format';
import { href } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { LabellingGrid } from '@/shared/labelling/labelling-grid';

/** The distance from the end of the list, in results, at which the next page is requested. */
const PREFETCH_DISTANCE = 30;

interface MatchGridProps {
  matches: readonly Match[];
  onEnd?: () => void;
  /** Whether a result can become a further example. */
  feedback?: boolean;
  /** Shown beside the summary of the verdicts. */
  actions?: ReactNode;
}

/** A ranking with its scores. A click searches on from that image, with the same measure and filter. */
export function MatchGrid({ matches, onEnd, feedback = false, actions }: MatchGridProps): ReactNode {
  const params = useSearchParams();
  // An index rather than an image, since feedback re-ranks the list under the cursor.
  const [cursor, setCursor] = useState(0);
  const current = matches.at(Math.min(cursor, matches.length - 1));
  useShortcuts(
    'Results',
    MARKS.map(({ mark, keys, label }) => ({
      keys,
      label: `${label} this result`,
      run: () => current && setMark(current.image.key, mark),
      enabled: feedback,
    })),
  );
  if (!current) {
    return (
      <Empty icon={SearchX} title="Nothing to compare it with">
        Add more images to the collection, or loosen the filter.
      </Empty>
    );
  }
  const followPointer = ({ target, movementX, movementY }: PointerEvent): void => {
    const position = (target as Element).closest('li')?.ariaPosInSet;
    if (position && (movementX || movementY)) setCursor(Number(position) - 1);
  };
  const firstWeakIndex = matches.findIndex(({ verdict }) => verdict === 'WEAK');
  return (
    <div className="contents" onPointerMove={followPointer}>
      <VerdictSummary firstWeakIndex={firstWeakIndex} matchCount={matches.length} actions={actions} />
      <LabellingGrid
        label="Similar images"
        source={{
          count: matches.length,
          getImage: (index) => matches[index]?.image,
          onRange: (_, end) => end + PREFETCH_DISTANCE >= matches.length && onEnd?.(),
        }}
        dividerIndex={firstWeakIndex < 0 ? undefined : firstWeakIndex}
        getHref={({ key }) => href('/collection/similar/', { ...NEW_SEARCH, key }, params)}
        onCursor={(_, index) => setCursor(index)}
        overlay={({ key }, index) => (
          <>
            <ScoreBadge match={matches[index]} isFirstWeak={index === firstWeakIndex} />
            {feedback && <MarkButtons imageKey={key} />}
          </>
        )}
      />
      <section
        aria-label="This result"
        className="flex shrink-0 flex-wrap items-center gap-x-5 gap-y-1 border-t px-4 py-2 text-xs text-muted lg:flex-nowrap"
      >
        <p className="min-w-20 flex-1 truncate font-medium text-ink">{current.image.key}</p>
        <p className="whitespace-nowrap tabular-nums">
          {VERDICT_NAMES[current.verdict]}, at distance {formatDistance(current.distance)}
        </p>
        {current.shares && <SharesLine shares={current.shares} />}
        {feedback &&
          MARKS.map(({ keys, label }) => (
            <p key={keys} className="flex items-center gap-1.5 whitespace-nowrap max-2xl:hidden">
              <Keys keys={keys} /> {label}
            </p>
          ))}
      </section>
    </div>
  );
}
