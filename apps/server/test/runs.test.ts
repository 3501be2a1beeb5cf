import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from '@jest/globals';
import { seededRandom } from '@kolmo/distance';
import { createClient } from 'graphql-ws';
import WebSocket from 'ws';
import { base64, colours, picture, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { until } from './support/until.js';

const KOLMO = fileURLToPath(new URL('../../cli/bin/kolmo.js', import.meta.url));
const server = sharedServer();

const IMAGE = 'key classes current { key thumbnailUrl }';
const ANSWER = `index measure relevantCount score query { ${IMAGE} } results { rank relevant image { ${IMAGE} } }`;
const FIGURES = 'results { measure map precision(k: 8) precisionCurve metrics { name mean low high beats } }';

async function start(collection: string, measures: string[], more = {}) {
  return server.ask(
    `mutation ($collection: String!, $measures: [String!]!, $cutoffs: [Int!], $options: RunOptions, $name: String) {
      startEvaluation(collection: $collection, measures: $measures, cutoffs: $cutoffs, options: $options, name: $name) {
        id job { id } } }`,
    { collection, measures, ...more },
  );
}

async function finish(collection: string, measures: string[], more = {}): Promise<string> {
  const { id, job } = await start(collection, measures, more);
  expect(await server.job(job.id)).toMatchObject({ state: 'SUCCEEDED', error: null });
  return id;
}

async function read(collection: string, id: string, fields: string) {
  const query = `query ($collection: String!, $id: ID!) { collection(name: $collection) { run(id: $id) { ${fields} } } }`;
  return (await server.ask(query, { collection, id })).run;
}

async function reports(collection: string, id: string): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const { name, url } of (await read(collection, id, 'reports { name url }')).reports) {
    const response = await fetch(server.url + url, {
      headers: { authorization: `Bearer ${server.adminKey}` },
    });
    expect(response.status).toBe(200);
    files[name] = Buffer.from(await response.arrayBuffer()).toString();
  }
  return files;
}

/** Classes that follow the colours only in part, so that no measure is perfect. */
function muddled(count: number, firstSeed: number): Record<string, number> {
  const random = seededRandom(firstSeed);
  return Object.fromEntries(
    Object.entries(colours(count, firstSeed)).map(([key, seed]) => [
      random() < 0.25 ? `mixed/${seed}.ppm` : key,
      seed,
    ]),
  );
}

async function collectionOf(name: string, files: Record<string, number>): Promise<string> {
  const folder = await writeFiles(join(server.store.folder, name), files);
  await server.importFolder(await server.createCollection(name), folder);
  return folder;
}

function kolmoEval(...args: string[]): Promise<{ stdout: string }> {
  const env = { ...process.env, KOLMO_CACHE_DIR: join(server.store.folder, 'cache') };
  return promisify(execFile)(process.execPath, [KOLMO, 'eval', ...args], { env });
}

const MEASURES = ['auto', 'rgb:metric=euclidean|mp', 'gzip:size=16', 'random'];
let folder: string;
let whole: string;

beforeAll(async () => {
  folder = await collectionOf('photos', { ...muddled(45, 0), 'loose.ppm': 99, 'red/copy.ppm': 0 });
  whole = await finish('photos', MEASURES, { cutoffs: [4, 8], options: { seed: 7, distractors: true } });
});

test.each([
  ['--distractors', { distractors: true }],
  ['--split 0.4 --queries 9', { split: 0.4, sample: 9 }],
])('the figures and reports are those of kolmo eval %s', async (flags, options) => {
  const id =
    'split' in options
      ? await finish('photos', MEASURES, { cutoffs: [4, 8], options: { seed: 7, ...options } })
      : whole;
  const out = join(server.store.folder, `out ${id}`);
  const measures = MEASURES.flatMap((measure) => ['--measure', measure]);
  await kolmoEval(folder, ...measures, '-k', '4,8', '--seed', '7', '--out', out, ...flags.split(' '));
  const files = await reports('photos', id);
  const comparable = (json: string) =>
    JSON.parse(json, (key, value) => (['seconds', 'origins', 'id'].includes(key) ? undefined : value));
  const expected = await readFile(join(out, 'report.json'), 'utf8');
  expect(comparable(files['report.json'])).toEqual(comparable(expected));
  for (const name of ['results.txt', 'results.csv', 'results.md', 'results.tex', 'precision-recall.svg'])
    expect([name, files[name]]).toEqual([name, expect.stringContaining('view:')]);
  for (const name of [
    'qrels.txt',
    'auto.run',
    'queries.csv',
    'classes.csv',
    'confusion.csv',
    'comparisons.csv',
  ])
    expect(files[name]).toBe(await readFile(join(out, name), 'utf8'));
  expect(
    (await read('photos', id, 'results { measure map precision(k: 8) none: precision(k: 5) }')).results,
  ).toEqual(
    JSON.parse(expected).summary.measures.map(({ measure, map, precision }: any) => ({
      measure,
      map,
      precision: precision[8],
      none: null,
    })),
  );
});

