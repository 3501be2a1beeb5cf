import { describeValues, type MeasureDefinition, measures } from '@kolmo/distance';
import { code, table } from './markdown.ts';

export function measuresPage(): string[] {
  // Measures that share their options share a table.
  const groups = new Map<string, MeasureDefinition[]>();
  for (const measure of measures) {
    const options = optionTable(measure);
    groups.set(options, [...(groups.get(options) ?? []), measure]);
  }
  return [
    '# Measures and their options',
    'A measure is written `name` or `name:option=value,option=value` everywhere. In an evaluation, `option=A|B` ' +
      'sweeps. An option that would have no effect, such as `p` with `metric=euclidean`, is refused. ' +
      '[Measures](../measures.md) gives the methods.',
    ...[...groups].flatMap(([options, members]) => [
      `## ${members.map(({ name }) => code(name)).join(', ')}`,
      members.map(({ name, summary }) => `- ${code(name)}: ${summary}`).join('\n'),
      options,
    ]),
  ];
}

function optionTable({ options }: MeasureDefinition): string {
  const rows = Object.entries(options).map(([name, option]) => [
    code(name),
    describeValues(option),
    code(option.default),
    option.description,
  ]);
  return rows.length > 0 ? table(['option', 'values', 'default', 'meaning'], rows) : 'No options.';
}
