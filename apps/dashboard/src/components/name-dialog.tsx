import { useId, useState, type ReactNode } from 'react';
import { FormDialog } from '@/components/dialog';
import { TextField } from '@/components/field';

interface NameDialogProps {
  title: string;
  description?: string;
  submitLabel: string;
  initial?: string;
  /** Names to offer. */
  choices?: readonly string[];
  action: { isPending: boolean; error: Error | null; reset: () => void };
  onSubmit: (name: string) => void;
  onClose: () => void;
}

export function NameDialog({
  initial = '',
  choices,
  onSubmit,
  onClose,
  ...dialog
}: NameDialogProps): ReactNode {
  const [name, setName] = useState(initial);
  const id = useId();
  const close = (): void => {
    dialog.action.reset();
    onClose();
  };
  return (
    <FormDialog {...dialog} onSubmit={() => onSubmit(name.trim())} onClose={close}>
      <TextField
        label="Name"
        required
        list={choices && id}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      {choices && (
        <datalist id={id}>
          {choices.map((choice) => (
            <option key={choice} value={choice} />
          ))}
        </datalist>
      )}
    </FormDialog>
  );
}
