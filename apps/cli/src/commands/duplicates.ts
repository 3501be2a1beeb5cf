import type { Command } from 'commander';
import { createHtmlOption } from '../terminal/options.js';

export interface DuplicatesOptions {
  against?: string;
  html?: string;
  json?: boolean;
}

export function registerDuplicates(program: Command): void {
  program
    .command('duplicates')
    .description('list the copies and variants among the images of a directory; no file is changed')
    .argument('<dir>', 'the directory to search, with its sub-directories')
    .option('--against <archive>', 'list which images this directory already has, and which are new')
    .addOption(createHtmlOption())
    .option('--json', 'print JSON')
    .action(async (dir: string, options: DuplicatesOptions) => {
      if (options.against === undefined)
        await (await import('./duplicates-directory.js')).listDuplicates(dir, options);
      else await (await import('./duplicates-archive.js')).listArchived(dir, options.against, options);
    });
}
