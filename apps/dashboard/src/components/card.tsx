import { useId, type ReactNode } from 'react';

interface CardProps {
  title: string;
  description?: ReactNode;
  /** Buttons along the bottom. */
  footer?: ReactNode;
  /** Makes the card a form. */
  onSubmit?: () => void;

  children?: ReactNode;
}

/** A titled section of a page. */
export function Card({ title, description, footer, onSubmit, children }: CardProps): ReactNode {
  const id = useId();

  const Element = onSubmit ? 'form' : 'section';
  return (
    <Element
      aria-labelledby={id}
      className="min-w-0 rounded-xl border"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.();
      }}
    >
      <div className="space-y-4 p-4 sm:p-5">
        <div>
          <h2 id={id} className="text-[0.9375rem] font-semibold">
            {title}
          </h2>
          {description && <p className="mt-1 text-muted">{description}</p>}
        </div>
        {children}
      </div>
      {footer && <div className="flex flex-wrap justify-end gap-2 border-t px-4 py-3 sm:px-5">{footer}</div>}
    </Element>
  );
}
