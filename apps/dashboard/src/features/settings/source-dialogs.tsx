import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { FormDialog } from '@/components/dialog';
import { formatPlural } from '@/lib/format';
import { showDone } from '@/lib/toast';
import { DirectoryPicker } from '@/shared/imports/directory-picker';

interface SourceDialogProps {
  source: { path: string; imageCount: number };
  onClose: () => void;
}

const RelocateMutation = graphql(`
  mutation RelocateSource($collection: String!, $path: String!, $to: String!) {
    relocateSource(collection: $collection, path: $path, to: $to) {
      id
    }
  }
`);

export function RelocateSourceDialog({ source: { path }, onClose }: SourceDialogProps): ReactNode {
  const collection = useCollection().name;
  const [to, setTo] = useState('');
  const relocate = useAction(RelocateMutation, { inlineError: true, onDone: onClose });
  return (
    <FormDialog
      title="Relocate the folder"
      description={`Choose where the files of ${path} are now. Their images keep their keys and labels.`}
      className="max-w-lg"
      submitLabel="Relocate"
      action={relocate}
      disabled={to.trim() === ''}
      onSubmit={() => relocate.mutate({ collection, path, to })}
      onClose={onClose}
    >
      <DirectoryPicker value={to} onChange={setTo} />
    </FormDialog>
  );
}

const RemoveMutation = graphql(`
  mutation RemoveSource($collection: String!, $path: String!) {
    removeSource(collection: $collection, path: $path)
  }
`);

export function RemoveSourceDialog({ source: { path, imageCount }, onClose }: SourceDialogProps): ReactNode {
  const collection = useCollection().name;
  const remove = useAction(RemoveMutation, {
    inlineError: true,
    onDone({ removeSource }) {
      showDone(`Moved ${formatPlural(removeSource, 'image')} to the trash`);
      onClose();
    },
  });
  return (
    <FormDialog
      title="Remove the folder?"
      submitLabel="Remove"
      action={remove}
      onSubmit={() => remove.mutate({ collection, path })}
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        This moves {formatPlural(imageCount, 'image')} of {path} to the trash for 7 days. No file is touched.
      </p>
    </FormDialog>
  );
}
