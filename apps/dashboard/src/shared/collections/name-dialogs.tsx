import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { NameDialog } from '@/components/name-dialog';
import { getCollectionHref } from '@/lib/params';
import { followRename, renameKind, RenameMutation } from '@/shared/collections/steps';
import { useStepAction } from '@/shared/history/hooks';

const Create = graphql(`
  mutation CreateCollection($name: String!) {
    createCollection(name: $name) {
      name
    }
  }
`);

interface CreateDialogProps {
  initial?: string;
  description?: string;
  onCreated?: (name: string) => void;
  onClose: () => void;
}

/** Creates a collection and opens it. */
export function CreateDialog({
  initial = '',
  description = 'A collection is a set of images that are searched together.',
  onCreated,
  onClose,
}: CreateDialogProps): ReactNode {
  const router = useRouter();
  const create = useAction(Create, {
    inlineError: true,
    onDone({ createCollection: { name } }) {
      onCreated?.(name);
      router.push(getCollectionHref(name));
      onClose();
    },
  });
  return (
    <NameDialog
      title="New collection"
      submitLabel="Create"
      action={create}
      onSubmit={(name) => create.mutate({ name })}
      {...{ initial, description, onClose }}
    />
  );
}

interface RenameDialogProps {
  name: string;
  onClose: () => void;
}

export function RenameDialog({ name, onClose }: RenameDialogProps): ReactNode {
  const rename = useStepAction(
    RenameMutation,
    renameKind,
    ({ renameCollection: { name: to } }) => ({
      summary: `Renamed “${name}” to “${to}”`,
      receipt: { from: name, to },
    }),
    {
      isGlobal: true,
      inlineError: true,
      onDone({ renameCollection: { name: to } }) {
        followRename(name, to);
        onClose();
      },
    },
  );
  return (
    <NameDialog
      title="Rename the collection"
      description="Links and programs that use the old name will need the new one."
      initial={name}
      submitLabel="Rename"
      action={rename}
      onSubmit={(to) => (to === name ? onClose() : rename.mutate({ name, to }))}
      onClose={onClose}
    />
  );
}
