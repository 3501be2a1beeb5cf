import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { measures, parseMeasure, seededRandom } from '@kolmo/distance';
import { base64, colours, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const fails = (code: string, message: RegExp) => ({ code, message: expect.stringMatching(message) });

async function filled(name: string, count: number, firstSeed = 0) {
  const images = Object.entries(colours(count, firstSeed)).map(([key, seed]) => ({
    key,
    base64: base64(seed),
  }));
  await server.putImages(await server.createCollection(name), images, 'labelsFromFolders: true');
  return name;
}

describe('collections', () => {
  test('a deleted collection frees its name, hides its pictures and can be restored', async () => {
    const [{ image }] = await server.putImages(await server.createCollection(' old '), [
      { key: 'a', base64: base64(0), labels: ['kept'] },
    ]);
    await expect(server.createCollection('old')).rejects.toMatchObject(fails('NAME_TAKEN', /another name/));
    await server.ask('mutation { renameCollection(name: "old", to: "new") { name } }');
    const { id } = await server.ask('mutation { deleteCollection(name: "new") { id } }');
    expect(await server.ask('{ collection(name: "new") { name } }')).toBeNull();
    expect((await fetch(server.url + image.thumbnailUrl)).status).toBe(404);
    expect(await server.ask('{ deletedCollections { id } }')).toEqual([{ id }]);

    await server.createCollection('new');
    await expect(server.ask(`mutation { restoreCollection(id: ${id}) { id } }`)).rejects.toMatchObject({
      code: 'NAME_TAKEN',
    });
    await server.ask(`mutation { restoreCollection(id: ${id}, name: "back") { id } }`);
    expect(await server.labels('back')).toEqual({ a: ['kept'] });
    expect((await server.similar('back', { base64: base64(0) })).keys).toEqual(['a']);
  });

  test('no page costs more statements for having more rows', async () => {
    const page = `query ($first: Int) { collections { imageCount covers { key labels } labels { name imageCount }
      sources { path } activeJobs { id } } jobs(first: $first) { nodes { collectionName skippedCount notes { nodes { path } } } }
      collection(name: "pages") { images(first: $first) { totalCount nodes { labels thumbnailUrl metadata } } }
      similar(collection: "pages", to: { key: "red/0.ppm" }, first: $first) { nodes { image { labels previewUrl } } } }`;
    const invalidateCaches = () =>
      server.sql('UPDATE "Collection" SET "truthRevision" = "truthRevision" + 1');
    const statements = (first: number) =>
      server.countStatements(() => invalidateCaches().then(() => server.ask(page, { first })));
    const folder = await writeFiles(join(server.store.folder, 'pages'), colours(12));
    await server.importFolder(await server.createCollection('pages'), folder);
    const few = await statements(1);
    for (const name of ['x', 'y']) await server.importFolder(await server.createCollection(name), folder);
    expect(await statements(12)).toBeLessThanOrEqual(few);
  });
});

describe('images', () => {
  test('putImage adds and replaces, keeps what is omitted, and is searchable at once', async () => {
    const put = (more: string) =>
      server.ask(
        `mutation { putImage(collection: "put", key: "50% #1?.jpg", ${more}) { labels metadata width } }`,
      );
    await filled('put', 3);
    expect(
      await put(
        `base64: "data:image/x;base64,${base64(30)}", labels: ["b", " a", "a"], metadata: { sku: [1] }`,
      ),
    ).toEqual({
      labels: ['a', 'b'],
      metadata: { sku: [1] },
      width: 24,
    });
    expect((await server.similar('put', { key: 'red/0.ppm' })).keys[0]).toBe('50% #1?.jpg');
    expect(await put(`base64: "${base64(31)}"`)).toMatchObject({
      labels: ['a', 'b'],
      metadata: { sku: [1] },
    });
    expect((await server.similar('put', { key: 'green/1.ppm' })).keys[0]).toBe('50% #1?.jpg');
    expect(await put(`base64: "${base64(31)}", labels: [], metadata: null`)).toMatchObject({
      labels: [],
      metadata: null,
    });

    const remove = () => server.ask('mutation { deleteImage(collection: "put", key: "50% #1?.jpg") }');
    expect([await remove(), await remove()]).toEqual([true, false]);
    expect((await server.similar('put', { key: 'red/0.ppm' })).keys).toHaveLength(2);
  });

  test('each image of a batch succeeds or fails by itself', async () => {
    const results = await server.putImages(
      await filled('batch', 2),
      [
        { key: 'good', base64: base64(5), vector: [1, 2] },
        { key: 'text', base64: 'aGVsbG8=' },
        { key: 'good', base64: base64(6) },
        { key: 'long vector', base64: base64(7), vector: [1, 2, 3] },
        { key: 'k'.repeat(1025), base64: base64(8) },
        { key: 'red/0.ppm', base64: base64(9) },
        { key: 'green/1.ppm', base64: base64(1) },
      ],
      'replace: false',
    );
    expect(results.map(({ error, image }) => error?.code ?? image.key)).toEqual([
      'good',
      'INVALID_IMAGE',
      'BAD_USER_INPUT',
      'INVALID_VECTOR',
      'LIMIT_EXCEEDED',
      'KEY_TAKEN',
      'green/1.ppm',
    ]);
    expect(await server.labels('batch')).toEqual({
      good: [],
      'green/1.ppm': ['green'],
      'red/0.ppm': ['red'],
    });
  });

  test('pages list each image that passes the filter once', async () => {
    await filled('list', 9);
    await server.ask(
      `mutation { labelImages(collection: "list", images: { keys: ["blue/8.ppm"] }, remove: ["blue"]) { id } }`,
    );
    const page = async (args: string) =>
      (
        await server.ask(
          `{ collection(name: "list") { images(${args}) { totalCount nodes { key } pageInfo { hasNextPage endCursor } } } }`,
        )
      ).images;
    const filter = 'first: 3, filter: { labels: ["red", "blue"] }';
    const one = await page(filter);
    const two = await page(`${filter}, after: "${one.pageInfo.endCursor}"`);
    expect([one.totalCount, one.pageInfo.hasNextPage, two.pageInfo.hasNextPage]).toEqual([5, true, false]);
    expect([...one.nodes, ...two.nodes].map(({ key }) => key).join()).toBe(
      'blue/2.ppm,blue/5.ppm,red/0.ppm,red/3.ppm,red/6.ppm',
    );
    expect((await page(`${filter}, offset: 3`)).nodes).toEqual(two.nodes);
    expect((await page('filter: { keyPrefix: "gre" }')).totalCount).toBe(3);
    expect((await page('filter: { keyPrefix: "%" }')).totalCount).toBe(0);
    await expect(page('after: "not a cursor"')).rejects.toMatchObject({ code: 'INVALID_CURSOR' });
  });

  test('index, count and rows agree after concurrent writes and searches', async () => {
    await filled('busy', 3);
    const random = seededRandom(7);
    const client = async () => {
      for (let step = 0; step < 6; step++) {
        const key = `k${Math.floor(random() * 6)}`;
        if (random() < 0.3) await server.ask(`mutation { deleteImage(collection: "busy", key: "${key}") }`);
        else await server.putImages('busy', [{ key, base64: base64(100 + Math.floor(random() * 20)) }]);
        await server.similar('busy', { key: 'red/0.ppm' });
      }
    };
    await Promise.all([client(), client(), client(), client()]);
    const keys = Object.keys(await server.labels('busy'));
    expect((await server.ask('{ collection(name: "busy") { imageCount } }')).imageCount).toBe(keys.length);
    const held = await server.similar('busy', { base64: base64(99) }, { measure: 'context' });
    expect(held.keys.toSorted()).toEqual(keys);
    // A revision that this process did not write makes it open the index from the database.
    await server.sql(`UPDATE "Collection" SET revision = revision + 1 WHERE name = 'busy'`);
    expect((await server.similar('busy', { base64: base64(99) }, { measure: 'context' })).nodes).toEqual(
      held.nodes,
    );
  });
});

describe('search', () => {
  test('an upload ranks like its stored twin, and filters, thresholds and pages hold', async () => {
    await filled('search', 12);
    const byKey = await server.similar('search', { key: 'red/0.ppm' });
    expect(byKey.keys.slice(0, 3).toSorted()).toEqual(['red/3.ppm', 'red/6.ppm', 'red/9.ppm']);
    expect((await server.similar('search', { base64: base64(0) })).keys).toEqual([
      'red/0.ppm',
      ...byKey.keys,
    ]);

    const first = await server.similar(
      'search',
      { key: 'red/0.ppm' },
      { first: 3, filter: { labels: ['blue'] } },
    );
    const rest = await server.similar(
      'search',
      { key: 'red/0.ppm' },
      { after: first.pageInfo.endCursor, filter: { labels: ['blue'] } },
    );
    expect([...first.keys, ...rest.keys].toSorted()).toEqual([
      'blue/11.ppm',
      'blue/2.ppm',
      'blue/5.ppm',
      'blue/8.ppm',
    ]);
    const maxDistance = Math.max(...byKey.nodes.slice(0, 3).map(({ distance }: any) => distance));
    expect((await server.similar('search', { key: 'red/0.ppm' }, { maxDistance })).keys).toHaveLength(3);
    expect(
      (await server.similar('search', { key: 'red/0.ppm' }, { filter: { labels: ['none'] } })).keys,
    ).toEqual([]);
  });

  test('every measure of the registry answers, and its features are decoded once', async () => {
    await server.putImages(
      await server.createCollection('all'),
      [0, 1, 2, 3].map((seed) => ({ key: `${seed}`, base64: base64(200 + seed), vector: [seed, 1] })),
    );
    const names = (await server.ask('{ measures { name options { name default range { integer } } } }')).map(
      ({ name }: any) => name,
    );
    expect(names).toEqual(measures.map(({ name }) => name));
    const searchAll = async () => {
      for (const measure of names.filter((name: string) => !parseMeasure(name).learned))
        expect((await server.similar('all', { key: '0' }, { measure })).keys).toHaveLength(
          parseMeasure(measure).aligns ? 0 : 3,
        );
    };
    expect((await server.cost(searchAll)).decoded).toBeGreaterThan(0);
    await server.sql(`UPDATE "Collection" SET revision = revision + 1 WHERE name = 'all'`);
    expect((await server.cost(searchAll)).decoded).toBe(0);
  });

  test('the default measure is what a query without one uses', async () => {
    await server.ask(
      `mutation { setDefaultMeasure(collection: "${await filled('default', 3)}", measure: "Context") { id } }`,
    );
    expect(await server.similar('default', { key: 'red/0.ppm' })).toMatchObject({
      measure: 'context',
      exact: true,
    });
  });

  test('an exact scan stores the ranking of an exact query', async () => {
    const to = `to: { base64: "${base64(300)}" }, measure: "context"`;
    const { id } = await server.ask(
      `mutation { startExactScan(collection: "${await filled('scan', 6)}", ${to}) { id } }`,
    );
    expect((await server.job(id)).state).toBe('SUCCEEDED');
    const { matches } = await server.ask(
      `{ job(id: ${id}) { matches { exact nodes { image { key } distance } } } }`,
    );
    const { nodes } = await server.similar('scan', { base64: base64(300) }, { measure: 'context' });
    expect(matches).toEqual({ exact: true, nodes });
  });

  test('vectors come one at a time or from a table, and keep one length', async () => {
    const load = (text: string) =>
      server.ask(`mutation { importVectors(collection: "vectors", fileName: "v.csv", base64: "${btoa(text)}") {
        imported unknownKeys vectorSet { dimensions imageCount } } }`);
    const put = (vector: string) =>
      server.ask(
        `mutation { putVector(collection: "vectors", key: "blue/2.ppm", vector: ${vector}) { key } }`,
      );
    const nearest = async (to: object) => (await server.similar('vectors', to, { measure: 'vector' })).keys;
    await filled('vectors', 4);
    expect(await load('file,x,y\nred/0.ppm,0,0\n1.ppm,1,0\nblue\\2.ppm,5,0\nother.ppm,9,9\n')).toEqual({
      imported: 3,
      unknownKeys: ['other.ppm'],
      vectorSet: { dimensions: 2, imageCount: 3 },
    });
    expect(await nearest({ key: 'red/0.ppm' })).toEqual(['green/1.ppm', 'blue/2.ppm']);
    await put('[0.5, 0]');
    expect(await nearest({ key: 'red/0.ppm' })).toEqual(['blue/2.ppm', 'green/1.ppm']);
    expect(await nearest({ vector: [2, 0] })).toEqual(['green/1.ppm', 'blue/2.ppm', 'red/0.ppm']);

    await expect(put('[1, 2, 3]')).rejects.toMatchObject(fails('INVALID_VECTOR', /3 values.*have 2/));
    await expect(load('file,x\nred/0.ppm,1\n')).rejects.toMatchObject(fails('INVALID_VECTOR', /^v.csv/));
    await expect(load('0.5,1.5\n2.5,3.5\n')).rejects.toMatchObject(fails('INVALID_TABLE', /name no images/));
    await expect(nearest({ key: 'red/3.ppm' })).rejects.toMatchObject(fails('NO_FEATURE', /no vector/));
    expect(await server.ask('mutation { deleteVectors(collection: "vectors") }')).toBe(true);
    await expect(put('[1, 2, 3]')).resolves.toBeDefined();
  });

  test('each mistake has a code, and a message that says what to change', async () => {
    const key = 'red/0.ppm';
    await filled('errors', 2);
    const mistakes: [string, object, object, object][] = [
      ['erors', { key }, {}, fails('UNKNOWN_COLLECTION', /createCollection/)],
      ['errors', { key: 'nope' }, {}, fails('UNKNOWN_IMAGE', /"nope"/)],
      ['errors', { key }, { measure: 'magic' }, fails('UNKNOWN_MEASURE', /auto/)],
      ['errors', { key }, { measure: 'gzip:join=x' }, fails('INVALID_OPTION', /seq/)],
      ['errors', { base64: 'plain text' }, {}, fails('INVALID_IMAGE', /./)],
      ['errors', { base64: '' }, {}, fails('INVALID_IMAGE', /empty/)],
      ['errors', { key: 'a\0b' }, {}, fails('BAD_USER_INPUT', /NUL/)],
      ['errors', { key }, { first: -1 }, fails('BAD_USER_INPUT', /first/)],
      ['errors', { key }, { after: 'junk' }, fails('INVALID_CURSOR', /./)],
      ['errors', { key, base64: 'x'.repeat(1e5) }, {}, fails('BAD_USER_INPUT', /^.{1,1000}$/)],
    ];
    for (const [collection, to, options, error] of mistakes) {
      await expect(server.similar(collection, to, options)).rejects.toMatchObject(error);
    }
  });
});
