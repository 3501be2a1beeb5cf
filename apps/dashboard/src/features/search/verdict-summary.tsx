import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Banner } from '@/components/banner';
import { formatPlural } from '@/lib/format';

interface VerdictSummaryProps {
  /** Negative if none of the loaded matches is weak. */
  firstWeakIndex: number;
  matchCount: number;
  actions?: ReactNode;
}

export function VerdictSummary({ firstWeakIndex, matchCount, actions }: VerdictSummaryProps): ReactNode {
  if (firstWeakIndex === 0) {
    return (
      <Banner icon={TriangleAlert} tone="warning" actions={actions}>
        <p role="status">Nothing here is close to the example.</p>
      </Banner>
    );
  }
  return (
    <Banner actions={actions}>
      <p className="text-muted">
        {firstWeakIndex < 0
          ? `${formatPlural(matchCount, 'close result')} so far.`
          : `${formatPlural(firstWeakIndex, 'close result')}, then weak ones.`}
      </p>
    </Banner>
  );
}
