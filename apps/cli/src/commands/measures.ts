import {
  DEFAULT_MEASURE,
  describeValues,
  type MeasureDefinition,
  measures,
  parseMeasure,
} from '@kolmo/distance';
import { type Command, Help } from 'commander';
import { usage } from '../terminal/options.js';
import { print, printJson } from '../terminal/output.js';

export function registerMeasures(program: Command): void {
  program
    .command('measures')
    .description('list the measures and their options')
    .argument(
      '[name]',
      'show only this measure',
      usage((text) => parseMeasure(text).name),
    )
    .option('--json', 'print JSON')
    .action((name: string | undefined, { json }: { json?: boolean }) => {
      const shown = measures.filter((measure) => name === undefined || measure.name === name);
      if (json) return printJson({ measures: shown });
      print(`Write a measure as NAME or NAME:OPTION=VALUE,OPTION=VALUE. The default is ${DEFAULT_MEASURE}.`);
      for (const measure of shown) print(`\n${describe(measure)}`);
    });
}

function describe({ name, summary, options }: MeasureDefinition): string {
  const help = Object.assign(new Help(), { helpWidth: process.stdout.columns ?? 100 });
  const items = Object.entries(options).map(([key, option]) => [
    `  ${key}`,
    `${option.description}. Takes ${describeValues(option)} (default: ${option.default}).`,
  ]);
  const width = Math.max(
    ...measures
      .flatMap((measure) => [measure.name, ...Object.keys(measure.options)])
      .map((term) => term.length + 2),
  );
  return [[name, summary], ...items]
    .map(([term, text]) => help.formatItem(term, width, text, help))
    .join('\n');
}
