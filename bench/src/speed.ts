/** Prints the speed tables. Usage: npm run bench:speed -- [--write] [SECTION]... */
import type { Section } from './common/harness.js';
import { headlines } from './common/headlines.js';
import { runParts } from './common/page.js';
import assist from './speed/assist.js';
import cli from './speed/cli.js';
import duplicates from './speed/duplicates.js';
import formats from './speed/formats.js';
import labels from './speed/labels.js';
import load from './speed/load.js';
import measures from './speed/measures.js';
import runs from './speed/runs.js';
import search from './speed/search.js';
import server from './speed/server.js';
import { toPart } from './common/speed-table.js';

const SECTIONS: readonly Section[] = [
  search,
  server,
  load,
  cli,
  labels,
  runs,
  assist,
  duplicates,
  formats,
  measures,
];

await runParts('performance.md', SECTIONS.map(toPart), headlines);
