import { useState, type ReactNode } from 'react';
import { Button } from '@/components/button';
import { Input } from '@/components/field';
import { PanelSection } from '@/components/page';
import { useFacet } from '@/shared/filter/facets';
import { ISSUE_NAMES, isImageIssue } from '@/shared/filter/findings';
import { Choice, ClearButton, type FilterProps } from '@/shared/filter/label-filter';

const FACETS = [
  { by: 'ISSUE', field: 'issues', title: 'Issues' },
  { by: 'CAMERA', field: 'cameras', title: 'Cameras' },
  { by: 'FORMAT', field: 'formats', title: 'Formats' },
] as const;

const DATES = [
  { field: 'capturedAt', title: 'Captured' },
  { field: 'addedAt', title: 'Added' },
] as const;

/** The conditions on dates, cameras, formats and the audit. They are behind a button, since their counts cost a scan. */
export function AttributeFilter({ filter, onChange }: FilterProps): ReactNode {
  const [isOpened, setIsOpened] = useState(false);
  const isUsed = [...FACETS, ...DATES].some(({ field }) => filter?.[field]);
  return (
    <>
      {(filter?.outlier || filter?.conflictingLabels) && (
        <PanelSection
          title="Audit"
          action={
            <ClearButton onClick={() => onChange({ ...filter, outlier: null, conflictingLabels: null })} />
          }
        >
          <p>{filter.outlier ? 'Outliers' : 'Copies with conflicting labels'}</p>
        </PanelSection>
      )}
      {isOpened || isUsed ? (
        <>
          {FACETS.map((facet) => (
            <FacetSection key={facet.by} facet={facet} filter={filter} onChange={onChange} />
          ))}
          {DATES.map(({ field, title }) => (
            <PanelSection key={field} title={title}>
              {(['from', 'to'] as const).map((bound) => (
                <label key={bound} className="flex items-center gap-2">
                  <span className="w-9 shrink-0 text-xs text-muted">
                    <span className="sr-only">{title} </span>
                    {bound}
                  </span>
                  <Input
                    type="date"
                    max="9999-12-31"
                    value={filter?.[field]?.[bound] ?? ''}
                    onChange={({ target }) =>
                      onChange({ ...filter, [field]: { ...filter?.[field], [bound]: target.value } })
                    }
                  />
                </label>
              ))}
            </PanelSection>
          ))}
        </>
      ) : (
        <div className="p-2">
          <Button variant="ghost" onClick={() => setIsOpened(true)}>
            More filters
          </Button>
        </div>
      )}
    </>
  );
}

function FacetSection({
  facet: { by, field, title },
  filter,
  onChange,
}: FilterProps & { facet: (typeof FACETS)[number] }): ReactNode {
  const chosen: readonly string[] = filter?.[field] ?? [];
  const counts = new Map([...useFacet({ by }).map(({ value, count }) => [value, count] as const)]);
  const values = [...new Set([...counts.keys(), ...chosen])];
  if (values.length === 0) return null;
  const toggleValue = (value: string): void =>
    onChange({
      ...filter,
      [field]: chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value],
    });
  return (
    <PanelSection title={title}>
      <div className="-ml-2 mr-5">
        {values.map((value) => (
          <Choice
            key={value}
            count={counts.get(value) ?? 0}
            checked={chosen.includes(value)}
            onToggle={() => toggleValue(value)}
          >
            <span className="flex-1 truncate">
              {by === 'ISSUE' && isImageIssue(value) ? ISSUE_NAMES[value] : value}
            </span>
          </Choice>
        ))}
      </div>
    </PanelSection>
  );
}
