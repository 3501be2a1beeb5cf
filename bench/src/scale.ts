/** Prints the tables for large collections. Usage: npm run bench:scale -- [--write] [SECTION]... */
import { headlines } from './common/headlines.js';
import { runParts } from './common/page.js';
import bulk from './scale/bulk.js';
import files from './scale/files.js';
import million from './scale/million.js';
import vectorSets from './scale/vector-sets.js';
import vectorWrites from './scale/vector-writes.js';
import { toPart } from './common/speed-table.js';

await runParts('performance.md', [million, files, bulk, vectorSets, vectorWrites].map(toPart), headlines);
