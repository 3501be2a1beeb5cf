/** Options and argument parsers that several commands share. A wrong value is a usage error. */
import { KolmoError } from '@kolmo/core';
import {
  createVectorMeasure,
  DEFAULT_MEASURE,
  getVectorSetName,
  type Measure,
  measures,
  parseMeasure,
  WORKING_SIZE,
} from '@kolmo/distance';
import { checkView, type IntensityWindow, type View } from '@kolmo/imaging';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { listVectorFiles, resolveVectorSet, type VectorOptions } from './vector-sets.js';

export type { VectorOptions };

export interface ViewOptions {
  workingSize?: number;
  patches?: boolean;
  window?: IntensityWindow;
  channels?: number[];
  pages?: boolean;
}

/** Makes a parser's refusal a usage error. */
export function usage<Input, Value>(parse: (input: Input) => Value): (input: Input) => Value {
  return (input) => {
    try {
      return parse(input);
    } catch (error) {
      throw error instanceof KolmoError ? new InvalidArgumentError(error.message) : error;
    }
  };
}

/** Parses an option that may be repeated. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function toNumber(text: string): number {
  return text.trim() === '' ? NaN : Number(text);
}

export function wholeNumber(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    const value = toNumber(text);
    if (Number.isSafeInteger(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(
      `Expected a whole number from ${min}${max < Infinity ? ` to ${max}` : ' up'}.`,
    );
  };
}

export function finiteNumber(text: string): number {
  if (Number.isFinite(toNumber(text))) return Number(text);
  throw new InvalidArgumentError('Expected a number, such as 0.25.');
}

export function measureOption(): Option {
  const names = measures.map(({ name }) => name).join(', ');
  return new Option(
    '--measure <measure>',
    `one of ${names}, with options as kolmo measures lists them (default: ${DEFAULT_MEASURE})`,
  ).argParser<Measure>(usage(parseMeasure));
}

/** The extension is required, so that `--html *.jpg` cannot overwrite an image. */
export function createHtmlOption(): Option {
  return new Option(
    '--html <file>',
    'also write a contact sheet: one HTML file with the thumbnails',
  ).argParser((path) => {
    if (/\.html?$/i.test(path)) return path;
    throw new InvalidArgumentError('Expected a file name that ends in .html.');
  });
}

export function addViewOptions(command: Command): Command {
  const size = usage((text: string) => {
    const view = { size: finiteNumber(text) };
    checkView(view);
    return view.size;
  });
  const window = usage((text: string) => {
    const view = { window: text.split(':').map(toNumber) as IntensityWindow };
    checkView(view);
    return view.window;
  });
  const channels = usage((text: string) => {
    const view = { channels: text.split(',').map(toNumber) };
    checkView(view);
    return view.channels;
  });
  return command
    .option(
      '--working-size <pixels>',
      `look at about this many pixels, squared (default: ${WORKING_SIZE})`,
      size,
    )
    .option('--patches', 'look at patches at native scale, not at the whole image shrunk')
    .option(
      '--window <low:high>',
      'the values that are black and white in images of more than 8 bits',
      window,
    )
    .option(
      '--channels <numbers>',
      'the channels of multi-channel TIFFs to read, as in 1,3 (default: all)',
      channels,
    )
    .option('--pages', 'read each page of a stack in the directory as an image, not their projection');
}

export function parseView({ workingSize, patches, window, channels, pages }: ViewOptions): View {
  return {
    size: workingSize,
    mode: patches ? 'patches' : 'whole',
    window,
    channels,
    stacks: pages ? 'pages' : undefined,
  };
}

export function addVectorOptions(command: Command): Command {
  return command
    .option(
      '--vectors <[set=]file>',
      'a table with a vector for each image; --measure is then vector by default',
      collect,
    )
    .option('--names <file>', 'the image of each row of --vectors, one on each line', collect)
    .option('--encoding <name>', 'the encoding of those files, such as windows-1252');
}

/** The measure to use, once it is clear that it and --vectors go together. */
export function resolveMeasure(options: VectorOptions & { measure?: Measure }): Measure {
  const [firstSet] = listVectorFiles(options).keys();
  const chosen =
    options.measure ?? (firstSet ? createVectorMeasure(firstSet) : parseMeasure(DEFAULT_MEASURE));
  if (firstSet && getVectorSetName(chosen) === undefined) {
    throw new KolmoError(
      'INVALID_OPTION',
      `Measure "${chosen.spec}" uses no vectors. Leave out --vectors or --measure.`,
    );
  }
  return resolveVectorSet(chosen, options);
}
