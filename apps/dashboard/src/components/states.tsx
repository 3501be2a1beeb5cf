import { CircleAlert, LoaderCircle, RotateCcw, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/button';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next, in words. */
  children?: ReactNode;
  actions?: ReactNode;
}

export function Empty({ icon: Icon, title, children, actions }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center px-6 py-12 text-center">
      <div className="mb-4 grid size-12 place-items-center rounded-xl border bg-raised text-muted shadow-xs">
        <Icon className="size-5" />
      </div>
      <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
      <div className="mt-1.5 text-pretty wrap-anywhere text-muted">{children}</div>
      {actions && <div className="mt-5 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}

export function Failed({
  title,
  error,
  retry,
}: {
  title: string;
  error: Error;
  retry: () => unknown;
}): ReactNode {
  return (
    <Empty
      icon={CircleAlert}
      title={title}
      actions={
        <Button icon={RotateCcw} onClick={() => void retry()}>
          Try again
        </Button>
      }
    >
      <p role="alert">{error.message}</p>
    </Empty>
  );
}

/** `slow` explains the wait, and appears after a delay. */
export function Loading({ slow }: { slow?: string }): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="m-auto grid place-items-center p-8 text-muted">
      <LoaderCircle className="size-5 animate-spin" />
      {slow && <p className="mt-3 max-w-xs animate-[appear_300ms_1500ms_backwards] text-center">{slow}</p>}
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  /** Completes "Could not load …". */
  what: string;
  children: (data: Data) => ReactNode;
}

/** A query's data, or its loading or failed state. Cached data stay when a refetch fails. */
export function Loaded<Data>({ query, what, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? (
    <Failed title={`Could not load ${what}`} error={query.error} retry={query.refetch} />
  ) : (
    <Loading />
  );
}
