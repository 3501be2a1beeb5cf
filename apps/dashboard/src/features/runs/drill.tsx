import type { ComponentProps, ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { href, setParams, type Params } from '@/lib/params';

/** The queries behind a figure. */
export interface Drill {
  measure: string;
  metric: string;
  class?: string;
  /** With `class`, a cell of the confusion matrix. Null stands for results with no class. */
  found?: string | null;
}

export const NO_DRILL: Params = {
  measure: null,
  metric: null,
  class: null,
  found: null,
  unclassed: null,
  order: null,
  offset: null,
  query: null,
};

function toParams({ found, ...drill }: Drill): Params {
  return { ...NO_DRILL, ...drill, found, unclassed: found === null ? 'yes' : null };
}

export function parseDrill(params: URLSearchParams): Drill | undefined {
  const measure = params.get('measure');
  if (!measure) return undefined;
  return {
    measure,
    metric: params.get('metric') ?? 'mAP',
    class: params.get('class') ?? undefined,
    found: params.has('unclassed') ? null : (params.get('found') ?? undefined),
  };
}

export function openDrill(drill: Drill): void {
  setParams(toParams(drill));
}

/** A link to another view of the current page. It can be opened in a new tab. */
export function ViewLink({ to, ...link }: { to: Params } & ComponentProps<'a'>): ReactNode {
  return (
    <a
      href={href(location.pathname, to, location.search)}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        setParams(to);
      }}
      {...link}
    />
  );
}

/** A figure that opens its queries. */
export function DrillLink({ drill, className, ...link }: { drill: Drill } & ComponentProps<'a'>): ReactNode {
  return <ViewLink to={toParams(drill)} className={twMerge('rounded hover:bg-wash', className)} {...link} />;
}
