import { Plus } from 'lucide-react';
import { useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import { findLabel, useLabels } from '@/api/labels';
import { Dialog } from '@/components/dialog';
import { Input } from '@/components/field';
import { Swatch } from '@/components/swatch';
import { formatCount, formatPlural } from '@/lib/format';

const MAX_OPTIONS = 9;

interface LabelPickerProps {
  verb: 'add' | 'remove';
  /** How many images it is for. */
  count: number;
  onPick: (name: string) => void;
  onClose: () => void;
}

/** Finds a label by a part of its name, or names a new one. */
export function LabelPicker({ verb, count, onPick, onClose }: LabelPickerProps): ReactNode {
  const id = useId();
  const labels = useLabels() ?? [];
  const [typed, setTyped] = useState('');
  const [active, setActive] = useState(0);
  const name = typed.trim().normalize();
  const getMatchIndex = (label: { name: string }): number =>
    label.name.toLowerCase().indexOf(name.toLowerCase());
  const matching = labels
    .filter((label) => getMatchIndex(label) >= 0)
    .sort((a, b) =>
      name
        ? getMatchIndex(a) - getMatchIndex(b) ||
          a.name.length - b.name.length ||
          Number(b.name === name) - Number(a.name === name)
        : 0,
    );
  const found = matching.slice(0, MAX_OPTIONS);
  const isNew = verb === 'add' && name !== '' && !findLabel(labels, name);
  // Enter takes exactly what was typed. The arrow keys reach the longer names.
  const options: { name: string; colour?: string; imageCount?: number }[] = isNew
    ? [{ name }, ...found]
    : found;

  const pickOption = (index: number): void => {
    if (!options[index]) return;
    onPick(options[index].name);
    onClose();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Enter') pickOption(active);
    else if (event.key === 'ArrowDown') setActive(Math.min(options.length - 1, active + 1));
    else if (event.key === 'ArrowUp') setActive(Math.max(0, active - 1));
    else return;
    event.preventDefault();
  };
  return (
    <Dialog
      title={`${verb === 'add' ? 'Add a label to' : 'Remove a label from'} ${formatPlural(count, 'image')}`}
      onClose={onClose}
    >
      <div className="space-y-2 px-4 pb-4">
        <Input
          role="combobox"
          aria-label="Label"
          aria-expanded={options.length > 0}
          aria-controls={id}
          aria-activedescendant={options[active] && `${id}-${active}`}
          placeholder={verb === 'add' ? 'Find or create a label' : 'Find a label'}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setActive(0);
          }}
          onKeyDown={onKeyDown}
        />
        <ul id={id} role="listbox" aria-label="Labels" hidden={options.length === 0}>
          {options.map((option, index) => (
            <li
              key={option.name}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2.5 hover:bg-wash aria-selected:bg-wash"
              onClick={() => pickOption(index)}
            >
              {option.colour ? <Swatch colour={option.colour} /> : <Plus className="-mx-1 text-muted" />}
              <span className="flex-1 truncate">
                {option.colour ? option.name : `Create “${option.name}”`}
              </span>
              {option.imageCount !== undefined && (
                <span className="text-xs text-muted tabular-nums">{formatCount(option.imageCount)}</span>
              )}
            </li>
          ))}
        </ul>
        {matching.length > MAX_OPTIONS && (
          <p className="px-2.5 text-xs text-muted">
            Type to find the other {formatCount(matching.length - MAX_OPTIONS)}.
          </p>
        )}
        {options.length === 0 && (
          <p className="text-muted">
            {verb === 'add' ? 'Type the name of the first label.' : 'There is no such label.'}
          </p>
        )}
      </div>
    </Dialog>
  );
}
