import { Cpu, FileUp } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { useVectorSets } from '@/api/vector-sets';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { FormDialog } from '@/components/dialog';
import { SelectField, TextField } from '@/components/field';
import { VectorSetRow } from '@/features/settings/vector-set-row';
import { ImportVectorsDialog, type VectorImport } from '@/features/settings/vectors-dialog';
import { formatPlural } from '@/lib/format';

const EncodersQuery = graphql(`
  query VectorEncoders {
    vectorEncoders {
      name
    }
  }
`);

const CreateEncodedSet = graphql(`
  mutation CreateEncodedSet($collection: String!, $set: String!, $encoder: String!) {
    createVectorSet(collection: $collection, set: $set, encoder: $encoder) {
      name
    }
  }
`);

const LISTED_KEYS = 5;

export function VectorsCard(): ReactNode {
  const sets = useVectorSets();
  const encoderNames = useApi(EncodersQuery, {}).data?.vectorEncoders.map(({ name }) => name) ?? [];
  const [dialog, setDialog] = useState<'import' | 'encode'>();
  const [result, setResult] = useState<VectorImport>();
  const unknownKeys = result?.unknownKeys ?? [];
  const closeDialog = (): void => setDialog(undefined);
  return (
    <Card
      title="Vectors"
      description={
        <>
          A vector set holds the embeddings of one model. The measure <code>vector</code> searches by a set
          alone, and <code>auto</code> adds one to its own views with the option <code>with</code>.
        </>
      }
      footer={
        <>
          {encoderNames.length > 0 && (
            <Button icon={Cpu} needs="curator" onClick={() => setDialog('encode')}>
              Compute vectors…
            </Button>
          )}
          <Button icon={FileUp} needs="curator" onClick={() => setDialog('import')}>
            Import vectors…
          </Button>
        </>
      }
    >
      {sets.length > 0 && (
        <ul aria-label="Vector sets" className="space-y-3">
          {sets.map((set) => (
            <VectorSetRow key={set.name} set={set} />
          ))}
        </ul>
      )}
      {sets.some(({ name }) => name === result?.vectorSet.name) && (
        <p role="status" className="wrap-anywhere">
          Imported {formatPlural(result!.imported, 'vector')}.{' '}
          {unknownKeys.length > 0 && (
            <span className="text-warning">
              Some rows name no image here: {unknownKeys.slice(0, LISTED_KEYS).join(', ')}
              {unknownKeys.length > LISTED_KEYS ? ' and more.' : '.'}
            </span>
          )}
        </p>
      )}
      {dialog === 'import' && <ImportVectorsDialog onDone={setResult} onClose={closeDialog} />}
      {dialog === 'encode' && <EncodeDialog encoderNames={encoderNames} onClose={closeDialog} />}
    </Card>
  );
}

function EncodeDialog({ encoderNames, onClose }: { encoderNames: string[]; onClose: () => void }): ReactNode {
  const collection = useCollection().name;
  const [encoder, setEncoder] = useState(encoderNames[0]);
  const [setName, setSetName] = useState('');
  const create = useAction(CreateEncodedSet, { inlineError: true, onDone: onClose });
  return (
    <FormDialog
      title="Compute vectors"
      submitLabel="Compute"
      action={create}
      onSubmit={() => create.mutate({ collection, encoder, set: setName.trim() || encoder })}
      onClose={onClose}
    >
      <SelectField
        label="Encoder"
        hint="It computes a vector for every image, now and at each import."
        value={encoder}
        onChange={({ target }) => setEncoder(target.value)}
      >
        {encoderNames.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      <TextField
        label="Set"
        placeholder={encoder}
        value={setName}
        onChange={({ target }) => setSetName(target.value)}
      />
    </FormDialog>
  );
}
