import { ArrowDownWideNarrow, ArrowUpNarrowWide } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { IconButton } from '@/components/button';
import { Select } from '@/components/field';
import { PanelSection } from '@/components/page';
import { setParams } from '@/lib/params';
import { useFacet } from '@/shared/filter/facets';
import type { ImageSort } from '@/shared/labelling/gallery-source';

const SORT_NAMES: Record<Exclude<ImageSort['by'], 'METADATA'>, string> = {
  KEY: 'Path',
  NAME: 'File name',
  CAPTURED_AT: 'Capture date',
  ADDED_AT: 'Date added',
  BYTE_SIZE: 'File size',
  PIXELS: 'Pixels',
  WIDTH: 'Width',
  HEIGHT: 'Height',
  SHARPNESS: 'Sharpness',
  BRIGHTNESS: 'Brightness',
  INFORMATION: 'Information',
  OUTLIER_SCORE: 'Outlier score',
};

/** In the URL, it goes before the name of a metadata field. */
const FIELD_PREFIX = 'meta:';

/** The order in the URL; null for the default one. */
export function useSort(): ImageSort | null {
  const params = useSearchParams();
  const [name, descending] = [params.get('sort') ?? 'KEY', params.has('descending')];
  if (name.startsWith(FIELD_PREFIX))
    return { by: 'METADATA', path: [name.slice(FIELD_PREFIX.length)], descending };
  return Object.hasOwn(SORT_NAMES, name) && (name !== 'KEY' || descending)
    ? { by: name as ImageSort['by'], descending }
    : null;
}

export function SortPanel(): ReactNode {
  const sort = useSort();
  const [value, descending] = [
    sort?.path ? FIELD_PREFIX + sort.path[0] : (sort?.by ?? 'KEY'),
    Boolean(sort?.descending),
  ];
  const [isOpened, setIsOpened] = useState(false);
  const fields = new Set([
    ...(sort?.path ?? []),
    ...useFacet({ by: 'METADATA_FIELD' }, isOpened).map((field) => field.value),
  ]);
  return (
    <PanelSection title="Sort by">
      <div className="flex gap-1" onPointerEnter={() => setIsOpened(true)} onFocus={() => setIsOpened(true)}>
        <div className="min-w-0 flex-1">
          <Select
            aria-label="Sort by"
            value={value}
            onChange={({ target }) => setParams({ sort: target.value === 'KEY' ? null : target.value })}
          >
            {Object.entries(SORT_NAMES).map(([key, name]) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
            {[...fields].map((field) => (
              <option key={field} value={FIELD_PREFIX + field}>
                Metadata: {field}
              </option>
            ))}
          </Select>
        </div>
        <IconButton
          icon={descending ? ArrowDownWideNarrow : ArrowUpNarrowWide}
          label="Descending"
          aria-pressed={descending}
          onClick={() => setParams({ descending: descending ? null : '1' })}
        />
      </div>
    </PanelSection>
  );
}
