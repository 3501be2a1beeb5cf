/** Performs, undoes and redoes steps through the mutation queue, and reports each outcome. */
import { toast } from 'sonner';
import { isTransient } from '@/api/client';
import { createStore } from '@/lib/store';
import { showError } from '@/lib/toast';
import { enqueueMutation } from '@/shared/history/queue';
import {
  getStepKind,
  moveStep,
  stacks,
  updateStacks,
  type Step,
  type StepKind,
} from '@/shared/history/steps';

/** What the page on screen gives the history. The shell keeps it current. */
export interface HistoryHost {
  collection?: { id: string; name: string } | null;
  /** Opens a `Step.location` in that collection. */
  navigate: (location: string) => void;
}

export const historyHost = createStore<HistoryHost | undefined>(undefined);

/** The undone step whose `target` its page has yet to select. */
export const pendingReturn = createStore<Step | undefined>(undefined);

/** One toast that each step replaces, away from the label bar. */
const TOAST = { id: 'step', position: 'top-center', duration: 6000, action: undefined } as const;

export function isInCurrentCollection({ collectionId }: Step): boolean {
  return collectionId === undefined || collectionId === historyHost.get()?.collection?.id;
}

function announce(message: string, step: Step, label: 'Undo' | 'Redo'): void {
  const onClick = (event: { preventDefault: () => void }): void => {
    // The outcome replaces this toast.
    event.preventDefault();
    if (!isInCurrentCollection(step)) toast('That step belongs to another collection. Open it first.', TOAST);
    else if (stacks.get()[label === 'Undo' ? 'done' : 'undone'].includes(step))
      (label === 'Undo' ? undoStep : redoStep)(step);
  };
  toast(message, { ...TOAST, action: { label, onClick } });
}

export interface Action<Result, Receipt> extends Pick<
  Step,
  'collectionId' | 'location' | 'target' | 'patches'
> {
  kind: StepKind<Receipt>;
  /** Names the step until the server has. */
  summary?: string;
  send: () => Promise<Result>;
  /** Undefined if the result says that nothing changed. */
  describe: (result: Result) => { summary: string; receipt: Receipt } | undefined;
  /** Runs before the page's data are read again. */
  onDone?: (result: Result) => void;
  /** Set where the page shows the step itself. */
  quiet?: boolean;
}

/** Records a step at once, so that an undo refers to it even before it is saved. Rejects if saving fails. */
export function performStep<Result, Receipt>(action: Action<Result, Receipt>): Promise<Result> {
  const { kind, summary = 'Your last change', collectionId, location, target, patches } = action;
  const step: Step = { kindName: kind.name, summary, collectionId, location, target, patches };
  updateStacks({ done: [...stacks.get().done, step], undone: [] });
  return enqueueMutation(async () => {
    const result = await action.send().catch((error: unknown) => {
      // The user saw an optimistic step take effect. It stays, so that an undo meant for it hits no other step.
      if (!patches) moveStep(step);
      throw error;
    });
    const outcome = action.describe(result);
    Object.assign(step, outcome);
    if (outcome) updateStacks();
    else moveStep(step);
    if (outcome && !action.quiet) announce(outcome.summary, step, 'Undo');
    if (!outcome && !patches) toast('Nothing changed.', TOAST);
    action.onDone?.(result);
    return result;
  }, patches?.after);
}

function returnToStep(step: Step): void {
  if (step.location === undefined || !isInCurrentCollection(step)) return;
  pendingReturn.set(step);
  historyHost.get()?.navigate(step.location);
}

/** After a refusal the step leaves the history, so that it cannot block older ones. */
function handleFailure(step: Step, stack: 'done' | 'undone', error: Error): void {
  moveStep(step, isTransient(error) ? stack : undefined);
  showError(`Could not ${stack === 'done' ? 'undo' : 'redo'}: ${step.summary}. ${error.message}`);
}

export function undoStep(step: Step, { stayOnPage = false } = {}): void {
  const collection = historyHost.get()?.collection?.name ?? '';
  moveStep(step, 'undone');
  // Without a target, the page can show the subject only once the server has restored it.
  const returnsAtOnce = step.target !== undefined;
  enqueueMutation(async () => {
    if (!step.receipt) {
      moveStep(step);
      return void toast(`Not saved, so there is nothing to undo: ${step.summary}`, TOAST);
    }
    const { remark = '', receipt } = (await getStepKind(step).undo(step.receipt, collection)) ?? {};
    step.receipt = receipt ?? step.receipt;
    announce(`Undone: ${step.summary}${remark && `. ${remark}`}`, step, 'Redo');
    if (!returnsAtOnce && !stayOnPage) returnToStep(step);
  }, step.patches?.before).catch((error: Error) => handleFailure(step, 'done', error));
  if (returnsAtOnce && !stayOnPage) returnToStep(step);
}

export function redoStep(step: Step): void {
  const collection = historyHost.get()?.collection?.name ?? '';
  moveStep(step, 'done');
  enqueueMutation(async () => {
    step.receipt &&= await getStepKind(step).redo(step.receipt, collection);
    if (!step.receipt) {
      moveStep(step);
      return void toast('Nothing changed.', TOAST);
    }
    updateStacks();
    announce(`Redone: ${step.summary}`, step, 'Undo');
  }, step.patches?.after).catch((error: Error) => handleFailure(step, 'undone', error));
}

export function showEmptyHistory(verb: 'undo' | 'redo'): void {
  toast(`Nothing to ${verb} here. The History page has every step.`, TOAST);
}
