import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { FormDialog } from '@/components/dialog';
import { Checkbox, TextField } from '@/components/field';
import { formatPlural } from '@/lib/format';
import { createRandomId } from '@/lib/random-id';
import { parseMetadata } from '@/shared/filter/metadata-text';
import { useEdit } from '@/shared/history/edits';
import { usePerformStep } from '@/shared/history/hooks';
import { deleteImages, imageDeletionKind } from '@/shared/images/deletion';
import { createImagePatches, type PatchedImage } from '@/shared/images/patches';
import type { ImageSelection } from '@/shared/labelling/selection';

/** The images that an action is for, as they were when the user chose it. */
export interface ActionTarget {
  images: ImageSelection;
  count: number;
  /** Those that are on screen. */
  visibleImages: PatchedImage[];
  /** Where an undo puts the grid's cursor. */
  cursorIndex: number;
}

interface SelectionDialogProps extends ActionTarget {
  onDone: () => void;
  onClose: () => void;
}

function getActionOptions({ onDone, onClose }: SelectionDialogProps): {
  onDone: () => void;
  inlineError: true;
} {
  return {
    onDone() {
      onDone();
      onClose();
    },
    inlineError: true,
  };
}

const GroupMutation = graphql(`
  mutation AddToGroup($collection: String!, $name: String!, $images: ImageSelection!, $asQueries: Boolean!) {
    edit: addToGroup(collection: $collection, name: $name, images: $images, asQueries: $asQueries) {
      id
      summary
    }
  }
`);

export function GroupDialog(props: SelectionDialogProps): ReactNode {
  const collection = useCollection().name;
  const [name, setName] = useState('');
  const [asQueries, setAsQueries] = useState(true);
  const action = useEdit(GroupMutation, getActionOptions(props));
  return (
    <FormDialog
      title={`Put ${formatPlural(props.count, 'image')} in a query group`}
      description="The images of a group are the right answers to each of its queries."
      submitLabel="Put in the group"
      action={action}
      onSubmit={() => action.mutate({ collection, name, images: props.images, asQueries })}
      onClose={props.onClose}
    >
      <TextField
        label="Group"
        hint="A new name makes a new group."
        required
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <Checkbox
        label="Use them as queries too"
        checked={asQueries}
        onChange={(event) => setAsQueries(event.target.checked)}
      />
    </FormDialog>
  );
}

const MetadataMutation = graphql(`
  mutation MergeMetadata($collection: String!, $images: ImageSelection!, $metadata: JSON) {
    edit: setMetadata(collection: $collection, images: $images, metadata: $metadata, merge: true) {
      id
      summary
    }
  }
`);

export function MetadataDialog(props: SelectionDialogProps): ReactNode {
  const collection = useCollection().name;
  const [text, setText] = useState('');
  const action = useEdit(MetadataMutation, getActionOptions(props));
  const metadata = parseMetadata(text);
  return (
    <FormDialog
      title={`Set metadata on ${formatPlural(props.count, 'image')}`}
      description="Their other fields stay."
      submitLabel="Set"
      action={action}
      disabled={!metadata}
      onSubmit={() => action.mutate({ collection, images: props.images, metadata })}
      onClose={props.onClose}
    >
      <TextField
        label="Fields"
        placeholder="site=north, depth=12"
        hint="Write name=value with commas between, or a JSON object. The value null removes a field."
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </FormDialog>
  );
}

export function DeleteImagesDialog(props: SelectionDialogProps): ReactNode {
  const { id: collectionId, name: collection } = useCollection();
  const perform = usePerformStep();
  const [deletionId] = useState(createRandomId);
  const action = useMutation({
    mutationFn: () =>
      perform({
        kind: imageDeletionKind,
        summary: 'Deleting images',
        target: props.cursorIndex,
        patches: createImagePatches(collectionId, props.visibleImages, () => ({ isDeleted: true })),
        send: () => deleteImages({ collection, images: props.images, deletionId }),
        describe: (count) =>
          count > 0
            ? { summary: `Deleted ${formatPlural(count, 'image')}`, receipt: { deletionId } }
            : undefined,
        onDone: getActionOptions(props).onDone,
      }),
  });
  return (
    <FormDialog
      title={`Delete ${formatPlural(props.count, 'image')}?`}
      submitLabel="Delete"
      action={action}
      onSubmit={() => action.mutate()}
      onClose={props.onClose}
    >
      <p>They go to the trash with their labels, metadata and judgements, and can be restored for 7 days.</p>
      <p className="text-muted">
        Files in an imported folder are not touched, and come back when it is imported again.
      </p>
    </FormDialog>
  );
}
