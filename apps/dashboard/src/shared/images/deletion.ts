import { refreshSteady } from '@/api/cache';
import { request } from '@/api/client';
import { graphql, type VariablesOf } from '@/api/graphql';
import { defineStepKind } from '@/shared/history/steps';

const DeleteMutation = graphql(`
  mutation DeleteImages($collection: String!, $images: ImageSelection!, $deletionId: String!) {
    deleteImages(collection: $collection, images: $images, deletionId: $deletionId)
  }
`);

const RestoreMutation = graphql(`
  mutation RestoreDeletion($collection: String!, $deletionId: String!) {
    restoreImages(collection: $collection, deletionId: $deletionId) {
      keys
    }
  }
`);

/** Moves images to the trash and returns their count. Even a ranking must not go on showing them. */
export async function deleteImages(variables: VariablesOf<typeof DeleteMutation>): Promise<number> {
  const result = await request(DeleteMutation, variables);
  refreshSteady();
  return result.deleteImages;
}

/** `keys` are those that the undo restored, since a filter may select other images by the time of the redo. */
export const imageDeletionKind = defineStepKind<{ deletionId: string; keys?: string[] }>({
  name: 'image deletion',
  async undo({ deletionId }, collection) {
    const { keys } = (await request(RestoreMutation, { collection, deletionId })).restoreImages;
    refreshSteady();
    return { receipt: { deletionId, keys } };
  },
  async redo({ deletionId, keys = [] }, collection) {
    const deletedCount = await deleteImages({ collection, deletionId, images: { filter: { keys } } });
    return deletedCount > 0 ? { deletionId } : undefined;
  },
});
