import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Papa from 'papaparse';
import sharp from 'sharp';
import { discs, edited } from '../../../packages/distance/test/support/copies.js';
import { createForm, reframe } from '../../../packages/distance/test/support/variants.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();

/** A collection with a group of three, a pair, two identical files and a picture without copies. */
async function collectionOf(name: string, seed: number) {
  const [a, b, c, d] = await Promise.all([0, 1, 2, 3].map((at) => discs(seed + at)));
  const folder = join(server.store.folder, name);
  await mkdir(folder);
  const files = {
    'a.png': a,
    'a crop.png': await edited(a, 'cropped'),
    '=a,small.png': await edited(a, 'resized'),
    'b.png': b,
    'b small.png': await edited(b, 'resized', 'turned'),
    'c.png': c,
    'c copy.png': c,
    'd.png': d,
  };
  for (const [file, bytes] of Object.entries(files)) await writeFile(join(folder, file), bytes);
  await server.createCollection(name);
  await server.importFolder(name, folder);

  const scan = async () =>
    server.job((await server.ask(`mutation { findDuplicates(collection: "${name}") { id } }`)).id);
  const read = (fields: string) => server.ask(`{ collection(name: "${name}") { ${fields} } }`);
  return {
    folder,
    files,
    scan,
    read,
    /** Each group as text: `*` marks the image to keep, and `-` a dismissed one. */
    async groups(state = 'OPEN') {
      const { duplicates } = await read(
        `duplicates(state: ${state}) { nodes { members { kept dismissed image { key } } } }`,
      );
      const text = ({ kept, dismissed, image }: any) => `${kept ? '*' : dismissed ? '-' : ''}${image.key}`;
      return duplicates.nodes.map(({ members }: any) => members.map(text).join(' | ')).sort();
    },
    decide: (key: string, verdict: string) =>
      server.ask(
        `mutation { decideDuplicates(collection: "${name}", key: "${key}", verdict: ${verdict}) { id verdict } }`,
      ),
    undo: (id: string, collection = name) =>
      server.ask(`mutation { undoDuplicateDecision(collection: "${collection}", id: "${id}") { id } }`),
  };
}

const ALL = ['*a.png | a crop.png | =a,small.png', '*b.png | b small.png', '*c.png | c copy.png'];

test('a scan finds the groups, pages them, decodes each content once, and follows deletions', async () => {
  const { scan, groups, read, decide } = await collectionOf('found', 10);
  expect(await read('duplicateScan { id }')).toEqual({ duplicateScan: null });
  expect(await scan()).toMatchObject({ state: 'SUCCEEDED', done: 8, total: 8 });
  expect(await groups()).toEqual(ALL);
  expect((await server.cost(scan)).decoded).toBe(0);

  const page = (after: string) =>
    read(`duplicates(first: 2, after: "${after}") { pageInfo { hasNextPage endCursor }
      nodes { imageCount members(first: 1, offset: 1) { distance } } }`).then(({ duplicates }) => duplicates);
  const first = await page('');
  const second = await page(first.pageInfo.endCursor);
  expect([...first.nodes, ...second.nodes].map(({ imageCount }) => imageCount)).toEqual([3, 2, 2]);
  expect([first.pageInfo.hasNextPage, second.pageInfo.hasNextPage]).toEqual([true, false]);
  expect(first.nodes[0].members).toEqual([{ distance: expect.closeTo(0.05, 1) }]);
  await expect(decide('d.png', 'KEEP')).rejects.toMatchObject({ code: 'NOT_A_DUPLICATE' });

  for (const key of ['a crop.png', 'c.png'])
    await server.ask(`mutation { deleteImage(collection: "found", key: "${key}") }`);
  expect(await groups()).toEqual(['*a.png | =a,small.png', ALL[1]]);
});

