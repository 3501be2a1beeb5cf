import { Check, CheckCheck, CircleCheck } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { usePermission } from '@/api/role';
import { ErrorBanner } from '@/components/banner';
import { Button } from '@/components/button';
import { Keys } from '@/components/keys';
import { Empty } from '@/components/states';
import { AcceptDialog } from '@/features/suggestions/accept-dialog';
import { SuggestionsLoaded } from '@/features/suggestions/loaded';
import { useQueue, type Queue, type Suggestion } from '@/features/suggestions/queue';
import { formatShare, formatPlural } from '@/lib/format';
import { useShortcuts } from '@/lib/shortcuts';
import { Image } from '@/shared/images/image';
import { LabelInput } from '@/shared/labelling/label-input';
import { DIGITS, useNumberKeys } from '@/shared/labelling/number-keys';

const UPCOMING_COUNT = 4;

export function Review(): ReactNode {
  const queue = useQueue();
  const { query, waiting, skippedCount } = queue;
  const [accepting, setAccepting] = useState(false);
  return (
    <SuggestionsLoaded query={query} what="the suggestions">
      {({ totalCount }) => (
        <>
          <ErrorBanner error={query.error} retry={() => void query.refetch()} />
          {waiting.length > 0 ? (
            <div className="flex min-h-0 flex-1 max-md:flex-col max-md:overflow-y-auto">
              <SuggestedImage suggestion={waiting[0]} />
              <div className="shrink-0 space-y-5 p-4 md:w-80 md:overflow-y-auto md:border-l">
                {/* Keyed, so that a clicked button loses the focus, and Enter then accepts the next suggestion. */}
                <ReviewActions
                  key={waiting[0].image.key}
                  queue={queue}
                  onAcceptAll={() => setAccepting(true)}
                />
                <UpNext suggestions={waiting.slice(1, 1 + UPCOMING_COUNT)} totalCount={totalCount} />
              </div>
            </div>
          ) : (
            <Empty
              icon={CircleCheck}
              title={totalCount === 0 ? 'Every image has a label' : 'Nothing more to ask'}
              actions={
                skippedCount > 0 &&
                totalCount > 0 && <Button onClick={queue.unskip}>Ask about the skipped again</Button>
              }
            >
              “Likely wrong” lists the labels that deserve a second look.
            </Empty>
          )}
          {accepting && <AcceptDialog onClose={() => setAccepting(false)} />}
        </>
      )}
    </SuggestionsLoaded>
  );
}

function SuggestedImage({ suggestion: { image } }: { suggestion: Suggestion }): ReactNode {
  return (
    <figure className="flex min-w-0 flex-col bg-canvas max-md:h-64 max-md:shrink-0 md:flex-1">
      <div className="relative flex-1">
        {/* Keyed, so that the last image never stands beside the next one's label. */}
        <Image
          key={image.key}
          src={image.previewUrl}
          alt="The image in question"
          className="absolute object-contain"
        />
      </div>
      <figcaption className="truncate px-4 py-2 text-center text-xs text-muted">{image.key}</figcaption>
    </figure>
  );
}

function ReviewActions({ queue, onAcceptAll }: { queue: Queue; onAcceptAll: () => void }): ReactNode {
  const [{ label, confidence, isUnknown }] = queue.waiting;
  const numbered = useNumberKeys().labelsByDigit.flatMap((digitLabel, index) =>
    digitLabel ? { digit: DIGITS[index], name: digitLabel.name } : [],
  );
  const [typed, setTyped] = useState('');
  const field = useRef<HTMLInputElement>(null);
  const enabled = usePermission('curator');
  useShortcuts('Review', [
    { keys: ['y', 'enter'], label: 'Accept the suggestion', run: () => queue.answer(label), enabled },
    {
      keys: numbered.map(({ digit }) => digit),
      label: 'Choose another label',
      run: (pressed) => queue.answer(numbered.find(({ digit }) => digit === pressed)!.name),
      enabled,
    },
    { keys: 't', label: 'Type another label', run: () => field.current?.focus(), enabled },
    { keys: ['s', 'arrowright'], label: 'Skip', run: queue.skip },
    { keys: 'shift+y', label: 'Accept all above a confidence', run: onAcceptAll, enabled },
  ]);
  return (
    <>
      <div role="status">
        <h2 className="text-xl font-semibold wrap-anywhere">{label}?</h2>
        <p className="text-muted tabular-nums">
          {formatShare(confidence)} confident{isUnknown && '. It may fit none of your labels.'}
        </p>
      </div>
      <div className="grid grid-cols-2 gap-2">
        <Button variant="primary" icon={Check} needs="curator" onClick={() => queue.answer(label)}>
          Accept <span aria-hidden>(Y)</span>
        </Button>
        <Button onClick={queue.skip}>
          Skip <span aria-hidden>(S)</span>
        </Button>
      </div>
      <form
        aria-label="Another label"
        className="space-y-2"
        onSubmit={(event) => {
          event.preventDefault();
          queue.answer(typed.trim());
          setTyped('');
          field.current?.blur();
        }}
      >
        <div className="grid grid-cols-2 gap-x-1">
          {numbered.map(({ digit, name }) => (
            <Button
              key={name}
              variant="ghost"
              needs="curator"
              className="justify-start px-1.5"
              onClick={() => queue.answer(name)}
            >
              <Keys keys={digit} /> <span className="truncate text-ink">{name}</span>
            </Button>
          ))}
        </div>
        <LabelInput
          ref={field}
          aria-label="Type another label"
          placeholder="Type another label (T)"
          disabled={!enabled}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={({ key, currentTarget }) => key === 'Escape' && currentTarget.blur()}
        />
      </form>
      <Button icon={CheckCheck} needs="curator" className="w-full" onClick={onAcceptAll}>
        Accept all above a confidence…
      </Button>
    </>
  );
}

function UpNext({ suggestions, totalCount }: { suggestions: Suggestion[]; totalCount: number }): ReactNode {
  return (
    <div className="space-y-2 border-t pt-4">
      <p className="text-xs text-muted">
        {formatPlural(totalCount, 'unlabelled image')}. Those that teach the most come first, and each answer
        improves the rest.
      </p>
      <div className="grid grid-cols-4 gap-1.5">
        {suggestions.map(({ image }) => (
          <Image
            key={image.key}
            src={image.thumbnailUrl}
            alt=""
            className="aspect-square rounded-md bg-wash"
          />
        ))}
      </div>
    </div>
  );
}
