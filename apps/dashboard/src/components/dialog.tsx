import { X } from 'lucide-react';
import { Dialog as Primitive } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { Button, IconButton } from '@/components/button';
import { FormError } from '@/components/field';

const placements = {
  centre: 'top-[10dvh] left-1/2 max-h-[80dvh] w-[calc(100%-1.5rem)] max-w-md -translate-x-1/2 rounded-xl',
  left: 'inset-y-0 left-0 w-72 max-w-[88%] rounded-none border-0 border-r',
  right: 'inset-y-0 right-0 w-80 max-w-[88%] rounded-none border-0 border-l',
  full: 'inset-2 rounded-xl sm:inset-6',
};

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  /** Ignores Escape and a click outside, where closing by accident would lose something. */
  isPersistent?: boolean;
  placement?: keyof typeof placements;
  className?: string;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered, so each opening starts with fresh state. */
export function Dialog({
  title,
  description,
  onClose,
  isPersistent = false,
  placement = 'centre',
  className,
  children,
}: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Primitive.Root open onOpenChange={isPersistent ? undefined : onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-50 animate-appear bg-black/50" />
        <Primitive.Content
          {...(!description && { 'aria-describedby': undefined })}
          onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
          className={twMerge('floating fixed flex flex-col', placements[placement], className)}
        >
          <div className="py-4 pr-12 pl-4">
            <Primitive.Title className="truncate text-[0.9375rem] font-semibold">{title}</Primitive.Title>
            {description && (
              <Primitive.Description className="mt-1 text-muted">{description}</Primitive.Description>
            )}
          </div>
          {children}
          <IconButton icon={X} label="Close" onClick={onClose} className="absolute top-2.5 right-2.5" />
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  onSubmit: () => void;
  /** The state of what `onSubmit` starts, as `useAction` gives it. */
  action: { isPending: boolean; error: Error | null };
  disabled?: boolean;
}

export function FormDialog({
  submitLabel,
  onSubmit,
  action,
  disabled,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <form
        className="flex min-h-0 flex-col"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <div className="space-y-4 overflow-y-auto px-4 pt-0.5 pb-4">
          {children}
          <FormError error={action.error} />
        </div>
        <div className="flex justify-end gap-2 border-t px-4 py-3">
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={action.isPending} disabled={disabled}>
            {submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
