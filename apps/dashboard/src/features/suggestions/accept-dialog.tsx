import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { FormDialog } from '@/components/dialog';
import { Field } from '@/components/field';
import { formatShare, formatPlural } from '@/lib/format';
import { useEdit } from '@/shared/history/edits';

const CountQuery = graphql(`
  query ConfidentSuggestions($collection: String!, $minConfidence: Float!) {
    labelSuggestions(collection: $collection, minConfidence: $minConfidence) {
      totalCount
    }
  }
`);

const Accept = graphql(`
  mutation AcceptSuggestions($collection: String!, $minConfidence: Float!) {
    edit: acceptSuggestions(collection: $collection, minConfidence: $minConfidence) {
      id
      summary
    }
  }
`);

export function AcceptDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { name: collection } = useCollection();
  const [minConfidence, setMinConfidence] = useState(0.9);
  const countQuery = useApi(CountQuery, { collection, minConfidence });
  const count = countQuery.data?.labelSuggestions.totalCount;
  const accept = useEdit(Accept, { inlineError: true, onDone: onClose });
  return (
    <FormDialog
      title="Accept the confident suggestions"
      description="They become labels in one step, which you can undo."
      submitLabel={count === undefined ? 'Accept' : `Accept ${formatPlural(count, 'suggestion')}`}
      disabled={!count}
      action={{ isPending: accept.isPending, error: accept.error ?? countQuery.error }}
      onSubmit={() => accept.mutate({ collection, minConfidence })}
      onClose={onClose}
    >
      <Field label={`Confidence of ${formatShare(minConfidence)} or more`}>
        {(control) => (
          <input
            {...control}
            type="range"
            min={0}
            max={1}
            step={0.01}
            value={minConfidence}
            onChange={({ target }) => setMinConfidence(target.valueAsNumber)}
            className="h-6 w-full"
          />
        )}
      </Field>
    </FormDialog>
  );
}
