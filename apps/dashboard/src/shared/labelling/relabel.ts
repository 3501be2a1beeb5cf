import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql, type VariablesOf } from '@/api/graphql';
import { findLabel, useLabels } from '@/api/labels';
import { showError } from '@/lib/toast';
import { describeEdit, editKind } from '@/shared/history/edits';
import { usePerformStep } from '@/shared/history/hooks';
import { createImagePatches, type PatchedImage } from '@/shared/images/patches';

const LabelMutation = graphql(`
  mutation LabelImages(
    $collection: String!
    $images: ImageSelection!
    $add: [String!]
    $addIds: [String!]
    $remove: [String!]
    $origin: LabelOrigin! = TYPED
    $expectedLabels: [String!]
  ) {
    edit: labelImages(
      collection: $collection
      images: $images
      add: $add
      addIds: $addIds
      remove: $remove
      origin: $origin
      expectedLabels: $expectedLabels
      ignoreCase: true
    ) {
      id
      summary
    }
  }
`);

type Variables = VariablesOf<typeof LabelMutation>;

interface Relabelling extends Pick<Variables, 'origin' | 'expectedLabels'> {
  /** The affected images that are on screen, as the user sees them. */
  visibleImages: readonly PatchedImage[];
  /** Omitted, the images of `images`. */
  images?: Variables['images'];
  add?: string;
  remove?: string;
  /** What the page selects when the step is undone. */
  target?: unknown;
}

/** Returns a function that changes labels optimistically, reports a failure, and resolves to whether it was saved. */
export function useRelabel(): (relabelling: Relabelling) => Promise<boolean> {
  const { id: collectionId, name: collection } = useCollection();
  const labels = useLabels() ?? [];
  const perform = usePerformStep();
  return ({
    visibleImages,
    images = { keys: visibleImages.map(({ key }) => key) },
    add,
    remove,
    target,
    ...options
  }) => {
    // By id, so that a label that a colleague has renamed or merged is not created again.
    const existing = add === undefined ? undefined : findLabel(labels, add);
    const added = add === undefined ? [] : [existing?.name ?? add.trim()];
    const removed = remove === undefined ? [] : [remove];
    const addition = existing ? { addIds: [existing.id] } : { add: added };
    const summary = added.length > 0 ? `Adding “${added[0]}”` : `Removing “${remove}”`;
    const saving = perform({
      kind: editKind,
      summary,
      target,
      patches: createImagePatches(collectionId, visibleImages, (image) => ({
        labels: [...new Set([...image.labels.filter((name) => name !== remove), ...added])].sort(),
      })),
      send: () => request(LabelMutation, { collection, images, ...addition, remove: removed, ...options }),
      describe: describeEdit,
    });
    return saving.then(
      () => true,
      (error: Error) => {
        showError(`${summary} was not saved. ${error.message}`);
        return false;
      },
    );
  };
}
