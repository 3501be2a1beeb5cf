import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import { useStepAction } from '@/shared/history/hooks';
import { defineStepKind } from '@/shared/history/steps';

const DeleteMutation = graphql(`
  mutation DeleteRun($id: ID!) {
    deleteRun(id: $id)
  }
`);

export const RestoreRunMutation = graphql(`
  mutation RestoreRun($id: ID!) {
    restoreRun(id: $id) {
      id
    }
  }
`);

/** Its receipt is the run's id. */
const deletionKind = defineStepKind<string>({
  name: 'run deletion',
  undo: async (id) => void (await request(RestoreRunMutation, { id })),
  async redo(id) {
    await request(DeleteMutation, { id });
    return id;
  },
});

export function useDeleteRun({ id, name }: { id: string; name: string }, onDone?: () => void): () => void {
  const outcome = { summary: `Deleted the run “${name}”`, receipt: id };
  const { mutate } = useStepAction(DeleteMutation, deletionKind, () => outcome, { onDone });
  return () => mutate({ id });
}