test('decisions can be undone and reopened, and the export follows them', async () => {
  const { scan, groups, read, decide, undo, folder } = await collectionOf('decided', 20);
  await scan();
  const dismissal = await decide('b small.png', 'DISMISS');
  expect(dismissal.verdict).toBe('DISMISS_GROUP');
  await decide('c copy.png', 'KEEP');
  await decide('a crop.png', 'DISMISS');
  expect(await groups()).toEqual(['*a.png | =a,small.png | -a crop.png']);
  expect(await groups('KEPT')).toEqual(['*c copy.png | c.png']);
  expect(await read('duplicateCounts { open kept dismissed }')).toEqual({
    duplicateCounts: { open: 1, kept: 1, dismissed: 1 },
  });

  const headers = { authorization: `Bearer ${server.adminKey}` };
  const csv = await (
    await fetch(`${server.url}/files/duplicates.csv?collection=decided`, { headers })
  ).text();
  expect(csv.split('\n')).toEqual([
    'group,file,role,reviewed,distance,width,height,bytes',
    expect.stringMatching(/^1,a.png,keep,no,0,200,150,\d+$/),
    expect.stringMatching(/^1,"'=a,small.png",copy,no,0.\d+,90,/),
    expect.stringMatching(/^2,c copy.png,keep,yes,/),
    expect.stringMatching(/^2,c.png,copy,yes,/),
    '',
  ]);

  await server.createCollection('elsewhere');
  await expect(undo(dismissal.id, 'elsewhere')).rejects.toMatchObject({ code: 'UNKNOWN_DECISION' });
  await undo(dismissal.id);
  await expect(undo(dismissal.id)).rejects.toMatchObject({ code: 'UNKNOWN_DECISION' });
  for (const key of ['a.png', 'c.png']) await decide(key, 'REOPEN');
  expect(await groups()).toEqual(ALL);
  expect(await readdir(folder)).toHaveLength(8);
});

test('decisions hold after a rename and a new scan, and a new copy opens its group again', async () => {
  const { scan, groups, decide, folder, files } = await collectionOf('lasting', 30);
  await scan();
  await decide('b.png', 'DISMISS_GROUP');
  await decide('c copy.png', 'DISMISS_GROUP');
  await decide('a crop.png', 'KEEP');
  await rename(join(folder, 'b small.png'), join(folder, 'renamed.png'));
  await server.importFolder('lasting', folder);
  await scan();
  expect(await groups()).toEqual([]);
  expect(await groups('DISMISSED')).toEqual(['b.png | renamed.png', 'c.png | c copy.png']);
  expect(await groups('KEPT')).toEqual(['*a crop.png | a.png | =a,small.png']);

  await writeFile(join(folder, 'a new.jpg'), await edited(files['a.png'], 'recompressed'));
  await writeFile(join(folder, 'b large.png'), await sharp(files['b.png']).resize(300).toBuffer());
  await server.importFolder('lasting', folder);
  await scan();
  expect(await groups()).toEqual([
    '*a crop.png | a.png | a new.jpg | =a,small.png',
    '*b.png | b large.png | -renamed.png',
  ]);
});

test('a scan that is killed goes on after a restart, and lists the files that it cannot read', async () => {
  const { groups, folder } = await collectionOf('killed', 40);
  await rm(join(folder, 'b small.png'));
  await server.holdJobs();
  const { id } = await server.ask('mutation { findDuplicates(collection: "killed") { id } }');
  await server.job(id, ({ state }) => state === 'RUNNING');
  await server.crash();
  await server.start();
  expect(await server.job(id)).toMatchObject({
    state: 'SUCCEEDED',
    skipped: { nodes: [{ path: 'b small.png' }] },
  });
  expect(await groups()).toEqual([ALL[0], ALL[2]]);
});

/** Each row of the export as "file role reviewed". */
async function readExport(name: string) {
  const headers = { authorization: `Bearer ${server.adminKey}` };
  const response = await fetch(`${server.url}/files/duplicates.csv?collection=${name}`, { headers });
  const { data } = Papa.parse<any>(await response.text(), { header: true, skipEmptyLines: true });
  return data.map(({ file, role, reviewed }) => `${file} ${role} ${reviewed}`).sort();
}

test('the export and the next scan leave out files that are gone or changed since the import', async () => {
  const { scan, groups, folder, files } = await collectionOf('vanished', 50);
  await scan();
  await rm(join(folder, 'a.png'));
  await writeFile(join(folder, 'b.png'), files['d.png']);
  await writeFile(join(folder, 'c.png'), files['c.png']);
  expect(await readExport('vanished')).toEqual(['c copy.png copy no', 'c.png keep no']);
  await rm(join(folder, 'c.png'));
  expect(await readExport('vanished')).toEqual([]);
  await scan();
  expect(await groups()).toEqual(['*a crop.png | =a,small.png']);
});

