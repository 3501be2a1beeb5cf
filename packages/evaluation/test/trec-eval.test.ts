import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import { readLabelFile, writeJudgements } from '@kolmo/tables';
import { renderQrels, renderReport } from '../src/index.js';
import { bytes, clusters, run } from './helpers.js';

const workerPool = new WorkerPool({ threads: 1 });
afterAll(() => workerPool.close());

test('qrels have integer grades and no "#", and are imported with the exact ones', async () => {
  const judgements = [
    { query: '#1.png', file: 'a.png#1,2', grade: 0.5 },
    { query: '#1.png', file: '%23.png', grade: 2 },
  ];
  const qrels = Buffer.from(await writeJudgements(judgements, 'qrels')).toString();
  expect(qrels).toBe('%231.png grade=0.5 a.png%231,2 1\n%231.png grade=2 %2523.png 4\n');
  expect((await readLabelFile(bytes(qrels))).judgements).toMatchObject(judgements);
});

const trecEval = process.env.KOLMO_TEST_TREC_EVAL;

(trecEval ? test : test.skip).each([
  [[0, 1, 2]],
  [[0, 0.25, 0.5, 1.5]],
  [[1 / 3, 2 / 3]],
  [[1e-7, Math.E, Math.PI]],
])('trec_eval scores a run with the grades %j as Kolmo does', async (grades) => {
  const random = seededRandom(1);
  const images = clusters().map((image) => ({ ...image, name: `#${image.name}` }));
  const judgements = images.flatMap(({ id: query }) =>
    images
      .filter(({ id }) => id !== query && random() < 0.3)
      .map(({ id }) => ({ query, image: id, grade: grades[Math.floor(random() * grades.length)] })),
  );
  const truth = { relevance: 'judgements', judgements } as const;
  const report = await run(workerPool, images, { truth, cutoffs: [5], depth: 39 });
  const directory = mkdtempSync(join(tmpdir(), 'kolmo-trec-'));
  try {
    writeFileSync(join(directory, 'qrels'), (await Array.fromAsync(renderQrels({ images, truth }))).join(''));
    writeFileSync(join(directory, 'run'), await renderReport(report, 'trec'));
    for (const [name, theirName] of Object.entries({ mAP: 'map', nDCG: 'ndcg', 'P@5': 'P.5' })) {
      const output = execFileSync(trecEval!, ['-m', theirName, 'qrels', 'run'], {
        cwd: directory,
        encoding: 'utf8',
      });
      expect(Number(output.split('\t')[2])).toBeCloseTo(report.summary.measures[0].metrics[name].mean, 3);
    }
  } finally {
    rmSync(directory, { recursive: true });
  }
});
