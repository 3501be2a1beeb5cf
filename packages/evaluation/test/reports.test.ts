import { WorkerPool } from '@kolmo/core/workers';
import Papa from 'papaparse';
import { readLabelFile } from '@kolmo/tables';
import { renderQrels, renderReport, REPORT_FORMATS } from '../src/index.js';
import { bytes, clusters, run } from './helpers.js';

const workerPool = new WorkerPool({ threads: 1 });
afterAll(() => workerPool.close());

const labels = ['=1+1', 'a_b & c', '<b>|*x*\n\u001b[31m', '[1] 50% #\\{'];
const images = clusters({ spread: 0.5 }).map((image, i) => ({
  ...image,
  name: `@my photo ${i}.png`,
  labels: [labels[Math.floor(i / 10)]],
}));
const truth = { relevance: 'label', origins: { '<script>\u001b': 40 } } as const;
const options = { measures: ['vector', 'random'], cutoffs: [5], truth, depth: 39 };
let report;
beforeAll(async () => (report = await run(workerPool, images, options)));

const rows = async (format) =>
  Papa.parse<any>(await renderReport(report, format), { header: true, skipEmptyLines: true }).data;

test.each(['table', 'csv', 'markdown', 'latex', 'svg'])(
  '%s states the protocol and the figure',
  async (format: any) => {
    const text = await renderReport(report, format);
    expect(text).toMatch(/40 images in 4 classes; 40 queries; query excluded/);
    const { map } = report.summary.measures[0];
    expect(text).toContain(format === 'csv' ? `${map}` : map.toFixed(3));
    if (format !== 'csv') expect(text).not.toContain('\u001b');
  },
);

test('the terminal compares only with the leader, and Markdown every pair', async () => {
  const swept = await run(workerPool, images, {
    ...options,
    measures: ['random', 'vector:metric=euclidean', 'vector:metric=cosine'],
  });
  const pairs = async (format) => (await renderReport(swept, format)).match(/\d+\/\d+\/\d+/g)!.length;
  expect([await pairs('table'), await pairs('markdown')]).toEqual([4, 6]);
});

test('a second run gives the same LaTeX and SVG', async () => {
  const again = await run(workerPool, images.toReversed(), options);
  again.summary.measures[0].seconds += 9;
  for (const format of ['latex', 'svg'] as const)
    expect(await renderReport(again, format)).toBe(await renderReport(report, format));
});

test('the winner is marked with the letter of the measure that it beats', async () => {
  const lines = (await renderReport(report, 'latex')).split('\n');
  expect(lines.find((line) => line.includes('a & vector'))).toMatch(
    /\\textbf\{0\.\d+\}\\textsuperscript\{b\}/,
  );
  expect(lines.find((line) => line.includes('b & random'))).not.toMatch(/textbf|superscript/);
});

test("users' text stays text", async () => {
  const latex = await renderReport(report, 'latex');
  expect(latex).toContain('a\\_b \\& c &');
  expect(latex).toContain('{[}1] 50\\% \\#\\textbackslash{}\\{ &');
  expect(await renderReport(report, 'markdown')).toContain('| \\<b\\>\\|\\*x\\*  \\[31m');
  expect(await renderReport(report, 'svg')).toContain('&#60;script&#62;');
  expect((await rows('classes')).map((row) => row.class)).toContain("'=1+1");
  expect((await rows('queries'))[0].query).toMatch(/^'@my photo/);
  expect((await rows('confusion')).map((row) => row['result class'])).not.toContain('=1+1');
});

test('the JSON is the report, and every format has a file of its own', async () => {
  expect(await renderReport(report, 'json')).toBe(`${JSON.stringify(report)}\n`);
  expect(new Set(Object.values(REPORT_FORMATS).map(({ file }) => file)).size).toBe(
    Object.keys(REPORT_FORMATS).length,
  );
  expect((await rows('comparisons')).map(({ metric }) => metric)).toEqual(['P@5', 'mAP']);
});

test('a TREC run and its qrels give the reported precision again', async () => {
  let qrels = '';
  for await (const part of renderQrels({ images, truth })) qrels += part;
  const { judgements } = await readLabelFile(bytes(qrels));
  const relevant = new Set(judgements.map(({ query, file }) => `${query}/${file}`));
  const lines = (await renderReport(report, 'trec', { measure: 'random' }))
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  expect(lines).toHaveLength(40 * 39);
  expect(
    lines.every((fields) => fields.length === 6 && fields[5] === 'random' && +fields[3] + +fields[4] === 40),
  ).toBe(true);
  const hits = lines.filter(
    ([query, , file, rank]) => +rank <= 5 && relevant.has(decodeURIComponent(`${query}/${file}`)),
  );
  expect(hits.length / 200).toBeCloseTo(report.summary.measures[1].precision[5], 12);
  await expect(renderReport(report, 'trec', { measure: 'gzip' })).rejects.toThrow(/no measure "gzip"/);
});