test('query groups and judgements give the figures of kolmo eval too', async () => {
  const keys = Object.keys(colours(12));
  const path = await collectionOf('judged', colours(12));
  const truths = {
    groups: ['file,group,query', ...keys.map((key, at) => `${key},g${at % 4},${at < 6 ? 'yes' : 'no'}`)],
    qrels: ['query,file,grade', ...keys.slice(2).map((key, at) => `${keys[at % 2]},${key},${at % 3}`)],
  };
  for (const [flag, options, more] of [
    ['groups', { relevance: 'GROUPS' }, []],
    ['qrels', { relevance: 'JUDGEMENTS', minGrade: 2 }, ['--min-grade', '2']],
  ] as const) {
    const [file, text] = [join(server.store.folder, `${flag}.csv`), truths[flag].join('\n')];
    await writeFile(file, text);
    await server.ask(
      'mutation ($file: LabelFile!) { importLabels(collection: "judged", file: $file) { __typename } }',
      {
        file: { name: `${flag}.csv`, base64: btoa(text) },
      },
    );
    const { results } = await read(
      'judged',
      await finish('judged', ['auto'], { options }),
      'results { metrics { name mean low high } }',
    );
    const { measures } = JSON.parse((await kolmoEval(path, `--${flag}`, file, ...more, '--json')).stdout);
    expect(
      Object.fromEntries(results[0].metrics.map(({ name, ...interval }: any) => [name, interval])),
    ).toEqual(measures[0].metrics);
  }
});

test('every figure opens the queries that it was made of', async () => {
  const page = (args: string) => `answers(first: 100 ${args}) { totalCount nodes { ${ANSWER} } }`;
  const of = async (fields: string) =>
    (await read('photos', whole, `result(measure: "auto") { ${fields} }`)).result;
  const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
  const { map, byClass, confusion, answers } = await of(
    `map byClass { name queries } confusion { k classes cells { query result share } } ${page('')}`,
  );
  const scores = answers.nodes.map(({ score }: any) => score);
  expect(scores).toEqual(scores.toSorted((a: number, b: number) => a - b));
  expect(mean(scores)).toBeCloseTo(map, 12);
  for (const { query, results } of answers.nodes)
    for (const { relevant, image } of results) expect(relevant).toBe(image.classes[0] === query.classes[0]);

  expect(confusion.cells.some(({ result }: any) => result === null)).toBe(true);
  for (const { query, result, share } of confusion.cells) {
    const [row, column] = [confusion.classes[query], confusion.classes[result] ?? ''];
    const { nodes } = (await of(page(`class: "${row}", found: "${column}"`))).answers;
    const counts = nodes.map(
      ({ results }: any) =>
        results.slice(0, confusion.k).filter(({ image }: any) => (image.classes[0] ?? '') === column).length,
    );
    expect(counts).not.toContain(0);
    expect((mean(counts) * counts.length) / confusion.k / byClass[query].queries).toBeCloseTo(share, 12);
  }

  const { index, query } = answers.nodes[0];
  const sideBySide = (await read('photos', whole, `answers(index: ${index}) { ${ANSWER} }`)).answers;
  expect(sideBySide.map((answer: any) => answer.query.key)).toEqual(Array(5).fill(query.key));
  const countStatements = (first: number) =>
    server.countStatements(() => of(`answers(first: ${first}) { nodes { ${ANSWER} } }`));
  expect(await countStatements(40)).toBe(await countStatements(2));
});

test('compares two measures of one run or two, and flags other ground truth', async () => {
  const compare = (a: object, b: object, outcome?: string) =>
    server.ask(
      `query ($a: RunMeasure!, $b: RunMeasure!, $outcome: Outcome) { compareMeasures(a: $a, b: $b, outcome: $outcome, first: 100) {
        sameGroundTruth sameProtocol test { a b metric wins ties losses adjustedP significant }
        pairs { difference a { score query { hash } } b { score query { hash } } } } }`,
      { a, b, outcome },
    );
  const [auto, random] = ['auto', 'random'].map((measure) => ({ run: whole, measure }));
  const within = await compare(auto, random);
  expect(within).toMatchObject({ sameGroundTruth: true, sameProtocol: true, test: { significant: true } });
  const table = await read(
    'photos',
    whole,
    'comparisons { a b metric wins ties losses adjustedP significant }',
  );
  expect(table.comparisons).toContainEqual(within.test);
  for (const { difference, a, b } of within.pairs) {
    expect(a.query).toEqual(b.query);
    expect(difference).toBe(a.score - b.score);
  }
  expect((await compare(auto, random, 'LOSS')).pairs).toHaveLength(within.test.losses);
  expect((await compare(auto, auto, 'TIE')).pairs).toHaveLength(46);

  await collectionOf('relabelled', colours(45));
  const other = { run: await finish('relabelled', ['auto']), measure: 'auto' };
  expect(await compare(auto, other)).toMatchObject({ sameGroundTruth: false });
});

