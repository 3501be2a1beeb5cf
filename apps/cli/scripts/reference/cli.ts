import { type Argument, type Command, Help, type Option } from 'commander';
import { createProgram } from '../../dist/program.js';
import { defaultDataDir } from '@kolmo/server/paths';
import { code, table } from './markdown.ts';

const help = new Help();

export function cliPage(): string[] {
  const program = createProgram();
  return [
    '# The command line',
    'Results go to standard output, and progress to standard error. The exit status is 0 when the work is done, ' +
      'even with skipped files, 1 when it failed, and 2 for wrong usage. [Settings](settings.md) has the environment.',
    'Every command takes `--help` and these:',
    inputs([], program.options),
    ...program.commands.flatMap(section),
  ];
}

function section(command: Command): string[] {
  const usage = help.commandUsage(command);
  const description = command.description();
  const groups = new Map<string | undefined, Option[]>();
  for (const option of command.options) {
    groups.set(option.helpGroupHeading, [...(groups.get(option.helpGroupHeading) ?? []), option]);
  }
  return [
    `## ${usage.replace(/ [[<].*/, '')}`,
    `${code(usage)}: ${description}.`,
    ...[...groups].flatMap(([heading, options]) =>
      heading ? [heading, inputs([], options)] : inputs(command.registeredArguments, options),
    ),
    ...command.commands.flatMap(section),
  ];
}

function inputs(positional: readonly Argument[], options: readonly Option[]): string {
  // The default differs from user to user.
  const meaning = (option: Option): string =>
    help
      .optionDescription(option)
      .replace(JSON.stringify(defaultDataDir()), "your user's data directory, such as ~/.local/share/kolmo");
  return table(
    ['argument', 'meaning'],
    [
      ...positional.map((argument) => [code(argument.name()), help.argumentDescription(argument)]),
      ...options.map((option) => [code(option.flags), meaning(option)]),
    ],
  );
}
