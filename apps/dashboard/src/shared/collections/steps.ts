/** The steps on a whole collection. */
import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import { setParams } from '@/lib/params';
import { defineStepKind } from '@/shared/history/steps';
import { renameUploads } from '@/shared/imports/uploads';

export const DeleteMutation = graphql(`
  mutation DeleteCollection($name: String!) {
    deleteCollection(name: $name) {
      id
    }
  }
`);

export const RestoreMutation = graphql(`
  mutation RestoreCollection($id: ID!, $name: String) {
    restoreCollection(id: $id, name: $name) {
      name
    }
  }
`);

export const RenameMutation = graphql(`
  mutation RenameCollection($name: String!, $to: String!) {
    renameCollection(name: $name, to: $to) {
      name
    }
  }
`);

export const deletionKind = defineStepKind<{ id: string; name: string }>({
  name: 'collection deletion',
  undo: async ({ id }) => void (await request(RestoreMutation, { id })),
  redo: async ({ name }) => ({ name, id: (await request(DeleteMutation, { name })).deleteCollection.id }),
});

export function followRename(from: string, to: string): void {
  renameUploads(from, to);
  if (new URLSearchParams(location.search).get('c') === from) setParams({ c: to }, { replace: true });
}

async function renameCollection(name: string, to: string): Promise<void> {
  await request(RenameMutation, { name, to });
  followRename(name, to);
}

export const renameKind = defineStepKind<{ from: string; to: string }>({
  name: 'collection rename',
  undo: ({ from, to }) => renameCollection(to, from),
  async redo(receipt) {
    await renameCollection(receipt.from, receipt.to);
    return receipt;
  },
});
