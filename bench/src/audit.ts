/** Prints the tables of docs/audit.md. Usage: npm run bench:audit -- [--write] [PART]... */
import { buildCostTable } from './audit/cost.js';
import { buildDetectionTable } from './audit/detection.js';
import { runParts } from './common/page.js';

await runParts('audit.md', [
  { name: 'detection', title: 'Detection', make: buildDetectionTable },
  { name: 'cost', title: 'Cost', make: buildCostTable },
]);