test('relabelling, replacing and deleting images changes no finished run, but a repeat sees it', async () => {
  const figures = await read('photos', whole, FIGURES);
  const files = await reports('photos', whole);
  const [worst, next] = (
    await read('photos', whole, 'result(measure: "auto") { answers { nodes { index query { key } } } }')
  ).result.answers.nodes;
  await server.ask('mutation ($key: String!) { deleteImage(collection: "photos", key: $key) }', {
    key: worst.query.key,
  });
  await server.putImages('photos', [
    { key: next.query.key, base64: base64(700), labels: ['red'] },
    { key: 'loose.ppm', base64: base64(99), labels: ['blue'] },
  ]);
  expect(await read('photos', whole, FIGURES)).toEqual(figures);
  expect(await reports('photos', whole)).toEqual(files);
  for (const { index, query } of [worst, next]) {
    const [answer] = (await read('photos', whole, `answers(index: ${index}) { ${ANSWER} }`)).answers;
    expect(answer.query).toMatchObject({ key: query.key, current: null });
    expect(answer.results).toHaveLength(20);
  }

  const fields = 'measures outline { images seed groundTruth } job { id }';
  const repeat = await server.ask(`mutation { repeatRun(id: ${whole}) { ${fields} } }`);
  const before = await read('photos', whole, fields);
  expect(repeat).toMatchObject({ measures: before.measures, outline: { images: 46, seed: 7 } });
  expect(repeat.outline.groundTruth).not.toBe(before.outline.groundTruth);
  expect((await server.job(repeat.job.id)).state).toBe('SUCCEEDED');
});

test('scores `tuned` by cross-validation, so labels that mean nothing gain nothing', async () => {
  const random = seededRandom(5);
  const images = Array.from({ length: 60 }, (_, seed) => ({
    key: `${seed}`,
    // An upload stands in for a file with the same content, so these seeds differ from those of the imported files.
    base64: base64(9000 + seed),
    labels: [random() < 0.5 ? 'a' : 'b'],
  }));
  await server.putImages(await server.createCollection('folds'), images);
  const { results } = await read('folds', await finish('folds', ['tuned']), 'results { measure map }');
  expect(results).toEqual([{ measure: 'tuned', map: expect.any(Number) }]);
  expect(results[0].map).toBeLessThan(0.7);
});

test('refuses bad options at the start, and fits the default cut-off to a small collection', async () => {
  await collectionOf('small', colours(9));
  const refusals: [string[], object, RegExp][] = [
    [[], {}, /at least one measure/],
    [['nonesuch'], {}, /nonesuch/],
    [['gzip:join=diagonal'], {}, /diagonal/],
    [['vector'], {}, /Import them first/],
    [['auto'], { cutoffs: [0] }, /cut-off/],
    [['auto'], { cutoffs: [4, 30] }, /larger than the collection/],
    [['auto'], { options: { split: 2 } }, /between 0 and 1/],
    [['auto'], { options: { minGrade: 2 } }, /minGrade/],
    [['auto'], { options: { queries: ['absent.jpg'] } }, /absent.jpg/],
    [['auto'], { options: { relevance: 'GROUPS' } }, /query group/],
    [['auto'], { name: 'n'.repeat(201) }, /characters/],
  ];
  for (const [measures, more, message] of refusals)
    await expect(start('small', measures, more)).rejects.toThrow(message);
  expect((await server.ask('{ collection(name: "small") { runs { nodes { id } } } }')).runs.nodes).toEqual(
    [],
  );

  const { runEstimate } = await server.ask(
    '{ collection(name: "small") { runEstimate(measures: ["gzip:join=h|v", "gzip:join=v"]) { measures seconds outline { queries } } } }',
  );
  expect(runEstimate).toMatchObject({ measures: { length: 2 }, outline: { queries: 9 } });
  expect(runEstimate.seconds).toBeGreaterThan(0);
  const id = await finish('small', ['context']);
  expect(await read('small', id, 'outline { cutoffs } results { map }')).toEqual({
    outline: { cutoffs: [4, 8] },
    results: [{ map: 1 }],
  });
  expect(await read('photos', id, 'id')).toBeNull();
});

