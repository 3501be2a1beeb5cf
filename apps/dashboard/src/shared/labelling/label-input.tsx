import { useId, type ComponentProps, type ReactNode } from 'react';
import { useLabels } from '@/api/labels';
import { Input } from '@/components/field';

/** A label's name, new or completed from those of the collection. */
export function LabelInput(props: ComponentProps<'input'>): ReactNode {
  const id = useId();
  return (
    <>
      <Input list={id} required {...props} />
      <datalist id={id}>
        {useLabels()?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
