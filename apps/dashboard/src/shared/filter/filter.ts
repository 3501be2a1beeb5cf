import { useSearchParams } from 'next/navigation';
import type { graphql } from '@/api/graphql';
import type { Params } from '@/lib/params';
import { isImageIssue } from '@/shared/filter/findings';
import { formatConditions, parseConditions } from '@/shared/filter/metadata-text';

export type ImageFilter = ReturnType<typeof graphql.scalar<'ImageFilter'>>;

type DateRange = ImageFilter['capturedAt'];

function parseDateRange(text: string | null): DateRange {
  const [from, to] = text?.split('..') ?? [];
  return from || to ? { from, to } : null;
}

/** As `2024-05-01..2024-05-31`, where either bound may be empty. */
export function formatDateRange(range: DateRange): string | null {
  return range?.from || range?.to ? `${range.from ?? ''}..${range.to ?? ''}` : null;
}

/** The filter in the URL; null where there is none. */
export function useFilter(): ImageFilter | null {
  const params = useSearchParams();
  const fields: ImageFilter = {
    labels: params.getAll('label'),
    allLabels: params.getAll('all'),
    withoutLabels: params.getAll('without'),
    unlabelled: params.has('unlabelled'),
    suggested: params.has('suggested'),
    missing: params.has('missing'),
    group: params.get('group'),
    keyPrefix: params.get('prefix'),
    nameContains: params.get('name'),
    issues: params.getAll('issue').filter(isImageIssue),
    outlier: params.has('outlier'),
    conflictingLabels: params.has('conflicts'),
    cameras: params.getAll('camera'),
    formats: params.getAll('format'),
    capturedAt: parseDateRange(params.get('captured')),
    addedAt: parseDateRange(params.get('added')),
    ...parseConditions(params.get('meta') ?? ''),
  };
  const presentEntries = Object.entries(fields).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value,
  );
  return presentEntries.length > 0 ? Object.fromEntries(presentEntries) : null;
}

/** The search parameters that `useFilter` reads back. */
export function toFilterParams(filter: ImageFilter | null): Params {
  return {
    label: filter?.labels,
    all: filter?.allLabels,
    without: filter?.withoutLabels,
    unlabelled: filter?.unlabelled ? '1' : null,
    suggested: filter?.suggested ? '1' : null,
    missing: filter?.missing ? '1' : null,
    group: filter?.group,
    prefix: filter?.keyPrefix,
    name: filter?.nameContains,
    issue: filter?.issues,
    outlier: filter?.outlier ? '1' : null,
    conflicts: filter?.conflictingLabels ? '1' : null,
    camera: filter?.cameras,
    format: filter?.formats,
    captured: formatDateRange(filter?.capturedAt),
    added: formatDateRange(filter?.addedAt),
    meta: formatConditions(filter ?? {}),
  };
}
