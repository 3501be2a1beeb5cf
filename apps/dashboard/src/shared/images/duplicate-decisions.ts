import { request } from '@/api/client';
import { graphql, type VariablesOf } from '@/api/graphql';
import { defineStepKind } from '@/shared/history/steps';
import { getFileName } from '@/shared/images/grid-image';

export const DecideMutation = graphql(`
  mutation DecideDuplicates(
    $collection: String!
    $key: String!
    $verdict: DuplicateVerdict!
    $expectedState: DuplicateState
  ) {
    decideDuplicates(collection: $collection, key: $key, verdict: $verdict, expectedState: $expectedState) {
      id
      verdict
    }
  }
`);

const UndoMutation = graphql(`
  mutation UndoDuplicateDecision($collection: String!, $id: ID!) {
    undoDuplicateDecision(collection: $collection, id: $id) {
      id
    }
  }
`);

export type Verdict = VariablesOf<typeof DecideMutation>['verdict'];

export interface Decision {
  id: string;
  key: string;
  verdict: Verdict;
}

export function summariseDecision({ key, verdict }: Omit<Decision, 'id'>): string {
  const name = getFileName(key);
  return {
    KEEP: `Keeping ${name}`,
    DISMISS: `Dismissed ${name} from its group`,
    DISMISS_GROUP: `Dismissed the group of ${name}`,
    REOPEN: `Reopened the group of ${name}`,
  }[verdict];
}

export const decisionKind = defineStepKind<Decision>({
  name: 'decision',
  undo: async ({ id }, collection) => void (await request(UndoMutation, { collection, id })),
  async redo({ key, verdict }, collection) {
    const { id } = (await request(DecideMutation, { collection, key, verdict })).decideDuplicates;
    return { id, key, verdict };
  },
});
