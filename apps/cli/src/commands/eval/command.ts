import { type Measure, parseSweep } from '@kolmo/distance';
import type { ReportFormat } from '@kolmo/evaluation';
import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  addViewOptions,
  collect,
  finiteNumber,
  usage,
  type ViewOptions,
  wholeNumber,
} from '../../terminal/options.js';
import { collectMinimums, type Minimum } from './minimums.js';

export interface EvalOptions extends ViewOptions {
  measure?: Measure[];
  cutoffs?: number[];
  labels?: string;
  sameLabels?: boolean;
  groups?: string;
  qrels?: string;
  minGrade?: number;
  tiles?: [columns: number, rows: number];
  vectors?: string[];
  names?: string[];
  encoding?: string;
  separator?: string;
  includeQuery?: boolean;
  excludeGroup?: boolean;
  keepCase?: boolean;
  excludeCopies?: boolean;
  distractors?: boolean;
  queries?: number;
  queryList?: string;
  split?: number | string;
  half?: 'tuning' | 'test';
  seed?: number;
  exact?: boolean;
  json?: boolean;
  format: ReportFormat | 'qrels';
  out?: string;
  depth?: number;
  min?: Minimum[];
}

const MAX_TILES_A_SIDE = 64;

/** Listed here so that the help needs no heavy import. The type demands every format. */
const FORMATS: Record<EvalOptions['format'], true> = {
  table: true,
  json: true,
  csv: true,
  markdown: true,
  latex: true,
  svg: true,
  trec: true,
  qrels: true,
  comparisons: true,
  queries: true,
  classes: true,
  confusion: true,
};

export function registerEval(program: Command): void {
  const command = program
    .command('eval')
    .description('score measures against ground truth, with intervals and significance')
    .argument(
      '<path>',
      'a folder whose sub-folders are the classes, or a table of vectors (CSV, Parquet, NPY, NPZ)',
    )
    .option(
      '--measure <measure>',
      'NAME or NAME:OPTION=VALUE,...; repeat it to compare, and sweep with OPTION=A|B (default: auto; vector for a table)',
      (text, earlier: Measure[] = []) => [...earlier, ...usage(parseSweep)(text)],
    )
    .option(
      '-k, --cutoffs <list>',
      'the numbers of results to score (default: those of 4,8,20 that fit)',
      (text) => text.split(',').map(wholeNumber(1)),
    )
    .option('--exact', 'score the exact scan where a query would re-rank a shortlist')
    .option(
      '--vectors <[set=]file>',
      "the images' own vectors (CSV, Parquet, NPY, NPZ); repeat it for more sets",
      collect,
    )
    .option('--names <file>', 'the image of each row of an NPY or NPZ file, one a line', collect)
    .optionsGroup('Ground truth:')
    .option(
      '--labels <file>',
      'a label file, or a directory of VOC, YOLO or XMP files; images with a label in common are relevant',
    )
    .addOption(
      new Option('--same-labels', 'only images with the same set of labels are relevant').conflicts([
        'groups',
        'qrels',
      ]),
    )
    .addOption(
      new Option('--groups <file>', 'query groups: the columns file, group and, optionally, query').conflicts(
        'qrels',
      ),
    )
    .option('--qrels <file>', 'graded judgements: TREC qrels, or the columns query, file and grade')
    .option(
      '--min-grade <grade>',
      'the least grade that counts as relevant (default: any above 0)',
      finiteNumber,
    )
    .option('--tiles <CxR>', 'cut each image into tiles, as in 4x4; its tiles form a class', parseTiles)
    .option('--separator <text>', 'what parts several labels in one cell (default: ; or |)')
    .option('--encoding <name>', 'the encoding of text files that are not UTF-8 or UTF-16')
    .option('--keep-case', 'keep labels apart that differ only in letter case')
    .optionsGroup('Protocol:')
    .option('--include-query', 'keep each query in its own results')
    .option(
      '--exclude-group',
      "leave out the query's group: the label file's group column, or a tile's image",
    )
    .option('--exclude-copies', 'leave out files equal to the query')
    .option('--distractors', 'rank unlabelled images too, as not relevant')
    .option('--queries <count>', 'score a seeded sample of the queries', wholeNumber(1))
    .option('--query-list <file>', 'only these images are queries, one a line')
    .option(
      '--split <share|file>',
      'take the queries out of the gallery: a share such as 0.2, or a list',
      (text) => (Number.isNaN(Number(text)) ? text : Number(text)),
    )
    .addOption(
      new Option('--half <half>', 'one half of the queries: tune on one, report the other').choices([
        'tuning',
        'test',
      ]),
    )
    .option(
      '--seed <seed>',
      'for samples, splits, intervals and tests (default: 1)',
      wholeNumber(0, 2 ** 32 - 1),
    )
    .optionsGroup('Reports:')
    .addOption(new Option('--json', 'print the summary as JSON').conflicts('format'))
    .addOption(
      new Option('--format <format>', 'what to print').choices(Object.keys(FORMATS)).default('table'),
    )
    .option('--out <dir>', 'also write every format into this folder')
    .option(
      '--depth <count>',
      "how many of each query's results the reports keep (default: 20)",
      wholeNumber(1),
    )
    .option(
      '--min <metric=value>',
      'exit with 1 if a measure scores less, as in map=0.8 (repeatable)',
      collectMinimums,
    )
    .optionsGroup('View:');
  addViewOptions(command).action(async (path: string, options: EvalOptions) => {
    const { runEval } = await import('./run.js');
    await runEval(path, options);
  });
}

function parseTiles(text: string): [number, number] {
  const sides = text.split(/[x×]/i);
  if (sides.length !== 2) throw new InvalidArgumentError('Expected columns and rows, as in 4x4.');
  return sides.map(wholeNumber(1, MAX_TILES_A_SIDE)) as [number, number];
}
