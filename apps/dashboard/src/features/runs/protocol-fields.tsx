import type { ComponentProps, ReactNode } from 'react';
import type { graphql } from '@/api/graphql';
import { Checkbox, SelectField, TextField } from '@/components/field';

export type RunOptions = ReturnType<typeof graphql.scalar<'RunOptions'>>;

const RELEVANCES = {
  LABEL: 'it shares a label with the query',
  CLASS: 'it has the same set of labels',
  GROUPS: 'it is in the query’s group',
  JUDGEMENTS: 'it has been judged relevant',
};

const SWITCHES = {
  excludeCopies: ['Leave out copies', 'A query never finds a file equal to it.'],
  excludeGroup: ['Leave out the query’s group', 'Such as other tiles of its specimen.'],
  distractors: ['Rank unlabelled images too', 'They count as not relevant.'],
  includeQuery: ['Keep the query in its results', 'As many papers do. It counts as relevant.'],
  exact: ['Scan every image', 'Where a slow measure would re-rank a shortlist.'],
} as const;

interface ProtocolFieldsProps {
  value: RunOptions;
  onChange: (value: RunOptions) => void;
  /** Rendered beside the relevance field. */
  children: ReactNode;
}

export function ProtocolFields({ value, onChange, children }: ProtocolFieldsProps): ReactNode {
  const renderNumberField = (
    name: 'minGrade' | 'sample' | 'split' | 'seed',
    step: number | 'any',
  ): ComponentProps<'input'> => ({
    type: 'number',
    step,
    defaultValue: value[name] ?? '',
    onChange: ({ target }) =>
      onChange({ ...value, [name]: target.value === '' ? undefined : target.valueAsNumber }),
  });
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <SelectField
          label="An image is relevant if"
          value={value.relevance ?? 'LABEL'}
          onChange={({ target }) =>
            onChange({ ...value, relevance: target.value as RunOptions['relevance'], minGrade: undefined })
          }
        >
          {Object.entries(RELEVANCES).map(([relevance, words]) => (
            <option key={relevance} value={relevance}>
              {words}
            </option>
          ))}
        </SelectField>
        {value.relevance === 'JUDGEMENTS' && (
          <TextField
            label="Least grade"
            placeholder="any above 0"
            {...renderNumberField('minGrade', 'any')}
          />
        )}
        {children}
        <TextField
          label="Queries"
          hint="A seeded sample of this many."
          placeholder="all"
          min={1}
          {...renderNumberField('sample', 1)}
        />
        <SelectField
          label="Half"
          hint="Choose options on one half, and report on the other."
          value={value.half ?? ''}
          onChange={({ target }) =>
            onChange({ ...value, half: (target.value || undefined) as RunOptions['half'] })
          }
        >
          <option value="">both</option>
          <option value="TUNING">tuning half</option>
          <option value="TEST">test half</option>
        </SelectField>
        <TextField
          label="Split"
          hint="This share of each class, such as 0.2, becomes the queries and leaves the gallery."
          placeholder="none"
          {...renderNumberField('split', 'any')}
        />
        <TextField
          label="Seed"
          hint="For samples, splits, intervals and tests."
          placeholder="1"
          min={0}
          {...renderNumberField('seed', 1)}
        />
      </div>
      <div className="grid gap-3 sm:grid-cols-2">
        {Object.entries(SWITCHES).map(([name, [label, hint]]) => (
          <Checkbox
            key={name}
            {...{ label, hint }}
            checked={value[name as keyof typeof SWITCHES] ?? false}
            onChange={({ target }) => onChange({ ...value, [name]: target.checked })}
          />
        ))}
      </div>
    </>
  );
}
