import { Cpu, Download, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { getFileUrl } from '@/api/files';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import type { VectorSet } from '@/api/vector-sets';
import { IconButton } from '@/components/button';
import { FormDialog } from '@/components/dialog';
import { downloadFile } from '@/components/download';
import { Warning } from '@/components/field';
import { Menu, MenuItem } from '@/components/menu';
import { formatPlural } from '@/lib/format';
import { getVectorSetName } from '@/shared/measures/spec';

const DeleteVectors = graphql(`
  mutation DeleteVectors($collection: String!, $set: String!) {
    deleteVectors(collection: $collection, set: $set)
  }
`);

const StartEncoding = graphql(`
  mutation StartEncoding($collection: String!, $set: String!) {
    startEncoding(collection: $collection, set: $set) {
      id
    }
  }
`);

export function VectorSetRow({ set }: { set: VectorSet }): ReactNode {
  const { name, dimensions, metric, encoder, imageCount } = set;
  const collection = useCollection();
  const variables = { collection: collection.name, set: name };
  const [isDeleting, setIsDeleting] = useState(false);
  const encode = useAction(StartEncoding);
  return (
    <li className="flex items-center gap-1">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">{name}</p>
        <p className="text-muted">
          {formatPlural(imageCount, 'image')} with {formatPlural(dimensions, 'dimension')},{' '}
          {metric === 'COSINE' ? 'cosine' : 'Euclidean'}
          {encoder && `, computed by ${encoder}`}
        </p>
      </div>
      {encoder && imageCount < collection.imageCount && (
        <IconButton
          icon={Cpu}
          label={`Compute the missing vectors of ${name}`}
          needs="curator"
          onClick={() => encode.mutate(variables)}
        />
      )}
      <Menu trigger={<IconButton icon={Download} label={`Export the vectors of ${name}`} />}>
        {['CSV', 'Parquet'].map((format) => (
          <MenuItem
            key={format}
            icon={Download}
            onSelect={() =>
              void downloadFile(getFileUrl('vectors', { ...variables, format: format.toLowerCase() }))
            }
          >
            {format}
          </MenuItem>
        ))}
      </Menu>
      <IconButton
        icon={Trash2}
        label={`Delete the vectors of ${name}`}
        needs="curator"
        onClick={() => setIsDeleting(true)}
      />
      {isDeleting && <DeleteDialog set={set} onClose={() => setIsDeleting(false)} />}
    </li>
  );
}

function DeleteDialog({ set, onClose }: { set: VectorSet; onClose: () => void }): ReactNode {
  const { name: collection, defaultMeasure } = useCollection();
  const remove = useAction(DeleteVectors, { inlineError: true, onDone: onClose });
  return (
    <FormDialog
      title={`Delete the vectors of ${set.name}?`}
      submitLabel="Delete"
      action={remove}
      onSubmit={() => remove.mutate({ collection, set: set.name })}
      onClose={onClose}
    >
      <p className="text-muted">
        This cannot be undone. To get them back, {set.encoder ? 'compute them' : 'import their file'} again.
      </p>
      {getVectorSetName(defaultMeasure) === set.name && (
        <Warning>The default measure compares them, so searches will use auto instead.</Warning>
      )}
    </FormDialog>
  );
}
