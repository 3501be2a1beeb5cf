import { Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/button';
import { redoStep, undoStep } from '@/shared/history/history';
import { stacks, type Step, type StepKind } from '@/shared/history/steps';

interface StepRowProps<Receipt> {
  collectionId: string;
  kind: StepKind<Receipt>;
  receipt: Receipt;
  summary: string;
  detail?: ReactNode;
  state: 'done' | 'undone' | 'final';
}

/** A step that the server lists, which anyone may have made. */
export function StepRow<Receipt>({
  collectionId,
  kind,
  receipt,
  summary,
  detail,
  state,
}: StepRowProps<Receipt>): ReactNode {
  const verb = state === 'done' ? 'Undo' : 'Redo';
  const run = (): void => {
    const { done, undone } = stacks.get();
    const isSame = (step: Step): boolean =>
      step.kindName === kind.name && JSON.stringify(step.receipt) === JSON.stringify(receipt);
    const step = [...done, ...undone].find(isSame) ?? { kindName: kind.name, collectionId, summary, receipt };
    if (state === 'done') undoStep(step, { stayOnPage: true });
    else redoStep(step);
  };
  return (
    <li className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className={state === 'done' ? undefined : 'text-muted line-through'}>{summary}</p>
        <p className="text-xs text-muted empty:hidden">{detail}</p>
      </div>
      {state !== 'final' && (
        <Button
          variant="ghost"
          icon={state === 'done' ? Undo2 : Redo2}
          needs="curator"
          aria-label={`${verb}: ${summary}`}
          onClick={run}
        >
          {verb}
        </Button>
      )}
    </li>
  );
}
