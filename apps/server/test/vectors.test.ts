import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { seededRandom } from '@kolmo/distance';
import { base64, colours, createEditedImage, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { until } from './support/until.js';

/** A vector is an image's mean colour. While the file `fault` names a fault, the encoder has it. */
const ENCODER_FILE = `
  import { readFileSync } from 'node:fs';
  const hanging = { name: 'hanging', encoder: { dimensions: 1, imageSize: 8, timeoutSeconds: 0.5,
    loadModel() { while (true); } } };
  export default () => [hanging, { name: 'colour', encoder: { dimensions: 3, imageSize: 8, batchSize: 4,
    loadModel: () => ({
      encodeImages: (images) => images.map(({ data }) => {
        const fault = readFileSync(new URL('fault', import.meta.url), 'utf8');
        const sums = [0, 0, 0];
        data.forEach((value, index) => (sums[index % 3] += value / 64));
        if (fault === 'throw on red' && sums[0] > 150) throw new Error('Too red');
        if (fault === 'exit') process.exit(3);
        return { nan: [1, NaN, 1], short: [1] }[fault] ?? sums;
      }),
      encodeTexts: (texts) => texts.map((text) => ['red', 'green', 'blue'].map((name) => Number(name === text))),
    }) } }];`;

const server = new TestServer();
const setFault = (fault: string) => writeFile(join(server.store.folder, 'fault'), fault);
const getEnvironment = () => ({ KOLMO_TEST_MEASURE_FILE: join(server.store.folder, 'encoder.mjs') });
beforeAll(async () => {
  server.store = await TestServer.newStore();
  await writeFiles(server.store.folder, { 'encoder.mjs': ENCODER_FILE, fault: '' });
  await server.start({}, getEnvironment());
});
afterAll(() => server.dispose());

const matchError = (code: string, message: RegExp) => ({ code, message: expect.stringMatching(message) });

async function createCollection(name: string, count: number) {
  await server.createCollection(name);
  await server.putImages(
    name,
    Array.from({ length: count }, (_, seed) => ({
      key: `${seed}`,
      base64: base64(seed),
      labels: [`${seed % 3}`],
    })),
  );
  const mutate = (field: string, args: string, selection = '') =>
    server.ask(`mutation { ${field}(collection: "${name}", ${args}) ${selection} }`);
  return {
    mutate,
    importTable: (text: string | Buffer, args = '') =>
      mutate(
        'importVectors',
        `fileName: "v.csv", base64: "${Buffer.from(text).toString('base64')}" ${args}`,
        '{ imported replaced }',
      ),
    putVector: (set: string, key: number, vector: number[]) =>
      mutate('putVector', `set: "${set}", key: "${key}", vector: [${vector}]`, '{ key }'),
    listSets: () => server.ask(`{ vectorSets(collection: "${name}") { name dimensions metric imageCount } }`),
    readVector: async (key: string, set: string) =>
      (await server.ask(`{ collection(name: "${name}") { image(key: "${key}") { vector(set: "${set}") } } }`))
        .image.vector,
    findKeys: async (to: object, measure: string, options = {}) =>
      (await server.similar(name, to, { measure, ...options })).keys,
    async waitForEncoding() {
      const { nodes } = await server.ask(`{ jobs(collection: "${name}") { nodes { id kind } } }`);
      return server.job(nodes.find(({ kind }: any) => kind === 'encode').id);
    },
  };
}

describe('imported vectors', () => {
  test('each set has its own length and metric, in searches, distances and runs', async () => {
    const { mutate, importTable, listSets, findKeys } = await createCollection('sets', 4);
    await importTable('file,x,y\n0,1,0\n1,1,1\n2,0,3\n3,9,0\n', 'set: "Angle", metric: COSINE');
    await importTable('file,x\n0,0\n1,5\n2,1\n');
    expect(await listSets()).toEqual([
      { name: 'angle', dimensions: 2, metric: 'COSINE', imageCount: 4 },
      { name: 'default', dimensions: 1, metric: 'EUCLIDEAN', imageCount: 3 },
    ]);
    expect(await findKeys({ key: '0' }, 'vector')).toEqual(['2', '1']);
    expect(await findKeys({ key: '0' }, 'vector:set=angle')).toEqual(['3', '1', '2']);
    expect(await findKeys({ key: '0' }, 'vector:set=angle,metric=euclidean')).toEqual(['1', '2', '3']);
    expect(
      await server.ask(
        '{ distances(collection: "sets", from: "0", to: "3", measures: ["vector:set=angle"]) { distance } }',
      ),
    ).toEqual([{ distance: 0 }]);
    const run = await mutate(
      'startEvaluation',
      'measures: ["vector:set=angle", "vector"], cutoffs: [1]',
      '{ id job { id } }',
    );
    await server.job(run.job.id);
    expect(
      (await server.ask(`{ collection(name: "sets") { run(id: ${run.id}) { results { measure map } } } }`))
        .run.results,
    ).toEqual([
      { measure: 'vector:set=angle,metric=cosine', map: 1 },
      { measure: 'vector', map: 0 },
    ]);
    await mutate('setVectorMetric', 'set: "angle", metric: EUCLIDEAN', '{ name }');
    expect(await findKeys({ key: '0' }, 'vector:set=angle')).toEqual(['1', '2', '3']);
    expect(await mutate('deleteVectors', 'set: "angle"')).toBe(true);
    await expect(findKeys({ key: '0' }, 'vector:set=angle')).rejects.toMatchObject(
      matchError('UNKNOWN_VECTOR_SET', /"angle".*"default"/),
    );
    await importTable('file,x,y,z\n0,0,0,0\n2,1,1,1\n', 'set: "angle"');
    expect(await findKeys({ key: '0' }, 'vector:set=angle')).toEqual(['2']);
  });

  test('a write that would overwrite, or has a wrong length or value, changes nothing', async () => {
    const { mutate, importTable, readVector, listSets } = await createCollection('refusals', 3);
    await importTable('file,x\n0,1\n1,2\n');
    await expect(importTable('file,x\n1,7\n2,8\n')).rejects.toMatchObject(
      matchError('CONFLICT', /overwrite 1 vector of set "default", and mix with 1 other/),
    );
    const putVectors = (second: string, set = 'default') =>
      mutate('putVectors', `set: "${set}", vectors: [{ key: "1", vector: [9] }, ${second}]`);
    await expect(putVectors('{ key: "2", vector: [1, 2] }')).rejects.toMatchObject(
      matchError('INVALID_VECTOR', /^"2".*2 values/),
    );
    await expect(putVectors('{ key: "2", vector: [1e39] }', 'new')).rejects.toMatchObject(
      matchError('INVALID_VECTOR', /Infinity/),
    );
    await expect(putVectors('{ key: "9", vector: [1] }')).rejects.toMatchObject({ code: 'UNKNOWN_IMAGE' });
    await expect(putVectors('{ key: "2", vector: [1] }', 'a b')).rejects.toMatchObject(
      matchError('BAD_USER_INPUT', /"a b"/),
    );
    await expect(importTable('file,x\n0,1\n2,NaN\n')).rejects.toThrow(/NaN/);
    expect([
      await readVector('1', 'default'),
      await readVector('2', 'default'),
      (await listSets()).length,
    ]).toEqual([[2], null, 1]);
    expect(await importTable('file,x\n1,2\n2,8\n')).toEqual({ imported: 2, replaced: 0 });
    expect(await importTable('file,x\n1,7\n', 'overwrite: true')).toEqual({ imported: 1, replaced: 1 });
  });

  test('the index follows writes, deletion, restoration and replaced content, and pages like a full scan', async () => {
    const { mutate, putVector, findKeys, readVector } = await createCollection('writes', 30);
    const random = seededRandom(1);
    const vectors = new Map<string, number>();
    const expectOrder = async () => {
      const expected = [...vectors].sort((a, b) => a[1] - b[1]).map(([key]) => key);
      // The index does not serve cityblock, which reads the feature tables.
      for (const measure of ['vector:set=x', 'vector:set=x,metric=cityblock']) {
        const first = await server.similar('writes', { vector: [0] }, { measure, first: 7 });
        const rest = await findKeys({ vector: [0] }, measure, { first: 50, after: first.pageInfo.endCursor });
        expect([first.exact, ...first.keys, ...rest]).toEqual([true, ...expected]);
      }
      const filter = { labels: ['1'] };
      expect(await findKeys({ vector: [0] }, 'vector:set=x', { filter })).toEqual(
        expected.filter((key) => +key % 3 === 1),
      );
    };
    for (let write = 0; write < 50; write++) {
      const [key, value] = [(7 * write) % 30, random()];
      vectors.set(`${key}`, value);
      await putVector('x', key, [value]);
      if (write % 10 === 0) await expectOrder();
    }
    const deletedValue = vectors.get('4')!;
    await mutate('deleteImages', 'images: { keys: ["4"] }');
    vectors.delete('4');
    await expectOrder();
    await server.putImages('writes', [
      { key: '4', base64: base64(4) },
      { key: '5', base64: base64(5) },
      { key: '6', base64: base64(600) },
      {
        key: '7',
        base64: base64(700),
        vectors: [
          { set: 'x', vector: [2] },
          { set: 'y', vector: [1, 2] },
        ],
      },
    ]);
    vectors.set('4', deletedValue).set('7', 2).delete('6');
    await expectOrder();
    expect(await readVector('7', 'y')).toEqual([1, 2]);
  });

  test('a search of the absent set "default" lists the sets that exist', async () => {
    const { putVector, findKeys } = await createCollection('named', 1);
    await putVector('clip', 0, [1, 2]);
    await expect(findKeys({ key: '0' }, 'vector')).rejects.toMatchObject(
      matchError('UNKNOWN_VECTOR_SET', /no vector set "default".*"clip"/),
    );
  });

  test('an exported set imports to the same keys and values', async () => {
    const { importTable, readVector } = await createCollection('export', 0);
    const keys = ['007', '=café, 1', 'total'];
    const vector = [0.1, -1e-30, 16777215, 1 / 3];
    await server.putImages(
      'export',
      keys.map((key, seed) => ({ key, base64: base64(seed), vector })),
    );
    const headers = { authorization: `Bearer ${server.adminKey}` };
    const text = await (await fetch(`${server.url}/files/vectors?collection=export`, { headers })).text();
    await importTable(text, 'set: "copy"');
    for (const key of keys) expect(await readVector(key, 'copy')).toEqual(vector.map(Math.fround));
    const post = async (query: string, body: string): Promise<any> =>
      (
        await fetch(`${server.url}/files/vectors?collection=export&set=posted&${query}`, {
          method: 'POST',
          headers,
          body,
        })
      ).json();
    expect(await post('metric=cosine', text)).toEqual({ imported: 3, replaced: 0, unknownKeys: [] });
    expect(await readVector(keys[1], 'posted')).toEqual(vector.map(Math.fround));
    const changed = text.replaceAll('16777215', '5');
    expect((await post('', changed)).errors[0].extensions.code).toBe('CONFLICT');
    expect((await post('metric=dot', changed)).errors[0].message).toMatch(/euclidean or cosine/);
    expect((await post('overwrite=true', changed)).replaced).toBe(3);
    const parquet = await fetch(`${server.url}/files/vectors?collection=export&set=copy&format=parquet`, {
      headers,
    });
    await importTable(Buffer.from(await parquet.arrayBuffer()), 'set: "parquet"');
    for (const key of keys) expect(await readVector(key, 'parquet')).toEqual(vector.map(Math.fround));
  });
});

describe('auto with a set', () => {
  // Images of one colour look alike. Only the vectors tell even from odd keys.
  const getVector = (key: number) => [key % 2, 1 - (key % 2)];
  const listKeys = (count: number, remainder: number) =>
    Array.from({ length: count }, (_, key) => key)
      .filter((key) => key % 6 === remainder)
      .map(String);

  test('ranks by both, follows writes, and scores in a run', async () => {
    const { mutate, putVector, findKeys } = await createCollection('fused', 72);
    const measure = 'auto:with=parity';
    await expect(findKeys({ key: '0' }, measure)).rejects.toMatchObject({ code: 'UNKNOWN_VECTOR_SET' });
    const vectors = Array.from({ length: 71 }, (_, key) => `{ key: "${key}", vector: [${getVector(key)}] }`);
    await mutate('putVectors', `set: "parity", vectors: [${vectors}]`);
    const findTop = async (spec = measure) => new Set(await findKeys({ key: '0' }, spec, { first: 11 }));
    const expected = new Set(listKeys(72, 0).slice(1));
    expect(await findTop()).toEqual(expected);
    expect(await findTop('auto')).not.toEqual(expected);
    expect(await findKeys({ key: '71' }, measure)).toHaveLength(20);

    await putVector('parity', 6, getVector(7));
    await putVector('parity', 3, getVector(4));
    expected.add('3').delete('6');
    expect(await findTop()).toEqual(expected);
    await expect(findKeys({ base64: base64(0) }, measure)).rejects.toMatchObject(
      matchError('NEEDS_VECTORS', /no encoder/),
    );
    const run = await mutate('startEvaluation', `measures: ["${measure}"], cutoffs: [1]`, '{ job { id } }');
    expect((await server.job(run.job.id)).state).toBe('SUCCEEDED');
  });

  test('as the default measure, it gives suggestions, classify and clusters what only the vectors know', async () => {
    const { mutate } = await createCollection('learned', 0);
    const images = Array.from({ length: 60 }, (_, key) => ({
      key: `${key}`,
      base64: base64(3 * key),
      vector: getVector(key),
      labels: key < 40 ? [`${key % 2}`] : [],
    }));
    await server.putImages('learned', images);
    await mutate('setDefaultMeasure', 'measure: "auto:with=default"', '{ name }');
    const suggestions = await server.ask(
      '{ labelSuggestions(collection: "learned") { nodes { label image { key } } } }',
    );
    const clusters = await server.ask('{ clusters(collection: "learned", count: 2) { images { key } } }');
    expect(suggestions.nodes.filter(({ label, image }: any) => +label === image.key % 2)).toHaveLength(20);
    const parities = clusters.map(({ images }: any) => new Set(images.map(({ key }: any) => key % 2)).size);
    expect(parities).toEqual([1, 1]);
    for (const key of [50, 51])
      expect(
        await server.ask(`{ classify(collection: "learned", image: { key: "${key}" }) { label } }`),
      ).toEqual({ label: `${key % 2}` });
  });
});

describe('an encoder', () => {
  afterEach(() => setFault(''));

  test('computes its set for stored, uploaded, imported and edited images, and for examples', async () => {
    const { mutate, findKeys, readVector, putVector, listSets, waitForEncoding } = await createCollection(
      'encoded',
      3,
    );
    await mutate('createVectorSet', 'set: "c", encoder: "colour"', '{ name }');
    expect(await waitForEncoding()).toMatchObject({ state: 'SUCCEEDED', done: 3 });
    expect((await findKeys({ base64: base64(100) }, 'vector:set=c'))[0]).toBe('1');
    expect((await findKeys({ base64: base64(100) }, 'auto:with=c'))[0]).toBe('1');
    expect((await findKeys({ text: 'blue' }, 'vector:set=c'))[0]).toBe('2');
    await server.putImages('encoded', [{ key: '0', base64: base64(101) }]);
    expect((await findKeys({ key: '2' }, 'vector:set=c'))[0]).toBe('0');

    const directory = await writeFiles(join(server.store.folder, 'images'), colours(3, 30));
    await server.importFolder('encoded', directory);
    await waitForEncoding();
    expect(await listSets()).toEqual([{ name: 'c', dimensions: 3, metric: 'COSINE', imageCount: 6 }]);
    const [red] = await readVector('red/30.ppm', 'c');
    await writeFiles(directory, { 'red/30.ppm': createEditedImage(30, 4) });
    await server.importFolder('encoded', directory);
    await waitForEncoding();
    expect((await readVector('red/30.ppm', 'c'))[0]).toBeCloseTo(red + 4, 0);

    await expect(putVector('c', 1, [1, 2, 3])).rejects.toMatchObject(matchError('CONFLICT', /would mix/));
    await putVector('own', 1, [1]);
    await expect(findKeys({ text: 'red' }, 'vector:set=own')).rejects.toMatchObject(
      matchError('NEEDS_VECTORS', /no encoder/),
    );
    await server.sql(`UPDATE "VectorSet" SET "encoderVersion" = 'old' WHERE name = 'c'`);
    const job = await server.job((await mutate('startEncoding', 'set: "c"', '{ id }')).id);
    expect(job.error).toEqual(matchError('ENCODER_CHANGED', /version "old"/));
  });

  test('that fails gives a clear error, and loses no image', async () => {
    const { mutate, findKeys, listSets, waitForEncoding } = await createCollection('faults', 3);
    await setFault('throw on red');
    await mutate('createVectorSet', 'set: "c", encoder: "colour"', '{ name }');
    expect((await waitForEncoding()).error).toEqual(
      matchError('ENCODER_FAILED', /Too red.*1 image, first for "0"/),
    );
    const [upload] = await server.putImages('faults', [{ key: '3', base64: base64(3) }]);
    expect([upload.error, (await waitForEncoding()).state]).toEqual([null, 'FAILED']);
    expect((await listSets())[0].imageCount).toBe(2);
    for (const [fault, code, message] of [
      ['nan', 'ENCODER_FAILED', /Value 2 of a vector is NaN/],
      ['short', 'ENCODER_FAILED', /length 1, but "dimensions" is 3/],
      ['exit', 'ENCODER_FAILED', /exit code 3/],
    ] as const) {
      await setFault(fault);
      await expect(findKeys({ base64: base64(9) }, 'vector:set=c')).rejects.toMatchObject(
        matchError(code, message),
      );
    }
    await setFault('');
    await mutate('startEncoding', 'set: "c"', '{ id }');
    expect(await waitForEncoding()).toMatchObject({ state: 'SUCCEEDED', done: 2 });
    await mutate('createVectorSet', 'set: "h", encoder: "hanging"', '{ name }');
    const timeoutError = matchError('ENCODER_TIMEOUT', /within 0.5 s/);
    expect((await waitForEncoding()).error).toEqual(timeoutError);
    await expect(findKeys({ base64: base64(9) }, 'vector:set=h')).rejects.toMatchObject(timeoutError);
  });
});

(process.env.KOLMO_TEST_DATABASE_URL ? test : test.skip)(
  "a worker encodes, and a replica's index follows",
  async () => {
    const { mutate, putVector } = await createCollection('replicated', 6);
    await putVector('x', 0, [5]);
    await server.stop();
    await server.start({ jobs: false }, getEnvironment());
    const replica = await TestServer.on(server.store).start({ jobs: false });
    const worker = await TestServer.on(server.store).startWorker({}, getEnvironment());
    try {
      const findKeys = async (vector: number[], set: string) =>
        (await replica.similar('replicated', { vector }, { measure: `vector:set=${set}` })).keys;
      expect(await findKeys([0], 'x')).toEqual(['0']);
      await putVector('x', 1, [1]);
      expect(await findKeys([0], 'x')).toEqual(['1', '0']);
      await mutate('createVectorSet', 'set: "c", encoder: "colour"', '{ name }');
      await until(async () => (await findKeys([0, 0, 1], 'c')).length === 6);
      expect((await findKeys([0, 0, 1], 'c')).slice(0, 2).sort()).toEqual(['2', '5']);
    } finally {
      await Promise.all([replica.kill(), worker.kill()]);
    }
  },
);
