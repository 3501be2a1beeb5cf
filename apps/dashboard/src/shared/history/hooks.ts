import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { useEffect, useEffectEvent } from 'react';
import { request, type Operation } from '@/api/client';
import { useSingleFlight } from '@/api/hooks';
import { href } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { useStore } from '@/lib/store';
import { showError } from '@/lib/toast';
import {
  historyHost,
  isInCurrentCollection,
  pendingReturn,
  performStep,
  redoStep,
  showEmptyHistory,
  undoStep,
  type Action,
  type HistoryHost,
} from '@/shared/history/history';
import { stacks, type Step, type StepKind } from '@/shared/history/steps';

/** A page in the form of `Step.location`. */
function toLocation(pathname: string, search: URLSearchParams | string): string {
  return href(pathname, { c: null, preview: null }, search);
}

function useLocation(): string {
  return toLocation(usePathname(), useSearchParams());
}

/** Connects the history to the router and to the collection on screen. */
export function useHistoryHost(collection: HistoryHost['collection']): void {
  const router = useRouter();
  const currentPathname = usePathname();
  useEffect(() => {
    const navigate = (destination: string): void => {
      const { pathname, search } = new URL(destination, origin);
      // The URL changes before the page renders, so it is read anew.
      if (destination !== toLocation(currentPathname, location.search))
        router.push(href(pathname, { c: collection?.name }, search));
    };
    historyHost.set({ collection, navigate });
  }, [collection, currentPathname, router]);
}

/** Binds the undo and redo keys. A page can bind them again, to restrict them to the steps that `matches` accepts. */
export function useHistoryKeys(matches: (step: Step) => boolean = () => true): void {
  const runLatest = (steps: readonly Step[], verb: 'undo' | 'redo'): void => {
    const step = steps.findLast((step) => isInCurrentCollection(step) && matches(step));
    if (step) (verb === 'undo' ? undoStep : redoStep)(step);
    else showEmptyHistory(verb);
  };
  useShortcuts('History', [
    { keys: 'mod+z', label: 'Undo your last step', run: () => runLatest(stacks.get().done, 'undo') },
    { keys: ['mod+shift+z', 'mod+y'], label: 'Redo', run: () => runLatest(stacks.get().undone, 'redo') },
  ]);
}

/** Calls `select` with the `target` of a step that was made on this page, when that step is undone. */
export function useUndoTarget<Target>(select: (target: Target) => void, isReady = true): void {
  const step = useStore(pendingReturn);
  const isHere = step?.location === useLocation() && isReady;
  const selectTarget = useEffectEvent(select);
  useEffect(() => {
    if (!isHere) return;
    pendingReturn.set(undefined);
    if (step.target !== undefined) selectTarget(step.target as Target);
  }, [step, isHere]);
}

type Perform = <Result, Receipt>(action: Action<Result, Receipt>) => Promise<Result>;

/** Returns `performStep` for steps that belong to this page and its collection. */
export function usePerformStep(): Perform {
  const location = useLocation();
  return (action) => performStep({ location, collectionId: historyHost.get()?.collection?.id, ...action });
}

export interface StepActionOptions<Result, Variables> {
  onDone?: (result: Result, variables: Variables) => void;
  /** Set where the caller shows `error` itself, as a form does. Otherwise it goes to a toast. */
  inlineError?: boolean;
  /** Set for a step on a whole collection, which is undone from any page. */
  isGlobal?: boolean;
}

/** Like `useAction`, for a mutation that is a step of the history. */
export function useStepAction<Result, Variables, Receipt>(
  operation: Operation<Result, Variables>,
  kind: StepKind<Receipt>,
  describe: (
    result: NoInfer<Result>,
    variables: NoInfer<Variables>,
  ) => { summary: string; receipt: NoInfer<Receipt> } | undefined,
  { onDone, inlineError, isGlobal }: StepActionOptions<NoInfer<Result>, NoInfer<Variables>> = {},
): UseMutationResult<Result, Error, Variables> {
  const performHere = usePerformStep();
  const mutation = useMutation<Result, Error, Variables>({
    mutationFn: (variables) =>
      (isGlobal ? performStep : performHere)({
        kind,
        send: () => request(operation, variables),
        describe: (result) => describe(result, variables),
        onDone: (result) => onDone?.(result, variables),
      }),
    onError: inlineError ? undefined : showError,
  });
  return useSingleFlight(mutation);
}
