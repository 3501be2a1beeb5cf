/** Optimistic changes of images, for the mutation queue. */
import { useCollection } from '@/api/collection';
import { usePatchedValues, type Patch } from '@/shared/history/queue';
import type { Step } from '@/shared/history/steps';
import type { GridImage } from '@/shared/images/grid-image';

export interface PatchedImage extends GridImage {
  isDeleted?: boolean;
  /** The list that showed the image. An undo puts it back there before the server has answered. */
  listId?: string;
}

const getPrefix = (collectionId: string): string => `picture ${collectionId} `;

export function usePatchedImages(): ReadonlyMap<string, PatchedImage> {
  return usePatchedValues(getPrefix(useCollection().id));
}

export function createImagePatches(
  collectionId: string,
  images: readonly PatchedImage[],
  change: (image: GridImage) => Partial<PatchedImage>,
): Step['patches'] {
  const toPatch = (values: readonly PatchedImage[]): Patch =>
    Object.fromEntries(values.map((image) => [getPrefix(collectionId) + image.key, image]));
  return {
    before: toPatch(images),
    after: toPatch(images.map((image) => ({ ...image, ...change(image) }))),
  };
}
