import { ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { Banner } from '@/components/banner';
import { Button } from '@/components/button';
import { setParams } from '@/lib/params';
import { formatDateRange, toFilterParams, useFilter, type ImageFilter } from '@/shared/filter/filter';
import { ISSUE_NAMES } from '@/shared/filter/findings';
import { formatConditions } from '@/shared/filter/metadata-text';

function describeFilter(filter: ImageFilter): string {
  const conditions = [
    filter.unlabelled && 'unlabelled',
    filter.labels?.join(' or '),
    filter.allLabels?.join(' and '),
    filter.withoutLabels?.map((name) => `not ${name}`).join(', '),
    filter.suggested && 'with an accepted suggestion',
    filter.missing && 'file missing',
    filter.group && `in the group ${filter.group}`,
    filter.keyPrefix && `key starts with ${filter.keyPrefix}`,
    filter.nameContains && `name contains ${filter.nameContains}`,
    filter.issues?.map((issue) => ISSUE_NAMES[issue].toLowerCase()).join(' or '),
    filter.outlier && 'outliers',
    filter.conflictingLabels && 'conflicting labels',
    filter.cameras?.join(' or '),
    filter.formats?.join(' or '),
    filter.capturedAt && `captured ${formatDateRange(filter.capturedAt)}`,
    filter.addedAt && `added ${formatDateRange(filter.addedAt)}`,
    formatConditions(filter),
  ];
  return conditions.filter(Boolean).join(' · ');
}

/** Shows the active filter where its panel is hidden. */
export function FilterSummary(): ReactNode {
  const filter = useFilter();
  if (!filter) return null;
  const clear = (
    <Button variant="ghost" onClick={() => setParams(toFilterParams(null))}>
      Clear
    </Button>
  );
  return (
    <Banner icon={ListFilter} actions={clear}>
      <span className="text-muted">Filter:</span> {describeFilter(filter)}
    </Banner>
  );
}
