import type { UseMutationResult } from '@tanstack/react-query';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql, type VariablesOf } from '@/api/graphql';
import { useStepAction } from '@/shared/history/hooks';
import { defineStepKind } from '@/shared/history/steps';

const SetDefaultMeasure = graphql(`
  mutation SetDefaultMeasure($collection: String!, $measure: String!) {
    setDefaultMeasure(collection: $collection, measure: $measure) {
      defaultMeasure
    }
  }
`);

const defaultMeasureKind = defineStepKind<{ before: string; after: string }>({
  name: 'default measure',
  undo: async ({ before }, collection) =>
    void (await request(SetDefaultMeasure, { collection, measure: before })),
  async redo(receipt, collection) {
    await request(SetDefaultMeasure, { collection, measure: receipt.after });
    return receipt;
  },
});

/** Saves the default measure, and offers to undo that. For `inlineError` see `useAction`. */
export function useSetDefaultMeasure(
  inlineError = true,
): UseMutationResult<unknown, Error, VariablesOf<typeof SetDefaultMeasure>> {
  const before = useCollection().defaultMeasure;
  return useStepAction(
    SetDefaultMeasure,
    defaultMeasureKind,
    ({ setDefaultMeasure: { defaultMeasure: after } }) =>
      after === before
        ? undefined
        : { summary: `The default measure is now ${after}`, receipt: { before, after } },
    { inlineError },
  );
}
