/** The steps that the server records as an `Edit`: changes of labels, groups, judgements and metadata. */
import type { UseMutationResult } from '@tanstack/react-query';
import { request, type Operation } from '@/api/client';
import { graphql } from '@/api/graphql';
import { formatPlural } from '@/lib/format';
import { useStepAction, type StepActionOptions } from '@/shared/history/hooks';
import { defineStepKind } from '@/shared/history/steps';

const UndoMutation = graphql(`
  mutation UndoEdit($collection: String!, $id: ID!) {
    undoEdit(collection: $collection, id: $id) {
      keptCount
    }
  }
`);

const RedoMutation = graphql(`
  mutation RedoEdit($collection: String!, $id: ID!) {
    redoEdit(collection: $collection, id: $id) {
      id
    }
  }
`);

/** Its receipt is the edit's id. */
export const editKind = defineStepKind<string>({
  name: 'edit',
  async undo(id, collection) {
    const { keptCount } = (await request(UndoMutation, { collection, id })).undoEdit;
    return {
      remark: keptCount > 0 ? `Kept ${formatPlural(keptCount, 'change')} that a later step has set.` : '',
    };
  },
  redo: async (id, collection) => (await request(RedoMutation, { collection, id })).redoEdit.id ?? undefined,
});

interface Edit {
  id: string | null;
  summary: string;
}

type EditResult = { edit: Edit } | { step: { edit: Edit } };

export function describeEdit(result: EditResult): { summary: string; receipt: string } | undefined {
  const { id, summary } = ('step' in result ? result.step : result).edit;
  return id ? { summary, receipt: id } : undefined;
}

/** Like `useAction`, for a mutation that selects `edit { id summary }`, at its root or below `step`. */
export function useEdit<Result extends EditResult, Variables>(
  operation: Operation<Result, Variables>,
  options?: StepActionOptions<NoInfer<Result>, NoInfer<Variables>>,
): UseMutationResult<Result, Error, Variables> {
  return useStepAction(operation, editKind, describeEdit, options);
}
