/** Times each feature at three sizes, and fails where one grows faster than its job needs. */
import { cliGrowth } from './growth/cli.js';
import { measureCurationGrowth } from './growth/curation.js';
import { libraryGrowth } from './growth/library.js';
import { serverGrowth } from './growth/server.js';
import { growthTable, SIZES, Stopwatch } from './growth/stopwatch.js';
import { runParts, type Part } from './common/page.js';
import { databases } from './common/server.js';

function part(name: string, title: string, measure: (watch: Stopwatch) => Promise<void>): Part {
  const make = async (): Promise<string> => {
    const watches = SIZES.map((size) => new Stopwatch(size));
    for (const watch of watches) await measure(watch);
    return growthTable(title, watches);
  };
  return { name, title, make };
}

await runParts('performance.md', [
  part('library', 'the library and the command line', (watch) =>
    libraryGrowth(watch).then(() => cliGrowth(watch)),
  ),
  ...databases().map(({ name, postgres }) =>
    part(name.toLowerCase(), `the server, ${name}`, (watch) => serverGrowth(watch, postgres)),
  ),
  ...databases().map(({ name, postgres }) =>
    part(`curation-${name.toLowerCase()}`, `curation, ${name}`, (watch) =>
      measureCurationGrowth(watch, postgres),
    ),
  ),
]);
