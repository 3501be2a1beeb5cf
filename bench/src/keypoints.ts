/** Prints the tables of the measure `keypoints`. Usage: npm run bench:keypoints -- [--write] [PART]... */
import { runParts } from './common/page.js';
import { toPart } from './common/speed-table.js';
import { buildHomographyTable } from './keypoints/homographies.js';
import { buildRecallTable } from './keypoints/recall.js';
import speed from './keypoints/speed.js';

await runParts('keypoints.md', [
  { name: 'recall', title: 'Recall', make: buildRecallTable },
  { name: 'homographies', title: 'Homographies', make: buildHomographyTable },
  toPart(speed),
]);
