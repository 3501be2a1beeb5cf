import { useMutation } from '@tanstack/react-query';
import { useId, useState, type ReactNode } from 'react';
import { toBase64 } from '@/api/base64';
import { refresh } from '@/api/cache';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useVectorSets, type VectorSet } from '@/api/vector-sets';
import { FormDialog } from '@/components/dialog';
import { Checkbox, FileField, SelectField, TextField, Warning } from '@/components/field';
import { formatPlural } from '@/lib/format';

const ImportVectors = graphql(`
  mutation ImportVectors(
    $collection: String!
    $fileName: String!
    $base64: String!
    $keys: [String!]
    $set: String!
    $metric: VectorMetric
    $overwrite: Boolean!
  ) {
    importVectors(
      collection: $collection
      fileName: $fileName
      base64: $base64
      keys: $keys
      set: $set
      metric: $metric
      overwrite: $overwrite
    ) {
      vectorSet {
        name
      }
      imported
      unknownKeys
    }
  }
`);

export type VectorImport = ResultOf<typeof ImportVectors>['importVectors'];

async function readKeys(file: File): Promise<string[]> {
  const text = await file.text();
  if (/[\0\ufffd]/.test(text))
    throw new Error(`${file.name} is not text in UTF-8. Save the keys as that, one a line.`);
  return text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
}

export function ImportVectorsDialog({
  onDone,
  onClose,
}: {
  onDone: (result: VectorImport) => void;
  onClose: () => void;
}): ReactNode {
  const collection = useCollection().name;
  const [vectors, setVectors] = useState<File>();
  const [keyList, setKeyList] = useState<File>();
  const sets = useVectorSets();
  const listId = useId();
  const [setName, setSetName] = useState('');
  const [metric, setMetric] = useState<VectorSet['metric']>('EUCLIDEAN');
  const [overwrite, setOverwrite] = useState(false);
  const set = setName.trim().toLowerCase() || 'default';
  const storedSet = sets.find(({ name }) => name === set);
  const arrayFormat = /\.(np[yz])$/i.exec(vectors?.name ?? '')?.[1].toLowerCase();
  const send = useMutation({
    async mutationFn(file: File) {
      const keys = arrayFormat && keyList ? await readKeys(keyList) : undefined;
      const options = { set, metric: storedSet ? null : metric, overwrite: !!storedSet && overwrite };
      return request(ImportVectors, {
        ...options,
        collection,
        fileName: file.name,
        base64: await toBase64(file),
        keys,
      });
    },
    async onSuccess({ importVectors }) {
      await refresh();
      onDone(importVectors);
      onClose();
    },
  });
  return (
    <FormDialog
      title="Import vectors"
      submitLabel="Import"
      action={send}
      onSubmit={() => vectors && send.mutate(vectors)}
      onClose={onClose}
    >
      <FileField
        label="Vector file"
        hint="A table with a row for each image (its key, then its numbers), or a Parquet, NPY or NPZ file."
        onChoose={setVectors}
      />
      {arrayFormat && (
        <FileField
          label="Keys"
          hint={`A text file that names the image of each row: one key a line, with no header.${arrayFormat === 'npz' ? ' Leave it out if the NPZ file has an array of names.' : ''}`}
          required={arrayFormat === 'npy'}
          onChoose={setKeyList}
        />
      )}
      <TextField
        label="Set"
        hint="Use one set for each model. A new name creates a set."
        placeholder="default"
        list={listId}
        value={setName}
        onChange={({ target }) => setSetName(target.value)}
      />
      <datalist id={listId}>
        {sets.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {storedSet ? (
        <>
          <Warning>
            The set {set} already has {formatPlural(storedSet.imageCount, 'vector')}. Import into it only if
            the file is from the same model.
          </Warning>
          <Checkbox
            label="Overwrite the vectors that images already have"
            checked={overwrite}
            onChange={({ target }) => setOverwrite(target.checked)}
          />
        </>
      ) : (
        <SelectField
          label="Metric"
          hint="Most networks are trained for cosine."
          value={metric}
          onChange={({ target }) => setMetric(target.value as VectorSet['metric'])}
        >
          <option value="EUCLIDEAN">Euclidean</option>
          <option value="COSINE">Cosine</option>
        </SelectField>
      )}
    </FormDialog>
  );
}
