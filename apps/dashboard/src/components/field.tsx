import { ChevronDown, CircleAlert, TriangleAlert } from 'lucide-react';
import { useId, type ComponentProps, type ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';

const CONTROL =
  'h-8 w-full min-w-0 rounded-md border border-edge bg-raised px-2.5 placeholder:text-muted focus-visible:-outline-offset-1 disabled:opacity-60';

interface LabelProps {
  label: string;
  hint?: ReactNode;
}

interface FieldProps extends LabelProps {
  className?: string;
  children: (control: { id: string; 'aria-describedby'?: string }) => ReactNode;
}

/** Ties a label and a hint to any control. */
export function Field({ label, hint, className, children }: FieldProps): ReactNode {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={twMerge('min-w-0 space-y-1.5', className)}>
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {children({ id, 'aria-describedby': hintId })}
      {hint && (
        <p id={hintId} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input autoComplete="off" spellCheck={false} className={twMerge(CONTROL, className)} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return (
    <div className={twMerge('relative', className)}>
      <select className={twMerge(CONTROL, 'appearance-none truncate pr-8')} {...rest} />
      <ChevronDown className="pointer-events-none absolute top-2 right-2 text-muted" />
    </div>
  );
}

export function TextField({
  label,
  hint,
  className,
  ...rest
}: LabelProps & ComponentProps<'input'>): ReactNode {
  return <Field {...{ label, hint, className }}>{(control) => <Input {...control} {...rest} />}</Field>;
}

export function SelectField({
  label,
  hint,
  className,
  ...rest
}: LabelProps & ComponentProps<'select'>): ReactNode {
  return <Field {...{ label, hint, className }}>{(control) => <Select {...control} {...rest} />}</Field>;
}

/** One file, which its form requires. */
export function FileField({
  onChoose,
  required = true,
  ...field
}: LabelProps & { required?: boolean; onChoose: (file: File | undefined) => void }): ReactNode {
  return (
    <Field {...field}>
      {(control) => (
        <input
          {...control}
          type="file"
          required={required}
          className="block w-full rounded-md text-muted file:mr-3 file:h-8 file:cursor-pointer file:rounded-md file:border file:border-edge file:bg-raised file:px-3 file:font-medium file:text-ink"
          onChange={({ target }) => onChoose(target.files?.[0])}
        />
      )}
    </Field>
  );
}

export function Checkbox({ label, hint, ...rest }: LabelProps & ComponentProps<'input'>): ReactNode {
  return (
    <label className="flex cursor-pointer gap-2.5">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0" {...rest} />
      <span>
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}

export function FormError({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p role="alert" className="flex gap-2 wrap-anywhere text-danger">
        <CircleAlert className="mt-0.5" />
        {error.message}
      </p>
    )
  );
}

export function Warning({ children }: { children: ReactNode }): ReactNode {
  return (
    <p role="status" className="flex gap-2 wrap-anywhere text-warning">
      <TriangleAlert className="mt-0.5" />
      <span>{children}</span>
    </p>
  );
}
