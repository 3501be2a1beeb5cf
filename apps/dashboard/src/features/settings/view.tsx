import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { FormError, SelectField, TextField } from '@/components/field';

export const ViewQuery = graphql(`
  query CollectionView($collection: String!) {
    collection(name: $collection) {
      view {
        size
        mode
        window
        channels
        stacks
      }
    }
  }
`);

const SetView = graphql(`
  mutation SetView($collection: String!, $view: ViewInput!) {
    setView(collection: $collection, view: $view) {
      id
    }
  }
`);

const RebuildQuery = graphql(`
  query RebuildState($id: ID!) {
    job(id: $id) {
      state
    }
  }
`);

type View = NonNullable<ResultOf<typeof ViewQuery>['collection']>['view'];

export function ViewCard({ view }: { view: View }): ReactNode {
  const { name: collection } = useCollection();
  const saved = {
    size: String(view.size),
    mode: view.mode,
    low: String(view.window?.[0] ?? ''),
    high: String(view.window?.[1] ?? ''),
    channels: view.channels?.join(', ') ?? '',
    stacks: view.stacks,
  };
  const [draft, setDraft] = useState(saved);
  const { size, mode, low, high, channels, stacks } = draft;
  const [rebuildId, setRebuildId] = useState('');
  const save = useAction(SetView, { inlineError: true, onDone: ({ setView }) => setRebuildId(setView.id) });
  const rebuildState = useApi(RebuildQuery, { id: rebuildId }, { enabled: rebuildId !== '' }).data?.job
    ?.state;
  if (rebuildState === 'CANCELLED' || rebuildState === 'FAILED') {
    // The submitted view was not applied.
    setRebuildId('');
    setDraft(saved);
  }
  const bindField = (
    field: keyof typeof draft,
  ): { value: string; onChange: (event: { target: { value: string } }) => void } => ({
    value: draft[field],
    onChange: ({ target }) => setDraft({ ...draft, [field]: target.value }),
  });
  const windowed = low !== '' || high !== '';
  return (
    <Card
      title="How images are read"
      description="A change reads every image again in the background. Search goes on as before until that is done."
      onSubmit={() =>
        save.mutate({
          collection,
          view: {
            size: Number(size),
            mode,
            window: windowed ? [Number(low), Number(high)] : null,
            channels: channels.match(/\d+/g)?.map(Number),
            stacks,
          },
        })
      }
      footer={
        <Button
          type="submit"
          variant="primary"
          needs="curator"
          busy={save.isPending}
          disabled={JSON.stringify(draft) === JSON.stringify(saved)}
        >
          Save and rebuild
        </Button>
      }
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <SelectField
          label="Look at"
          hint="Patches keep fine texture that shrinking a large image would erase."
          {...bindField('mode')}
        >
          <option value="WHOLE">The whole image, shrunk</option>
          <option value="PATCHES">Patches at native scale</option>
        </SelectField>
        <TextField
          label="Working size"
          hint="A side, in pixels. Larger sees more detail and imports more slowly."
          type="number"
          min={1}
          required
          {...bindField('size')}
        />
        <SelectField
          label="Stacks"
          hint="For TIFF and DICOM files in imported directories. An uploaded stack is always one image."
          {...bindField('stacks')}
        >
          <option value="PROJECTION">One image, a projection</option>
          <option value="PAGES">One image for each page</option>
        </SelectField>
        <TextField
          label="Channels"
          hint="Of multi-channel TIFFs, counted from 1, as in 1, 3. Their order sets their colours."
          placeholder="All"
          pattern="[\d,\s]*"
          {...bindField('channels')}
        />
      </div>
      <fieldset>
        <legend className="font-medium">Intensity window</legend>
        <p className="mt-0.5 mb-3 text-xs text-muted">
          For 12-bit, 16-bit and floating-point images: the sample values that count as black and as white.
        </p>
        <div className="grid grid-cols-2 gap-4">
          <TextField
            label="Black at"
            type="number"
            step="any"
            placeholder="Automatic"
            required={windowed}
            {...bindField('low')}
          />
          <TextField
            label="White at"
            type="number"
            step="any"
            placeholder="Automatic"
            required={windowed}
            {...bindField('high')}
          />
        </div>
      </fieldset>
      <FormError error={save.error} />
    </Card>
  );
}
