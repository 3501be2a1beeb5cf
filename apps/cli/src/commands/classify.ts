import type { Command } from 'commander';
import { addCollectionOptions, type ClientOptions } from '../server/client.js';
import {
  addVectorOptions,
  addViewOptions,
  type VectorOptions,
  type ViewOptions,
} from '../terminal/options.js';

export interface ClassifyOptions extends ViewOptions, VectorOptions, ClientOptions {
  with?: string;
  examples?: string;
  collection?: string;
  json?: boolean;
}

export function registerClassify(program: Command): void {
  const command = program
    .command('classify')
    .description(
      `give each image one of the labels of a directory of examples or of a server's collection, or "unknown"`,
    )
    .argument('<files...>', 'the image files to classify')
    .option('--examples <dir>', 'a directory with a sub-directory of examples for each label')
    .option('--with <set>', 'a vector set or encoder to use as one more view (default: the first --vectors)')
    .option('--json', 'print JSON');
  addVectorOptions(addViewOptions(command));
  addCollectionOptions(command, 'use the labels of this collection of a running server', [
    'examples',
    'with',
  ]);
  command.action(async (files: string[], options: ClassifyOptions) => {
    const { collection, examples } = options;
    if (collection !== undefined)
      return (await import('./classify-collection.js')).classifyInCollection(files, collection, options);
    if (examples === undefined)
      return command.error(
        "error: required option '--examples <dir>' or '--collection <name>' not specified",
      );
    return (await import('./classify-files.js')).classifyFiles(files, examples, options);
  });
}
