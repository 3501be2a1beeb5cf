import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/button';

const tones = {
  plain: 'text-muted',
  warning: 'text-warning',
  danger: 'text-danger',
  success: 'text-success',
};

interface BannerProps {
  icon?: LucideIcon;
  tone?: keyof typeof tones;
  actions?: ReactNode;
  children: ReactNode;
}

/** A strip across the top of a page. */
export function Banner({ icon: Icon, tone = 'plain', actions, children }: BannerProps): ReactNode {
  return (
    <div className="flex min-h-11 shrink-0 items-center gap-2.5 border-b py-1.5 pr-2 pl-4">
      {Icon && <Icon className={tones[tone]} />}
      <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
      <div className="flex items-center gap-1">{actions}</div>
    </div>
  );
}

/** For a failure that leaves the rest of the page usable. */
export function ErrorBanner({ error, retry }: { error: Error | null; retry: () => void }): ReactNode {
  return (
    error && (
      <Banner icon={CircleAlert} tone="danger" actions={<Button onClick={retry}>Try again</Button>}>
        <p role="alert">{error.message}</p>
      </Banner>
    )
  );
}
