import type { ReactNode } from 'react';

/** The colour of a label or a measure, beside its name. */
export function Swatch({ colour }: { colour: string | undefined }): ReactNode {
  return (
    <span
      className="inline-block size-2 shrink-0 rounded-full bg-muted"
      style={{ backgroundColor: colour }}
    />
  );
}