test('a run is renamed, deleted and restored', async () => {
  const id = await finish('small', ['random'], { name: ' first ' });
  const { job } = await server.ask(`mutation { renameRun(id: ${id}, name: "second") { job { id } } }`);
  const ofJob = () => server.ask(`{ job(id: ${job.id}) { title run { name } } }`);
  expect(await ofJob()).toEqual({ title: 'Evaluation: second', run: { name: 'second' } });
  await server.ask(`mutation { deleteRun(id: ${id}) }`);
  expect([await read('small', id, 'id'), (await ofJob()).run]).toEqual([null, null]);
  await server.ask(`mutation { restoreRun(id: ${id}) { id } }`);
  expect((await read('small', id, FIGURES)).results).toHaveLength(1);
});

test('a subscription brings the metrics so far, and a cancelled run goes on when it is retried', async () => {
  await server.holdJobs();
  const { id, job } = await start('small', ['context', 'lbp']);
  const client = createClient({
    url: `${server.url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { key: server.adminKey },
  });
  const query = `subscription { run(id: ${id}) { job { state done total } progress { secondsLeft measures { measure queries scores { metric value } } } } }`;
  let last: any;
  for await (const { data } of client.iterate<any>({ query })) {
    last = data.run;
    if (last.progress?.measures.length === 2)
      await server.ask(`mutation { cancelJob(id: ${job.id}) { id } }`);
  }
  await client.dispose();
  expect(last.job).toEqual({ state: 'CANCELLED', done: 9, total: 18 });
  expect(last.progress.measures).toEqual([
    { measure: 'context', queries: 9, scores: expect.arrayContaining([{ metric: 'mAP', value: 1 }]) },
    { measure: 'lbp', queries: 0, scores: [] },
  ]);
  expect(await read('small', id, 'results { measure } reports { url }')).toEqual({
    results: [{ measure: 'context' }],
    reports: [],
  });
  await server.releaseJobs();
  await server.ask(`mutation { retryJob(id: ${job.id}) { id } }`);
  expect(await server.job(job.id)).toMatchObject({ state: 'SUCCEEDED', done: 18 });
});

test('a picture that has changed fails the run by name, until it is put back', async () => {
  const file = join(server.store.folder, 'small/red/3.ppm');
  await writeFile(file, picture(800));
  const { job } = await start('small', ['gabor']);
  expect((await server.job(job.id)).error).toEqual({
    code: 'UNREADABLE_FILE',
    message: expect.stringContaining('"red/3.ppm"'),
  });
  await writeFile(file, picture(3));
  await server.ask(`mutation { retryJob(id: ${job.id}) { id } }`);
  expect((await server.job(job.id)).state).toBe('SUCCEEDED');
});

test('a run scores the vectors that it was started with, or fails by name', async () => {
  const put = (seed: number, vector?: number[]) =>
    server.putImages('vectors', [{ key: `${seed}`, base64: base64(seed), labels: [`${seed % 2}`], vector }]);
  await server.createCollection('vectors');
  for (const seed of [950, 951, 952, 953]) await put(seed, [seed % 2, 1]);
  await put(954);
  const options = { cutoffs: [1] };
  const results = 'results { measure map }';
  const [before] = (await read('vectors', await finish('vectors', ['vector'], options), results)).results;

  await server.holdJobs();
  const { id, job } = await start('vectors', ['rgb', 'vector'], options);
  await put(950, [1, 1]);
  await put(954, [0, 1]);
  await server.releaseJobs();
  expect((await server.job(job.id)).error).toEqual({
    code: 'VECTOR_CHANGED',
    message: expect.stringContaining('"950"'),
  });
  await put(950, [0, 1]);
  await server.ask(`mutation { retryJob(id: ${job.id}) { id } }`);
  expect((await server.job(job.id)).state).toBe('SUCCEEDED');
  expect((await read('vectors', id, results)).results[1]).toEqual(before);
  expect(before.map).toBeLessThan(1);
});

test('a run that is killed resumes on what it recorded, and scores no measure twice', async () => {
  const files = muddled(24, 900);
  const path = await collectionOf('killed', files);
  await server.holdJobs();
  const { id, job } = await start('killed', ['auto', 'jpeg'], { cutoffs: [8] });
  await server.job(job.id, ({ done }) => done === 24);
  const stored = () => server.sql(`SELECT xmin::text FROM "RunResult" WHERE "runId" = ${id} AND measure = 0`);
  await until(async () => (await stored()).length > 0);
  const first = await stored();
  const [key, seed] = Object.entries(files)[0];
  await server.putImages('killed', [{ key, base64: base64(seed), labels: ['later'] }]);
  await server.crash();

  await server.start();
  expect(await server.job(job.id)).toMatchObject({ state: 'SUCCEEDED', done: 48, total: 48 });
  expect(await stored()).toEqual(first);
  await server.importFolder(await server.createCollection('undisturbed'), path);
  const undisturbed = await finish('undisturbed', ['auto', 'jpeg'], { cutoffs: [8] });
  expect(await read('killed', id, FIGURES)).toEqual(await read('undisturbed', undisturbed, FIGURES));
});
