/** Prints the table of docs/audit.md on the map's layout. Usage: npm run bench:map -- [--write] */
import { runParts } from './common/page.js';
import { buildLayoutTable } from './map/layout.js';

await runParts('audit.md', [{ name: 'layout', title: 'Layout', make: buildLayoutTable }]);