test('the export says "reviewed" only of the keeper and the members that a decision covered', async () => {
  const { scan, decide, folder, files } = await collectionOf('covered', 60);
  await scan();
  await decide('a crop.png', 'KEEP');
  await decide('c.png', 'KEEP');
  await rm(join(folder, 'a crop.png'));
  await writeFile(join(folder, 'c later.png'), files['c.png']);
  await server.importFolder('covered', folder);
  const expected = [
    "'=a,small.png copy no",
    'a.png keep no',
    'b small.png copy no',
    'b.png keep no',
    'c copy.png copy yes',
    'c later.png copy no',
    'c.png keep yes',
  ];
  expect(await readExport('covered')).toEqual(expected);
  await server.ask('mutation { deleteImage(collection: "covered", key: "c.png") }');
  expect(await readExport('covered')).toEqual([
    ...expected.slice(0, 4),
    'c copy.png keep no',
    'c later.png copy no',
  ]);
});

test('a run with a split keeps copies on one side, and one stored without its copies still opens', async () => {
  const directory = join(server.store.folder, 'split');
  for (let seed = 70; seed < 78; seed++) {
    await mkdir(join(directory, `class${seed % 2}`), { recursive: true });
    await writeFile(join(directory, `class${seed % 2}/${seed}.png`), await discs(seed));
    await writeFile(
      join(directory, `class${seed % 2}/${seed}.jpg`),
      await edited(await discs(seed), 'recompressed'),
    );
  }
  await server.createCollection('split');
  await server.importFolder('split', directory);
  const { id, job } = await server.ask(
    'mutation { startEvaluation(collection: "split", measures: ["rgb"], options: { split: 0.5 }) { id job { id } } }',
  );
  expect(await server.job(job.id)).toMatchObject({ state: 'SUCCEEDED' });
  const readFields = async (format: string) => {
    const headers = { authorization: `Bearer ${server.adminKey}` };
    const response = await fetch(`${server.url}/files/report?collection=split&run=${id}&format=${format}`, {
      headers,
    });
    expect(response.status).toBe(200);
    return (await response.text())
      .trim()
      .split('\n')
      .map((line) => line.split(' '));
  };
  for (const format of ['trec', 'qrels']) {
    const lines = await readFields(format);
    const [queries, results] = [0, 2].map((field) => new Set(lines.map((line) => line[field].slice(0, -4))));
    expect([queries.size, results.size, queries.isDisjointFrom(results)]).toEqual([4, 4, true]);
  }
  await server.sql(`UPDATE "Run" SET truth = truth - 'copySets'`);
  expect(await readFields('qrels')).toHaveLength(8 * 4);
});

test('an image that an import found missing is not the one to keep', async () => {
  const { scan, groups, folder } = await collectionOf('offline', 80);
  await scan();
  await rm(join(folder, 'a.png'));
  await server.importFolder('offline', folder);
  expect((await groups())[0]).toBe('*a crop.png | =a,small.png | a.png');
});

async function importFiles(name: string, files: Record<string, Buffer>) {
  const directory = join(server.store.folder, name);
  await mkdir(directory);
  for (const [file, bytes] of Object.entries(files)) await writeFile(join(directory, file), bytes);
  await server.createCollection(name);
  await server.importFolder(name, directory);
  return directory;
}

test('variants are listed apart, stay out of the export, and follow deletions', async () => {
  const forms = await Promise.all([1, 2, 3].map((value) => createForm([value])));
  await importFiles('forms', {
    '1.png': forms[0],
    '1 again.png': forms[0],
    '2.png': forms[1],
    '3.png': forms[2],
  });
  const scan = async () =>
    server.job((await server.ask('mutation { findDuplicates(collection: "forms") { id } }')).id);
  const readVariants = async () => {
    const { variantSetCount, variants } = await server.ask(
      '{ collection(name: "forms") { variantSetCount variants { nodes { imageCount images { key } rest: images(offset: 1) { key } } } } }',
    );
    expect(variants.nodes).toHaveLength(variantSetCount);
    return variants.nodes.map(({ imageCount, images, rest }) => {
      expect([imageCount, rest]).toEqual([images.length, images.slice(1)]);
      return images.map(({ key }) => key).sort();
    });
  };
  await scan();
  expect((await server.cost(scan)).decoded).toBe(0);
  expect(await readVariants()).toEqual([['1.png', '2.png', '3.png']]);
  expect(await readExport('forms')).toEqual(['1 again.png copy no', '1.png keep no']);
  expect(await server.sql(`SELECT key FROM "Feature" WHERE key LIKE 'detail/%'`)).toEqual([]);
  for (const key of ['1.png', '2.png'])
    await server.ask(`mutation { deleteImage(collection: "forms", key: "${key}") }`);
  expect(await readVariants()).toEqual([['1 again.png', '3.png']]);
  await server.ask('mutation { deleteImage(collection: "forms", key: "3.png") }');
  expect(await readVariants()).toEqual([]);
});

