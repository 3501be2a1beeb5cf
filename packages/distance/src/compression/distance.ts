/** Puts a compressor, a join and a formula together as a measure. */
import { checkLengths, importedFeature } from '../features/imported.js';
import type { Comparison } from '../base/measure.js';
import {
  choice,
  invalidOption,
  numeric,
  type Option,
  type OptionValues,
  refuseUnused,
} from '../base/options.js';
import type { RasterSize } from '../base/raster.js';
import { blocksInSequence, blocksSideBySide } from './blocks.js';
import { formulaOption, formulas } from './formulas.js';
import { joins, transposedJoin, type Join, type JoinName } from './joins.js';
import { packPixelBuffer, strip } from './pixel-buffer.js';
import { pixelsFeature } from './pixels.js';
import { quantise } from './quantise.js';
import { compressionScanner, type Compressor } from './scanner.js';
import { sizeOption, typicalPixels } from './size.js';

export interface Codec {
  /** Whether it sees rows and columns. Otherwise it sees a sequence of bytes. */
  readonly twoDimensional?: boolean;
  /** The rough cost of compressing so many bytes of a photo. */
  microseconds(bytes: number): number;
  load(): Compressor | Promise<Compressor>;
}

type CompressionOptions = {
  join: Option<JoinName | 'blocks'>;
  n: Option<number>;
  scan: Option<'h' | 'v'>;
  formula: typeof formulaOption;
  size: Option<RasterSize>;
  input: Option<'colour' | 'grey' | 'vector'>;
};

/** A guess for estimates of time. */
const TYPICAL_VECTOR = 128;

export const compressionOptions: CompressionOptions = {
  join: choice('How two pictures become one', ['seq', 'bytes', 'h', 'v', 'hi', 'vi', 'blocks'], 'h'),
  n: numeric(
    'The blocks in a picture under join=blocks: a square number',
    { min: 1, max: 64, integer: true },
    9,
  ),
  scan: choice('Whether pixels are read by rows (h) or by columns (v)', ['h', 'v'], 'h'),
  formula: formulaOption,
  size: sizeOption(64),
  input: choice('What is compressed', ['colour', 'grey', 'vector'], 'colour'),
};

/** For a compressor that sees all of x while it codes y, the plainest join is enough. */
export const wholeWindowOptions: CompressionOptions = {
  ...compressionOptions,
  join: { ...compressionOptions.join, default: 'seq' },
};

export function compressionDistance(
  name: string,
  options: OptionValues<CompressionOptions>,
  codec: Codec,
): Comparison {
  checkOptions(name, options);
  const { scan, size, input } = options;
  const join = chooseJoin(options, codec);
  const formula = formulas[options.formula];
  const bytes = input === 'vector' ? TYPICAL_VECTOR : typicalPixels(size) * (input === 'colour' ? 3 : 1);
  return {
    feature:
      input === 'vector'
        ? importedFeature('quantised/1', (vector) => packPixelBuffer(strip(quantise(vector))))
        : pixelsFeature(size, input, scan),
    symmetric: formula.bothOrders,
    pairMicroseconds: join.variants * (formula.bothOrders ? 2 : 1) * codec.microseconds(2 * bytes),
    async open(features) {
      const checked = input === 'vector' ? withEqualLengths(join) : join;
      return compressionScanner(features, await codec.load(), checked, formula);
    },
  };
}

function checkOptions(name: string, options: OptionValues<CompressionOptions>): void {
  const refuse = (option: string, reason: string): void =>
    refuseUnused(name, compressionOptions, options, option, reason);
  if (options.join !== 'blocks') refuse('n', 'it belongs to join=blocks');
  if (!Number.isInteger(Math.sqrt(options.n))) {
    throw invalidOption(name, 'n', 'a square number, such as 4, 9 or 16,', options.n);
  }
  if (options.input === 'vector') {
    refuse('size', 'a vector is not resized');
    refuse('scan', 'a vector has one row');
  }
}

function chooseJoin({ join, n, scan }: OptionValues<CompressionOptions>, codec: Codec): Join {
  if (join === 'blocks') return (codec.twoDimensional ? blocksSideBySide : blocksInSequence)(Math.sqrt(n));
  return joins[scan === 'v' ? transposedJoin[join] : join];
}

function withEqualLengths(join: Join): Join {
  return {
    ...join,
    fit(x, y) {
      checkLengths(x.width, y.width);
      return [x, y];
    },
  };
}
