import { useState, type ReactNode } from 'react';
import { Button } from '@/components/button';
import { MeasureForm } from '@/shared/measures/measure-form';
import { parseSpec, formatSpec, type MeasureDraft } from '@/shared/measures/spec';

/** A side panel's section. Another measure applies at once; options wait for Apply, as a search may be slow. */
export function MeasurePanel({
  spec,
  onChange,
}: {
  spec: string;
  onChange: (spec: string) => void;
}): ReactNode {
  const [edit, setEdit] = useState<{ of: string; draft: MeasureDraft }>();
  const applied = parseSpec(spec);
  const draft = edit?.of === spec ? edit.draft : applied;
  const apply = (next: MeasureDraft): void => {
    setEdit(undefined);
    onChange(formatSpec(next));
  };
  return (
    <form
      className="space-y-4 p-4"
      onSubmit={(event) => {
        event.preventDefault();
        apply(draft);
      }}
    >
      <MeasureForm
        value={draft}
        onChange={(next) => (next.name === draft.name ? setEdit({ of: spec, draft: next }) : apply(next))}
      />
      {formatSpec(draft) !== formatSpec(applied) && (
        <Button type="submit" variant="primary" className="sticky bottom-3 w-full">
          Apply
        </Button>
      )}
    </form>
  );
}