describe('a comparison of two collections', () => {
  const compare = (collection: string, against: string) =>
    `mutation { compareCollections(collection: "${collection}", against: "${against}") { id } }`;
  const queryComparison = (fields: string) =>
    `{ collection(name: "incoming") { comparison(against: "archive") { ${fields} } } }`;
  const readComparison = async (fields: string) => (await server.ask(queryComparison(fields))).comparison;
  const download = (collection: string, headers = { authorization: `Bearer ${server.adminKey}` }) =>
    fetch(`${server.url}/files/comparison.csv?collection=${collection}&against=archive`, { headers });
  const readRows = async (collection = 'incoming') =>
    (await (await download(collection)).text()).trim().split('\n').slice(1);
  let archiveDirectory: string;

  beforeAll(async () => {
    const [a, b, c, d] = await Promise.all([90, 91, 92, 93].map((seed) => discs(seed)));
    archiveDirectory = await importFiles('archive', {
      'a.png': a,
      'b small.png': await edited(b, 'resized'),
      'c.png': c,
    });
    await importFiles('incoming', {
      'a.jpg': await reframe(a, 'framed'),
      'b.png': b,
      'c.png': c,
      'd.png': d,
    });
    expect(await readComparison('job { id } matchCount newCount')).toEqual({
      job: null,
      matchCount: 0,
      newCount: 0,
    });
    await server.job((await server.ask(compare('incoming', 'archive'))).id);
  });

  test('lists each image with its source or as new, in pages', async () => {
    expect(
      await readComparison('job { state total } matchCount newCount new { nodes { image { key } } }'),
    ).toEqual({
      job: { state: 'SUCCEEDED', total: 4 },
      matchCount: 3,
      newCount: 1,
      new: { nodes: [{ image: { key: 'd.png' } }] },
    });
    const readPage = async (after: string) =>
      (
        await readComparison(
          `matches(first: 2, after: "${after}") { nodes { isBetter source { key } } pageInfo { endCursor } }`,
        )
      ).matches;
    const first = await readPage('');
    const nodes = [...first.nodes, ...(await readPage(first.pageInfo.endCursor)).nodes];
    expect(nodes.map(({ source, isBetter }) => `${source.key} ${isBetter}`)).toEqual([
      'a.png false',
      'b small.png true',
      'c.png false',
    ]);
    expect(await readRows()).toEqual([
      'a.jpg,archived,a.png',
      'b.png,better,b small.png',
      'c.png,archived,c.png',
      'd.png,new,',
    ]);
  });

  test('needs access to both, and two different collections', async () => {
    const headers = await server.createKey('incoming only', 'curator', ['incoming']);
    for (const query of [
      compare('incoming', 'archive'),
      compare('archive', 'incoming'),
      queryComparison('matchCount'),
    ]) {
      const { errors } = await (await server.post(query, {}, headers)).json();
      expect(errors[0].extensions.code).toBe('UNKNOWN_COLLECTION');
    }
    expect(await (await download('incoming', headers)).text()).toContain('UNKNOWN_COLLECTION');
    await expect(server.ask(compare('archive', 'archive'))).rejects.toThrow('Expected another collection');
  });

  test('marks a file that both import, and counts an image as new once its source is gone', async () => {
    await server.createCollection('overlapping');
    await server.importFolder('overlapping', archiveDirectory);
    await server.job((await server.ask(compare('overlapping', 'archive'))).id);
    expect((await readRows('overlapping'))[0]).toBe('a.png,same file,a.png');
    await rm(join(archiveDirectory, 'a.png'));
    await server.ask('mutation { deleteImage(collection: "archive", key: "c.png") }');
    expect(await readComparison('matchCount newCount')).toEqual({ matchCount: 2, newCount: 2 });
    expect(await readRows()).toEqual(['a.jpg,new,', 'b.png,better,b small.png', 'c.png,new,', 'd.png,new,']);
  });
});
