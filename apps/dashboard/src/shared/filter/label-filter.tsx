import { Ban } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { useLabelsQuery } from '@/api/labels';
import { Button, IconButton } from '@/components/button';
import { Input, Select } from '@/components/field';
import { PanelSection } from '@/components/page';
import { Swatch } from '@/components/swatch';
import { formatCount } from '@/lib/format';
import type { ImageFilter } from '@/shared/filter/filter';

const LISTED_LABELS = 100;
const MIN_SEARCHABLE_LABELS = 13;

export interface FilterProps {
  filter: ImageFilter | null;
  onChange: (filter: ImageFilter | null) => void;
}

export function ClearButton({ onClick }: { onClick: () => void }): ReactNode {
  return (
    <Button variant="ghost" className="-mr-2 h-6 px-2 text-xs" onClick={onClick}>
      Clear
    </Button>
  );
}

const NO_LABEL_FILTER = { labels: [], allLabels: [], withoutLabels: [], unlabelled: null, suggested: null };

export function LabelFilter({ filter, onChange }: FilterProps): ReactNode {
  const collection = useLabelsQuery().data?.collection;
  const [typed, setTyped] = useState('');
  if (!collection) return null;
  const { labels, unlabelledCount } = collection;
  const needsAll = Boolean(filter?.allLabels?.length);
  const chosen = (needsAll ? filter?.allLabels : filter?.labels) ?? [];
  const excluded = filter?.withoutLabels ?? [];
  const set = (names: string[], withoutLabels: string[], all = needsAll): void =>
    onChange({ ...filter, ...NO_LABEL_FILTER, [all ? 'allLabels' : 'labels']: names, withoutLabels });
  const removeName = (names: string[], name: string): string[] => names.filter((other) => other !== name);
  const toggleName = (names: string[], name: string): string[] =>
    names.includes(name) ? removeName(names, name) : [...names, name];

  const found = labels.filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()));
  const listed = found.filter(
    ({ name }, index) => index < LISTED_LABELS || [...chosen, ...excluded].includes(name),
  );
  const active = chosen.length + excluded.length > 0 || filter?.unlabelled || filter?.suggested;
  return (
    <PanelSection title="Labels" action={active && <ClearButton onClick={() => set([], [])} />}>
      {labels.length >= MIN_SEARCHABLE_LABELS && (
        <Input
          type="search"
          aria-label="Find a label"
          placeholder="Find a label"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      <div className="-mx-2">
        <Choice
          count={unlabelledCount}
          checked={Boolean(filter?.unlabelled)}
          onToggle={() => onChange({ ...filter, ...NO_LABEL_FILTER, unlabelled: !filter?.unlabelled })}
          className="mr-7"
        >
          <span className="flex-1 italic">Unlabelled</span>
        </Choice>
        {listed.map(({ name, colour, imageCount }) => (
          <div key={name} className="group flex">
            <Choice
              count={imageCount}
              checked={chosen.includes(name)}
              onToggle={() => set(toggleName(chosen, name), removeName(excluded, name))}
            >
              <Swatch colour={colour} />
              <span
                className={twMerge('flex-1 truncate', excluded.includes(name) && 'text-muted line-through')}
              >
                {name}
              </span>
            </Choice>
            <IconButton
              icon={Ban}
              label={`Leave out ${name}`}
              aria-pressed={excluded.includes(name)}
              className="size-7 opacity-0 group-hover:opacity-100 focus-visible:opacity-100 aria-pressed:opacity-100 pointer-coarse:opacity-100"
              onClick={() => set(removeName(chosen, name), toggleName(excluded, name))}
            />
          </div>
        ))}
      </div>
      {found.length > listed.length && (
        <p className="text-xs text-muted">
          Type to find the other {formatCount(found.length - listed.length)}.
        </p>
      )}
      {filter?.suggested && <p className="text-xs text-muted">Only images with an accepted suggestion.</p>}
      {(chosen.length > 1 || needsAll) && (
        <Select
          aria-label="An image must have"
          value={needsAll ? 'all' : 'any'}
          onChange={(event) => set(chosen, excluded, event.target.value === 'all')}
        >
          <option value="any">Any of these labels</option>
          <option value="all">All of these labels</option>
        </Select>
      )}
    </PanelSection>
  );
}

export function Choice({
  count,
  checked,
  onToggle,
  className,
  children,
}: {
  count: number;
  checked: boolean;
  onToggle: () => void;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <label
      className={twMerge(
        'flex h-7 min-w-0 flex-1 cursor-pointer items-center gap-2 rounded-md px-2 hover:bg-wash',
        className,
      )}
    >
      <input type="checkbox" className="size-3.5 shrink-0" checked={checked} onChange={onToggle} />
      {children}
      <span className="text-xs text-muted tabular-nums">{formatCount(count)}</span>
    </label>
  );
}
