import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { FormError, Warning } from '@/components/field';
import { useSetDefaultMeasure } from '@/shared/measures/default-measure';
import { MeasureForm } from '@/shared/measures/measure-form';
import { parseSpec, formatSpec } from '@/shared/measures/spec';

export function DefaultMeasureCard(): ReactNode {
  const { name: collection, defaultMeasure, defaultMeasureWarning } = useCollection();
  const [draft, setDraft] = useState(() => parseSpec(defaultMeasure));
  const save = useSetDefaultMeasure();
  return (
    <Card
      title="Default measure"
      description="What a search uses when it names no measure, here and through the API."
      onSubmit={() => save.mutate({ collection, measure: formatSpec(draft) })}
      footer={
        <Button
          type="submit"
          variant="primary"
          needs="curator"
          busy={save.isPending}
          disabled={formatSpec(draft) === defaultMeasure && !defaultMeasureWarning}
        >
          Save
        </Button>
      }
    >
      {defaultMeasureWarning && <Warning>{defaultMeasureWarning}</Warning>}
      <MeasureForm value={draft} onChange={setDraft} />
      <FormError error={save.error} />
    </Card>
  );
}
