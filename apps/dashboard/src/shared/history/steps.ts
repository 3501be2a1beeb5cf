/** The steps of this browser tab: those that can be undone, and those that can be redone. */
import { createStore } from '@/lib/store';
import type { Patch } from '@/shared/history/queue';

/** How steps of one kind are undone and redone. A receipt is JSON, so that undo still works after a reload. */
export interface StepKind<Receipt = unknown> {
  name: string;
  /** May return a remark for the user, and the receipt that `redo` needs. */
  undo(receipt: Receipt, collection: string): Promise<{ remark?: string; receipt?: Receipt } | void>;
  /** Returns the receipt that the next `undo` needs, or undefined if nothing changed. */
  redo(receipt: Receipt, collection: string): Promise<Receipt | undefined>;
}

export interface Step {
  kindName: string;
  summary: string;
  /** Undefined for a step that is undone from any page, such as deleting a collection. */
  collectionId?: string;
  /** The page that an undo returns to, without the collection's name. */
  location?: string;
  /** What that page selects on an undo, such as the index of an image. See `useUndoTarget`. */
  target?: unknown;
  patches?: { before: Patch; after: Patch };
  /** Undefined until the step is saved, and for one that failed. */
  receipt?: unknown;
}

interface Stacks {
  done: readonly Step[];
  undone: readonly Step[];
}

const STORAGE_KEY = 'kolmo.history';
const MAX_STEPS = 200;

const kinds = new Map<string, StepKind>();

/** List each kind in shell/step-kinds.ts, so that it is loaded on every page. */
export function defineStepKind<Receipt>(kind: StepKind<Receipt>): StepKind<Receipt> {
  kinds.set(kind.name, kind);
  return kind;
}

export function getStepKind({ kindName }: Step): StepKind {
  return kinds.get(kindName)!;
}

const savedJson = typeof window === 'undefined' ? null : sessionStorage.getItem(STORAGE_KEY);
export const stacks = createStore<Stacks>({ done: JSON.parse(savedJson ?? '[]') as Step[], undone: [] });

/** Publishes the stacks, also after a step was changed in place, and stores the saved steps for a reload. */
export function updateStacks(changes: Partial<Stacks> = {}): void {
  const { done, undone } = { ...stacks.get(), ...changes };
  stacks.set({ done: done.slice(-MAX_STEPS), undone });
  const savedSteps = stacks
    .get()
    .done.flatMap((step) => (step.receipt ? { ...step, patches: undefined } : []));
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(savedSteps));
}

/** Puts a step on top of a stack, or without `stack` takes it off both. */
export function moveStep(step: Step, stack?: keyof Stacks): void {
  const getStack = (name: keyof Stacks): Step[] => [
    ...stacks.get()[name].filter((other) => other !== step),
    ...(name === stack ? [step] : []),
  ];
  updateStacks({ done: getStack('done'), undone: getStack('undone') });
}
