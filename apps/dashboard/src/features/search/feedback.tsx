import { ThumbsDown, ThumbsUp, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/button';
import type { Search } from '@/shared/examples/search';
import { setParams } from '@/lib/params';
import { useDetails } from '@/shared/images/details';
import { Image } from '@/shared/images/image';

export const MARKS = [
  { mark: 'like', keys: 'm', label: 'More like', icon: ThumbsUp },
  { mark: 'unlike', keys: 'l', label: 'Less like', icon: ThumbsDown },
] as const;

type Mark = (typeof MARKS)[number]['mark'];

/** Makes an image an example of one kind, or of neither. Back undoes it. */
export function setMark(key: string, mark: Mark | null): void {
  // Read from the URL, which is newer than React's state during fast key presses.
  const params = new URLSearchParams(location.search);
  const getOtherKeys = (kind: Mark): string[] => [
    ...params.getAll(kind).filter((other) => other !== key),
    ...(kind === mark ? [key] : []),
  ];
  setParams({ like: getOtherKeys('like'), unlike: getOtherKeys('unlike'), scan: null });
}

/** On a result's tile, for the pointer. */
export function MarkButtons({ imageKey }: { imageKey: string }): ReactNode {
  return (
    <span className="absolute right-0 bottom-0 flex gap-1 opacity-0 group-hover:opacity-100 pointer-coarse:opacity-100">
      {MARKS.map(({ mark, label, icon: Icon }) => (
        <button
          key={mark}
          type="button"
          tabIndex={-1}
          aria-label={`${label} ${imageKey}`}
          title={`${label} this`}
          onClick={() => setMark(imageKey, mark)}
          className="pointer-events-auto grid size-6 place-items-center rounded-md bg-black/80 text-white hover:bg-accent"
        >
          <Icon className="size-3.5" />
        </button>
      ))}
    </span>
  );
}

function Marked({ imageKey }: { imageKey: string }): ReactNode {
  const details = useDetails(imageKey);
  return (
    <button
      type="button"
      aria-label={`Remove ${imageKey}`}
      title={`Remove ${imageKey}`}
      onClick={() => setMark(imageKey, null)}
      className="group relative size-9 overflow-hidden rounded-md bg-wash"
    >
      {details && <Image src={details.thumbnailUrl} alt="" />}
      <span className="absolute inset-0 grid place-items-center bg-black/60 text-white opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100">
        <X />
      </span>
    </button>
  );
}

/** The further examples of a search, each of which a click removes. */
export function FeedbackStrip({ search }: { search: Search }): ReactNode {
  const activeMarks = MARKS.filter(({ mark }) => search[mark].length > 0);
  if (activeMarks.length === 0) return null;
  return (
    <div className="flex shrink-0 items-center gap-2 border-b pr-2">
      <div className="flex max-h-32 flex-1 flex-wrap gap-x-5 gap-y-1.5 overflow-y-auto py-1.5 pl-4">
        {activeMarks.map(({ mark, label }) => (
          <div key={mark} role="group" aria-label={label} className="flex flex-wrap items-center gap-1">
            <span className="mr-1 text-muted">{label}</span>
            {search[mark].map((key) => (
              <Marked key={key} imageKey={key} />
            ))}
          </div>
        ))}
      </div>
      <Button variant="ghost" onClick={() => setParams({ like: null, unlike: null, scan: null })}>
        Clear<span className="sr-only"> the further examples</span>
      </Button>
    </div>
  );
}
