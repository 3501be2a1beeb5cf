import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { FormError, SelectField } from '@/components/field';

const IndexKindQuery = graphql(`
  query IndexKind($collection: String!) {
    collection(name: $collection) {
      indexKind
      availableIndexKinds
    }
  }
`);

const SetIndexKind = graphql(`
  mutation SetIndexKind($collection: String!, $kind: IndexKind!) {
    setIndexKind(collection: $collection, kind: $kind) {
      id
    }
  }
`);

const KIND_LABELS = { MEMORY: 'In the memory of each server', SHARDS: 'On the PostgreSQL shards' };
type IndexKind = keyof typeof KIND_LABELS;

/** Hidden where there is no choice, as on a server without shards. */
export function IndexKindCard(): ReactNode {
  const { name } = useCollection();
  const collection = useApi(IndexKindQuery, { collection: name }).data?.collection;
  const [draft, setDraft] = useState<IndexKind>();
  const save = useAction(SetIndexKind, { inlineError: true });
  if (!collection) return null;
  const kinds = [...new Set([...collection.availableIndexKinds, collection.indexKind])];
  if (kinds.length < 2) return null;
  const kind = draft ?? collection.indexKind;
  return (
    <Card
      title="Index"
      description="A new index is built in the background. Search uses the present one until that is done."
      onSubmit={() => save.mutate({ collection: name, kind })}
      footer={
        <Button type="submit" variant="primary" needs="admin" busy={save.isPending}>
          {kind === collection.indexKind ? 'Rebuild the index' : 'Move the index'}
        </Button>
      }
    >
      <SelectField
        label="Store the index"
        hint="Memory is faster, and holds up to 15 million images. Shards hold more."
        value={kind}
        onChange={({ target }) => setDraft(target.value as IndexKind)}
      >
        {kinds.map((option) => (
          <option key={option} value={option}>
            {KIND_LABELS[option]}
          </option>
        ))}
      </SelectField>
      <FormError error={save.error} />
    </Card>
  );
}
