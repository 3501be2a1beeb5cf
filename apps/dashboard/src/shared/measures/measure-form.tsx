import { useId, type ReactNode } from 'react';
import { useMeasures, type Option } from '@/api/measures';
import { useVectorSets } from '@/api/vector-sets';
import { Button } from '@/components/button';
import { FormError, SelectField, TextField } from '@/components/field';
import { formatSpec, type MeasureDraft } from '@/shared/measures/spec';

interface MeasureFormProps {
  value: MeasureDraft;
  onChange: (value: MeasureDraft) => void;
  label?: string;
  /** Folds the options away and lets each take several values. Leaves out measures that have seen the labels. */
  forRun?: boolean;
}

/** The fields for a measure and its options, made from the server's registry. Put it inside a form. */
export function MeasureForm({ value, onChange, label = 'Measure', forRun }: MeasureFormProps): ReactNode {
  const { data, error } = useMeasures();
  const measures = data?.measures ?? [];
  const definition = measures.find(({ name }) => name === value.name);
  const setNames = useVectorSets().map(({ name }) => name);
  const Control = forRun ? SweepField : OptionField;
  const fields = (
    <div className="grid gap-4 empty:hidden @md:grid-cols-2">
      {definition?.options.map((option) => (
        <Control
          key={`${value.name} ${option.name}`}
          option={listSetNames(option, setNames)}
          value={value.options[option.name] ?? ''}
          onChange={(text) => onChange({ ...value, options: { ...value.options, [option.name]: text } })}
        />
      ))}
    </div>
  );
  return (
    <div className="@container flex flex-col gap-4">
      <SelectField
        label={label}
        hint={definition?.summary}
        value={value.name}
        onChange={(event) => onChange({ name: event.target.value, options: {} })}
      >
        {!definition && <option>{value.name}</option>}
        {measures.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      <FormError error={error} />
      {forRun && definition?.options.length ? (
        <details className="-mt-2">
          <summary className="w-fit rounded py-0.5 wrap-anywhere text-muted hover:text-ink">
            Options of <code>{formatSpec(value)}</code>
          </summary>
          <div className="pt-3">{fields}</div>
        </details>
      ) : (
        fields
      )}
    </div>
  );
}

/** An option with neither words nor a range takes the name of a vector set. */
function listSetNames(option: Option, setNames: string[]): Option {
  if (option.range || option.words.length > 0) return option;
  return { ...option, words: [...new Set([option.default, ...setNames])] };
}

interface OptionFieldProps {
  option: Option;
  value: string;
  onChange: (text: string) => void;
}

function formatHint({ description, words, range }: Option): string {
  const sentence = description.replace(/\.?$/, '.');
  return range ? `${sentence} ${[`From ${range.min} to ${range.max}`, ...words].join(', or ')}.` : sentence;
}

/** An option with any number of values, which it writes as `a|b`. */
function SweepField({ option, value, onChange }: OptionFieldProps): ReactNode {
  const { name, words, range } = option;
  if (range) {
    return (
      <TextField
        label={name}
        hint={`${formatHint(option)} Part several values with |.`}
        placeholder={option.default}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    );
  }
  const chosen = (value || option.default).split('|');
  const toggle = (toggled: string): void => {
    const next = words.filter((word) => chosen.includes(word) !== (word === toggled)).join('|');
    onChange(next === option.default ? '' : next);
  };
  return (
    <fieldset className="min-w-0 space-y-1.5">
      <legend className="font-medium">{name}</legend>
      <div className="flex flex-wrap gap-1">
        {words.map((word) => (
          <Button
            key={word}
            variant={chosen.includes(word) ? 'primary' : 'secondary'}
            aria-pressed={chosen.includes(word)}
            className="px-2.5"
            onClick={() => toggle(word)}
          >
            {word}
          </Button>
        ))}
      </div>
      <p className="text-xs text-muted">{formatHint(option)}</p>
    </fieldset>
  );
}

function OptionField({ option, value, onChange }: OptionFieldProps): ReactNode {
  const { name, words, range } = option;
  const listId = useId();
  if (!range) {
    return (
      <SelectField
        label={name}
        hint={formatHint(option)}
        value={value || option.default}
        onChange={({ target }) => onChange(target.value === option.default ? '' : target.value)}
      >
        {words.map((word) => (
          <option key={word}>{word}</option>
        ))}
      </SelectField>
    );
  }
  const numeric = { type: 'number', min: range.min, max: range.max, step: range.integer ? 1 : 'any' };
  return (
    <>
      <TextField
        label={name}
        hint={formatHint(option)}
        placeholder={option.default}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        {...(words.length > 0 ? { list: listId } : numeric)}
      />
      <datalist id={listId}>
        {words.map((word) => (
          <option key={word} value={word} />
        ))}
      </datalist>
    </>
  );
}
