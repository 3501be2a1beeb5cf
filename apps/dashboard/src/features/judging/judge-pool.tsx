import { CircleCheck, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { usePermission } from '@/api/role';
import { Button } from '@/components/button';
import { Keys } from '@/components/keys';
import { Empty, Loaded } from '@/components/states';
import { useShortcuts } from '@/lib/shortcuts';
import { useStore } from '@/lib/store';
import { showError } from '@/lib/toast';
import { describeEdit, editKind } from '@/shared/history/edits';
import { undoStep } from '@/shared/history/history';
import { usePerformStep, useUndoTarget } from '@/shared/history/hooks';
import { usePatchedValues } from '@/shared/history/queue';
import { stacks, type Step } from '@/shared/history/steps';
import { Image } from '@/shared/images/image';
import { TileBadge } from '@/shared/images/tile';

const GradesQuery = graphql(`
  query Grades($collection: String!, $query: String!) {
    collection(name: $collection) {
      judgements(query: $query, first: 1000) {
        nodes {
          key
          grade
        }
      }
    }
  }
`);

const Judge = graphql(`
  mutation Judge($collection: String!, $judgements: [JudgementInput!]!) {
    edit: judge(collection: $collection, judgements: $judgements) {
      id
      summary
    }
  }
`);

const GRADES = ['Not relevant', 'Related', 'Relevant', 'The same'];

interface PoolImage {
  key: string;
  previewUrl: string;
  thumbnailUrl: string;
}

interface PoolProps {
  query: PoolImage;
  results: PoolImage[];
}

/** A query beside one of its results at a time. A grade moves on to the next result that has none. */
export function JudgePool(pool: PoolProps): ReactNode {
  const grades = useApi(
    GradesQuery,
    { collection: useCollection().name, query: pool.query.key },
    { gcTime: 0 },
  );
  return (
    <Loaded query={grades} what="the grades">
      {({ collection }) => (
        <Grader
          {...pool}
          savedGrades={new Map(collection?.judgements.nodes.map(({ key, grade }) => [key, grade]))}
        />
      )}
    </Loaded>
  );
}

export function isGradingStep({ location }: Step): boolean {
  return location?.startsWith('/collection/judge') ?? false;
}

function Grader({
  query,
  results,
  savedGrades,
}: PoolProps & { savedGrades: Map<string, number> }): ReactNode {
  const { id: collectionId, name: collection } = useCollection();
  const mayJudge = usePermission('curator');
  const patchPrefix = `grade ${collectionId} ${JSON.stringify(query.key)} `;
  const patches = usePatchedValues<number | null>(patchPrefix);
  const grades = new Map([...new Map([...savedGrades, ...patches])].filter(([, value]) => value !== null));
  const findOpenAfter = (index: number): number => {
    const open = [...results.keys()].filter((other) => other !== index && !grades.has(results[other].key));
    return open.find((other) => other > index) ?? open.at(0) ?? results.length;
  };
  const [cursor, setCursor] = useState(results.length);
  // Past the end, any result without a grade comes back, such as one whose grade was not saved.
  if (cursor === results.length && findOpenAfter(-1) < cursor) setCursor(findOpenAfter(-1));
  const current = results.at(cursor);
  useUndoTarget<string>((key) =>
    setCursor(
      Math.max(
        0,
        results.findIndex((result) => result.key === key),
      ),
    ),
  );
  const lastStep = useStore(stacks).done.findLast(
    (step) => step.collectionId === collectionId && isGradingStep(step),
  );

  const perform = usePerformStep();
  const grade = (value: number | null): void => {
    if (!current) return;
    const { key } = current;
    const summary = value === null ? `Removed the grade of “${key}”` : `Graded “${key}” ${value}`;
    perform({
      kind: editKind,
      summary,
      target: key,
      patches: {
        before: { [patchPrefix + key]: grades.get(key) ?? null },
        after: { [patchPrefix + key]: value },
      },
      send: () => request(Judge, { collection, judgements: [{ query: query.key, key, grade: value }] }),
      describe: describeEdit,
      quiet: true,
    }).catch((error: Error) => showError(`The grade of “${key}” was not saved. ${error.message}`));
    if (value !== null) setCursor(findOpenAfter(cursor));
  };
  const moveCursor = (keys: string): void =>
    setCursor(Math.max(0, Math.min(results.length - 1, cursor + (keys === 'arrowleft' ? -1 : 1))));
  useShortcuts('Judging', [
    {
      keys: GRADES.map((_, value) => String(value)),
      label: 'Grade the result',
      run: (keys) => grade(Number(keys)),
      enabled: mayJudge,
    },
    { keys: 'backspace', label: 'Remove its grade', run: () => grade(null), enabled: mayJudge },
    { keys: ['arrowleft', 'arrowright'], label: 'Move', run: moveCursor },
  ]);

  const judged = results.filter(({ key }) => grades.has(key)).length;
  return (
    <>
      <div className="grid min-h-0 flex-1 auto-rows-fr gap-3 p-3 sm:grid-cols-2">
        <Figure part="Query" image={query} />
        {current ? (
          <Figure part="Result" image={current} />
        ) : (
          <Empty icon={CircleCheck} title="Every result is judged">
            Press N for another query, or widen the pool.
          </Empty>
        )}
      </div>
      <div className="grid grid-cols-2 items-center justify-center gap-1.5 px-3 pb-3 sm:flex sm:flex-wrap">
        {GRADES.map((name, value) => (
          <Button
            key={name}
            needs="curator"
            disabled={!current}
            className="pr-1.5 aria-pressed:border-accent aria-pressed:bg-accent/10"
            aria-pressed={grades.get(current?.key ?? '') === value}
            onClick={() => grade(value)}
          >
            {name}
            <Keys keys={String(value)} />
          </Button>
        ))}
        <p role="status" className="col-span-2 px-2 text-center text-muted tabular-nums">
          {judged} of {results.length} judged
        </p>
        {lastStep && (
          <Button
            variant="ghost"
            icon={Undo2}
            className="col-span-2 min-w-0 shrink"
            onClick={() => undoStep(lastStep)}
          >
            <span className="truncate">Undo: {lastStep.summary}</span>
          </Button>
        )}
      </div>
      <ul aria-label="Pooled results" className="flex shrink-0 gap-1.5 overflow-x-auto border-t p-3">
        {results.map(({ key, thumbnailUrl }, index) => (
          <li key={key} className="shrink-0">
            <button
              type="button"
              title={key}
              aria-current={index === cursor}
              ref={index === cursor ? scrollIntoView : undefined}
              className={twMerge(
                'relative block size-16 overflow-hidden rounded-md bg-wash',
                index === cursor && 'outline-2 outline-offset-2 outline-accent-ink',
              )}
              onClick={() => setCursor(index)}
            >
              <Image src={thumbnailUrl} alt={key} />
              {grades.has(key) && (
                <TileBadge className="absolute bottom-1 left-1">
                  <span className="sr-only">Grade </span>
                  {grades.get(key)}
                </TileBadge>
              )}
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ inline: 'center', block: 'nearest' });
}

function Figure({ part, image }: { part: string; image: PoolImage }): ReactNode {
  return (
    <figure className="flex min-h-0 min-w-0 flex-col gap-1.5">
      <figcaption className="truncate">
        <span className="font-medium">{part}</span> <span className="text-muted">{image.key}</span>
      </figcaption>
      <div className="relative min-h-0 flex-1 overflow-hidden rounded-lg bg-canvas">
        <Image key={image.thumbnailUrl} src={image.thumbnailUrl} alt="" className="absolute object-contain" />
        {/* New elements, so that the last result is not shown, and graded, while this one loads. */}
        <Image key={image.key} src={image.previewUrl} alt="" className="absolute object-contain" />
      </div>
    </figure>
  );
}
