import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { FormDialog } from '@/components/dialog';
import { Checkbox, TextField } from '@/components/field';
import { DirectoryPicker } from '@/shared/imports/directory-picker';

export const ImportFolderMutation = graphql(`
  mutation ImportFolder(
    $collection: String!
    $path: String!
    $labelsFromFolders: Boolean!
    $keyPrefix: String
    $removeMissing: Boolean
  ) {
    importFolder(
      collection: $collection
      path: $path
      labelsFromFolders: $labelsFromFolders
      keyPrefix: $keyPrefix
      removeMissing: $removeMissing
    ) {
      id
    }
  }
`);

export function DirectoryDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { name: collection, imageCount } = useCollection();
  const [path, setPath] = useState('');
  const [labelsFromFolders, setLabelsFromFolders] = useState(true);
  const [keyPrefix, setKeyPrefix] = useState('');
  const start = useAction(ImportFolderMutation, { inlineError: true, onDone: onClose });
  return (
    <FormDialog
      title="Import a folder on the server"
      description="Kolmo reads the folder and its sub-folders in place, and never writes to them."
      className="max-w-lg"
      submitLabel="Import"
      action={start}
      disabled={path.trim() === ''}
      onSubmit={() => start.mutate({ collection, path, labelsFromFolders, keyPrefix: keyPrefix || null })}
      onClose={onClose}
    >
      <DirectoryPicker value={path} onChange={setPath} />
      <Checkbox
        label="Label each image with the name of its sub-folder"
        checked={labelsFromFolders}
        onChange={(event) => setLabelsFromFolders(event.target.checked)}
      />
      {imageCount > 0 && (
        <TextField
          label="Key prefix (optional)"
          hint="Keeps new files apart from images of the same name. Stored images keep their keys."
          placeholder="batch-2/"
          value={keyPrefix}
          onChange={(event) => setKeyPrefix(event.target.value)}
        />
      )}
    </FormDialog>
  );
}
