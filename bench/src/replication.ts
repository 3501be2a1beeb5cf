import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { WorkerPool } from '@kolmo/core/workers';
import { format, resolveConfig } from 'prettier';
import { testClaims } from './replication/claims.js';
import { type Outcome, writePage } from './replication/page.js';
import { studies } from './replication/studies.js';
import { runStudy } from './replication/study.js';

const PAGE = fileURLToPath(new URL('../../docs/replication.md', import.meta.url));

const { values } = parseArgs({
  options: { scale: { type: 'string', default: '1' }, resume: { type: 'string' } },
});
const scale = Number(values.scale);
if (!(scale > 0)) throw new Error(`Expected a number above 0 for --scale, but received "${values.scale}".`);

const workerPool = new WorkerPool();
const outcomes: Outcome[] = [];
try {
  for (const study of studies) {
    const reports = await runStudy(study, { workerPool, scale, resume: values.resume });
    outcomes.push({ study, reports, findings: await testClaims(study, reports) });
  }
} finally {
  await workerPool.close();
}

const page = await format(writePage(outcomes), {
  ...(await resolveConfig(PAGE)),
  filepath: PAGE,
  proseWrap: 'always',
});
// A trial on fewer queries must not replace the page.
if (scale < 1) console.log(page);
else await writeFile(PAGE, page);
