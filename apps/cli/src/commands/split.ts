import { Option, type Command } from 'commander';
import { finiteNumber, wholeNumber } from '../terminal/options.js';

export interface SplitCommandOptions {
  ratios: number[];
  seed: number;
  check?: boolean;
  json?: boolean;
}

export function registerSplit(program: Command): void {
  program
    .command('split')
    .description(
      'divide a directory for training and testing, by its classes and with copies and variants on one side; prints CSV',
    )
    .argument('<dir>', 'the directory to divide; its sub-directories are the classes')
    .addOption(
      new Option('--ratios <list>', 'the share of each split')
        .argParser((text) => text.split(',').map(finiteNumber))
        .default([0.8, 0.2], '0.8,0.2'),
    )
    .option('--seed <seed>', 'another seed gives another split', wholeNumber(0, 2 ** 31 - 1), 1)
    .addOption(
      new Option(
        '--check',
        'take the first-level sub-directories as splits, list the copies and variants that span them, and exit with 1 if there are any',
      ).conflicts(['ratios', 'seed']),
    )
    .option('--json', 'print JSON')
    .action(async (dir: string, options: SplitCommandOptions) => {
      await (await import('./split-directory.js')).splitDirectory(dir, options);
    });
  program
    .command('pick')
    .description('list the most diverse images of a directory, to label or to train on')
    .argument('<dir>', 'the directory to pick from')
    .option('-n, --count <count>', 'how many', wholeNumber(1, 20_000), 100)
    .option('--json', 'print JSON')
    .action(async (dir: string, options: { count: number; json?: boolean }) => {
      await (await import('./split-directory.js')).pickImages(dir, options);
    });
}
