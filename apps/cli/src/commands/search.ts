import type { Measure } from '@kolmo/distance';
import { checkRegion, type Region } from '@kolmo/imaging';
import { type Command, InvalidArgumentError } from 'commander';
import { addCollectionOptions, type ClientOptions } from '../server/client.js';
import {
  addVectorOptions,
  addViewOptions,
  collect,
  createHtmlOption,
  finiteNumber,
  measureOption,
  usage,
  wholeNumber,
} from '../terminal/options.js';
import type { VectorOptions, ViewOptions } from '../terminal/options.js';

export interface SearchOptions extends ViewOptions, VectorOptions, ClientOptions {
  collection?: string;
  html?: string;
  k: number;
  measure?: Measure;
  like?: string[];
  unlike?: string[];
  region?: Region;
  exact?: boolean;
  maxDistance?: number;
  minScore?: number;
  json?: boolean;
}

function parseRegion(text: string): Region {
  const parts = text.split(',');
  if (parts.length !== 4)
    throw new InvalidArgumentError('Expected four numbers from 0 to 1, such as 0,0,0.5,1 for the left half.');
  const [left, top, width, height] = parts.map(finiteNumber);
  const region = { left, top, width, height };
  checkRegion(region);
  return region;
}

export function registerSearch(program: Command): void {
  const command = program
    .command('search')
    .description(
      "list the images of a directory, or of a server's collection, that look most like an example",
    )
    .usage('[options] <query...> <dir>')
    .argument(
      '<query...>',
      'image files, each searched for separately, and then the directory to search, with its sub-directories, unless --collection is given. A query inside the directory is left out of its own results',
    )
    .option('-k <count>', 'how many results to list', wholeNumber(1), 20)
    .addOption(measureOption())
    .option('--like <file>', 'a further example: more like this; repeat it for more', collect)
    .option('--unlike <file>', 'less like this; repeat it for more', collect)
    .option(
      '--region <left,top,width,height>',
      'look only at this part of the query, in shares from 0 to 1',
      usage(parseRegion),
    )
    .option('--exact', 'measure every image, even where a slow measure would re-rank a shortlist')
    .option(
      '--max-distance <distance>',
      'list only images at this distance or less, nearest first',
      finiteNumber,
    )
    .option(
      '--min-score <score>',
      'list only images with this score or more: 0.5 omits weak matches, and 0.95 keeps only copies',
      finiteNumber,
    )
    .addOption(createHtmlOption())
    .option('--json', 'print JSON');
  addVectorOptions(addViewOptions(command));
  addCollectionOptions(command, 'search this collection of a running server, by its default measure', [
    'exact',
  ]);
  command.action(async (paths: string[], options: SearchOptions) => {
    if (options.collection !== undefined)
      return (await import('./search-collection.js')).searchCollection(paths, options.collection, options);
    if (paths.length < 2) command.error("error: missing required argument 'dir'");
    return (await import('./search-directory.js')).searchDirectory(
      paths.slice(0, -1),
      paths.at(-1)!,
      options,
    );
  });
}
