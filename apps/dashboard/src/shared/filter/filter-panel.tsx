import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { FormError, Input } from '@/components/field';
import { PanelSection } from '@/components/page';
import { AttributeFilter } from '@/shared/filter/attribute-filter';
import type { ImageFilter } from '@/shared/filter/filter';
import { Choice, ClearButton, LabelFilter, type FilterProps } from '@/shared/filter/label-filter';
import { CONDITION_SYNTAX, formatConditions, parseConditions } from '@/shared/filter/metadata-text';

/** The side panel's sections that narrow a gallery or a search. */
export function FilterPanel({ filter, onChange }: FilterProps): ReactNode {
  const change = (changes: ImageFilter): void => onChange({ ...filter, ...changes });
  const metadata = formatConditions(filter ?? {});
  const { missingCount } = useCollection();
  return (
    <>
      {filter?.group && (
        <PanelSection title="Query group" action={<ClearButton onClick={() => change({ group: null })} />}>
          <p className="wrap-anywhere">{filter.group}</p>
        </PanelSection>
      )}
      <TextFilter
        key={`prefix ${filter?.keyPrefix}`}
        title="Key starts with"
        placeholder="folder/name, then Enter"
        value={filter?.keyPrefix ?? ''}
        onEnter={(keyPrefix) => change({ keyPrefix })}
      />
      <TextFilter
        key={`name ${filter?.nameContains}`}
        title="Name contains"
        placeholder="part of a key, then Enter"
        value={filter?.nameContains ?? ''}
        onEnter={(nameContains) => change({ nameContains })}
      />
      <TextFilter
        key={`metadata ${metadata}`}
        title="Metadata"
        placeholder="site=north, depth>=3"
        value={metadata}
        onEnter={(text) => {
          const conditions = parseConditions(text);
          if (!conditions) return new Error(CONDITION_SYNTAX);
          change({ metadata: null, metadataValues: null, metadataRanges: null, ...conditions });
        }}
      />
      {(missingCount > 0 || filter?.missing) && (
        <PanelSection title="Files">
          <Choice
            count={missingCount}
            checked={Boolean(filter?.missing)}
            onToggle={() => change({ missing: !filter?.missing })}
            className="-ml-2 mr-5 flex-none"
          >
            <span className="flex-1">File missing</span>
          </Choice>
        </PanelSection>
      )}
      <LabelFilter filter={filter} onChange={onChange} />
      <AttributeFilter filter={filter} onChange={onChange} />
    </>
  );
}

interface TextFilterProps {
  title: string;
  placeholder: string;
  value: string;
  /** Returns an error message if the text is invalid. */
  onEnter: (text: string) => Error | void;
}

function TextFilter({ title, placeholder, value, onEnter }: TextFilterProps): ReactNode {
  const [error, setError] = useState<Error | null>(null);
  return (
    <PanelSection title={title}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setError(onEnter(new FormData(event.currentTarget).get('text') as string) ?? null);
        }}
      >
        <Input name="text" aria-label={title} placeholder={placeholder} defaultValue={value} />
      </form>
      <FormError error={error} />
    </PanelSection>
  );
}
