import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Select } from '@/components/field';
import { PanelSection } from '@/components/page';
import { Swatch } from '@/components/swatch';
import {
  FIELD_PREFIX,
  GROUPING_NAMES,
  UNGROUPED_COLOUR,
  type ColouredPoints,
  type Grouping,
} from '@/features/map/points';
import { formatCount } from '@/lib/format';
import { getCollectionHref, setParams } from '@/lib/params';
import { useFacet } from '@/shared/filter/facets';
import { toFilterParams, type ImageFilter } from '@/shared/filter/filter';
import { isImageIssue, ISSUE_NAMES } from '@/shared/filter/findings';

const MAX_GROUPS_SHOWN = 30;
/** The server returns at most this many groups, and the points of the others have no group. */
const MAX_GROUPS_READ = 1000;

const UNGROUPED_NAMES: Record<Grouping['by'], string> = {
  LABEL: 'Unlabelled',
  SUGGESTION: 'No suggestion',
  ISSUE: 'No issue',
  METADATA: 'No value',
};

const EMPTY_HINTS: Record<Grouping['by'], string> = {
  LABEL: 'No image here has a label. Draw a lasso around some, and label them.',
  SUGGESTION: 'There are no suggestions. They need unlabelled images, and examples of two labels.',
  ISSUE: 'The audit has found no issue here.',
  METADATA: 'No image here has this field.',
};

function getGroupName({ by }: Grouping, value: string): string {
  if (by !== 'ISSUE') return value;
  return isImageIssue(value) ? ISSUE_NAMES[value] : 'Outlier';
}

function getGroupFilter({ by, path }: Grouping, value: string): ImageFilter {
  if (by === 'ISSUE') return isImageIssue(value) ? { issues: [value] } : { outlier: true };
  return path ? { metadataValues: [{ path, anyOf: [value] }] } : { labels: [value] };
}

interface LegendProps {
  grouping: Grouping;
  filter: ImageFilter | null;
  points?: ColouredPoints;
}

interface LegendRowProps {
  name: string;
  count: number;
  colour: string;
  /** Undefined if no filter selects the row's images. */
  href?: string;
}

function LegendRow({ name, count, colour, href }: LegendRowProps): ReactNode {
  const className = 'flex h-7 items-center gap-2 rounded-md px-1.5';
  const content = (
    <>
      <Swatch colour={colour} />
      <span className="min-w-0 flex-1 truncate">{name}</span>{' '}
      <span className="text-muted tabular-nums">{formatCount(count)}</span>
    </>
  );
  if (!href) return <li className={className}>{content}</li>;
  return (
    <li>
      <Link href={href} prefetch={false} className={`${className} -outline-offset-2 hover:bg-wash`}>
        {content}
      </Link>
    </li>
  );
}

export function Legend({ grouping, filter, points }: LegendProps): ReactNode {
  const groups = points?.groups;
  const isTruncated = groups?.length === MAX_GROUPS_READ;
  const collection = useCollection().name;
  const [isOpened, setIsOpened] = useState(false);
  const fields = new Set([
    ...(grouping.path ?? []),
    ...useFacet({ by: 'METADATA_FIELD' }, isOpened).map((field) => field.value),
  ]);
  const getHref = (value: string): string =>
    grouping.by === 'SUGGESTION'
      ? getCollectionHref(collection, 'suggestions')
      : getCollectionHref(collection, '', toFilterParams({ ...filter, ...getGroupFilter(grouping, value) }));
  const unlabelledHref = getCollectionHref(collection, '', toFilterParams({ ...filter, unlabelled: true }));
  return (
    <PanelSection title="Colour by">
      <Select
        aria-label="Colour by"
        value={grouping.path ? FIELD_PREFIX + grouping.path[0] : grouping.by}
        onPointerEnter={() => setIsOpened(true)}
        onFocus={() => setIsOpened(true)}
        onChange={({ target }) => setParams({ colour: target.value === 'LABEL' ? null : target.value })}
      >
        {[
          ...Object.entries(GROUPING_NAMES),
          ...[...fields].map((field) => [FIELD_PREFIX + field, `Metadata: ${field}`]),
        ].map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </Select>
      {groups?.length === 0 && <p className="text-muted">{EMPTY_HINTS[grouping.by]}</p>}
      <ul aria-label="Legend" className="-mx-1.5 max-h-72 overflow-y-auto empty:hidden">
        {points && points.ungroupedCount > 0 && (
          <LegendRow
            name={isTruncated ? 'Other images' : UNGROUPED_NAMES[grouping.by]}
            count={points.ungroupedCount}
            colour={UNGROUPED_COLOUR}
            href={grouping.by === 'LABEL' && !isTruncated ? unlabelledHref : undefined}
          />
        )}
        {groups?.slice(0, MAX_GROUPS_SHOWN).map(({ value, count, colour }) => (
          <LegendRow
            key={value}
            name={getGroupName(grouping, value)}
            href={getHref(value)}
            {...{ count, colour }}
          />
        ))}
      </ul>
      {groups && groups.length > MAX_GROUPS_SHOWN && (
        <p className="text-xs text-muted">
          And {formatCount(groups.length - MAX_GROUPS_SHOWN)} smaller groups.
        </p>
      )}
    </PanelSection>
  );
}
