/** Prints the quality tables. Usage: npm run bench:quality -- [--write] [PART]... */
import { WorkerPool } from '@kolmo/core/workers';
import { runParts } from './common/page.js';
import { baselineTable } from './quality/baselines.js';
import { createCopyTable } from './quality/copies.js';
import { duplicateTable } from './quality/duplicate-table.js';
import { learningTable } from './quality/learning.js';
import { createDoubtTable, createOpenSetTable, createVerdictTable } from './quality/open-set.js';
import { ablationTable, rankingTable, shortlistTable } from './quality/ranking.js';
import { createRotationTable } from './quality/rotation.js';
import { scaleTable } from './quality/scale.js';

const workerPool = new WorkerPool();
await runParts('quality.md', [
  { name: 'ranking', title: 'Ranking', make: () => rankingTable(workerPool) },
  { name: 'rotation', title: 'Images with no upright', make: () => createRotationTable(workerPool) },
  { name: 'verdicts', title: 'Verdicts', make: () => createVerdictTable(workerPool) },
  { name: 'copies', title: 'Copies first', make: () => createCopyTable(workerPool) },
  { name: 'unknown', title: 'Unknown images', make: () => createOpenSetTable(workerPool) },
  { name: 'doubts', title: 'Wrong labels', make: () => createDoubtTable(workerPool) },
  { name: 'shortlist', title: 'The shortlist', make: () => shortlistTable(workerPool) },
  { name: 'ablation', title: 'What each part is worth', make: () => ablationTable(workerPool) },
  { name: 'baselines', title: "The papers' measures", make: baselineTable },
  { name: 'learning', title: 'Clicks and labels', make: () => learningTable(workerPool) },
  { name: 'scale', title: 'Large pictures of fine textures', make: () => scaleTable(workerPool) },
  { name: 'duplicates', title: 'Duplicates', make: duplicateTable },
]).finally(() => workerPool.close());
