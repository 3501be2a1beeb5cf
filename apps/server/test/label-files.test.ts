import { readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { unzipSync } from 'fflate';
import { ClassPaths } from '../src/modules/labels/class-paths.js';
import { picture, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { createTruthFixture } from './support/truth.js';

const server = sharedServer();
const KEYS = ['a/1.ppm', 'b/1.ppm', 'b/2.ppm', '50% #é.ppm'];

test('a file as people save it gives the labels of a clean one, in one step', async () => {
  const truth = await createTruthFixture(server, 'saved', KEYS);
  const clean = 'file,label\na/1.ppm,twill\nb/1.ppm,twill\nb/2.ppm,twill\nb/2.ppm,007\n';
  for (const file of [
    clean,
    `\ufeff${clean.replaceAll(',', ';').replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${clean.replaceAll(',', '\t')}`, 'utf16le'),
    'Fabrics of May,\n\nFILE,Label\nA\\1.PPM, Twill\n,\nb\\1.ppm,twill\n2.ppm,twill;007\n\n',
  ]) {
    const { edit } = await truth.importFile(file);
    expect(await truth.labels()).toEqual({
      'a/1.ppm': ['twill'],
      'b/1.ppm': ['twill'],
      'b/2.ppm': ['007', 'twill'],
      '50% #é.ppm': [],
    });
    await truth.undo(edit);
    expect(await truth.counts()).toEqual({});
  }
});

test('the preview lists the rows that are left out and writes nothing', async () => {
  const truth = await createTruthFixture(server, 'preview', KEYS);
  await truth.label(['b/2.ppm'], 'add: ["old", "Kept"]');
  const text = 'file,label\n1.ppm,x\ngone.ppm,x\n2.ppm,kept;a;A\n';
  const preview = await server.ask(
    `query ($file: LabelFile!) { previewLabels(collection: "preview", file: $file) {
      imageCount addedCount removedCount notes problems { line kind } } }`,
    { file: { name: 'l.csv', base64: btoa(text), replace: true } },
  );
  expect(preview).toEqual({
    imageCount: 1,
    addedCount: 2,
    removedCount: 1,
    notes: [expect.stringContaining('“kept” as “Kept”')],
    problems: [
      { line: 2, kind: 'AMBIGUOUS' },
      { line: 3, kind: 'UNKNOWN' },
    ],
  });
  expect(await truth.counts()).toEqual({ Kept: 1, old: 1 });
  expect((await truth.importFile(text, { replace: true })).edit.changeCount).toBe(3);
  expect((await truth.labels())['b/2.ppm']).toEqual(['A', 'Kept', 'a']);
  await expect(truth.importFile('file,label\ngone.ppm,x')).rejects.toMatchObject({ code: 'NO_MATCH' });
});

test('what is exported imports into another collection as it was', async () => {
  const [from, to] = [
    await createTruthFixture(server, 'from', KEYS),
    await createTruthFixture(server, 'to', KEYS),
  ];
  await from.label(KEYS.slice(1), 'add: ["=1+1", "twill, blue", "a;b"]');
  await from.step('addToGroup', 'name: "pair", images: { filter: { keyPrefix: "b/" } }, asQueries: false');
  await from.step('addToGroup', 'name: "pair", images: { keys: ["b/1.ppm"] }');
  await from.step('judge', `judgements: [{ query: "${KEYS[3]}", key: "b/2.ppm", grade: 2 }]`);
  const state = `images { nodes { labels } } queryGroups { nodes { name imageCount queryCount } }
    judgements(query: "${KEYS[3]}") { nodes { key grade } }`;
  for (const [name, format] of [
    ['labels', 'csv'],
    ['groups', 'jsonl'],
    ['judgements', 'qrels'],
  ]) {
    const file = await from.download(name, format);
    expect((await to.importFile(file, { replace: true })).edit.id).not.toBeNull();
    expect((await from.importFile(file, { replace: true })).edit.changeCount).toBe(0);
  }
  expect(await to.read(state)).toEqual(await from.read(state));
  expect((await to.read(state)).queryGroups.nodes).toEqual([{ name: 'pair', imageCount: 2, queryCount: 1 }]);
  await to.step('renameGroup', 'name: "pair", to: "two"');
  await to.undo(await to.step('deleteGroup', 'name: "two"'));
  await to.step('removeFromGroup', 'name: "two", images: { keys: ["b/1.ppm"] }');
  expect(await to.keys({ group: 'two' })).toBe('b/2.ppm');
});

test('class folders hold each file under each label, and name the files that are gone', async () => {
  const truth = await createTruthFixture(server, 'zip', KEYS);
  const folder = await writeFiles(join(server.store.folder, 'zip'), { 'lost.ppm': 40 });
  await server.importFolder('zip', folder);
  await rm(join(folder, 'lost.ppm'));
  await truth.label(['a/1.ppm', 'b/1.ppm'], 'add: ["../up"]');
  await truth.label(['b/2.ppm'], 'add: ["é", "É"]');
  const files = unzipSync(await truth.download('class-folders'));
  expect(Object.keys(files)).toEqual([
    '50% #é.ppm',
    '_._up/1.ppm',
    '_._up/1 (2).ppm',
    'É/2.ppm',
    'é (2)/2.ppm',
    'labels.csv',
    'missing.csv',
  ]);
  expect(Buffer.from(files['_._up/1 (2).ppm'])).toEqual(picture(1));
  expect(Buffer.from(files['labels.csv']).toString()).toContain('_._up/1.ppm,../up');
  expect(Buffer.from(files['missing.csv']).toString()).toContain('lost.ppm');
});

test('class directories omit a file that was edited with its size and modification time preserved', async () => {
  const truth = await createTruthFixture(server, 'edited', []);
  const directory = await writeFiles(join(server.store.folder, 'edited'), {
    'a.ppm': 41,
    'b.ppm': 42,
    'c.ppm': 43,
  });
  const [editedPath, touchedPath] = [join(directory, 'a.ppm'), join(directory, 'b.ppm')];
  await utimes(editedPath, 1000, 1000);
  await server.importFolder('edited', directory);
  await writeFile(editedPath, (await readFile(editedPath)).fill(7, 100, 200));
  await Promise.all([utimes(editedPath, 1000, 1000), utimes(touchedPath, 2000, 2000)]);
  const files = unzipSync(await truth.download('class-folders'));
  expect(Object.keys(files)).toEqual(['b.ppm', 'c.ppm', 'labels.csv', 'missing.csv']);
  expect([files['b.ppm'], files['c.ppm']].map((bytes) => Buffer.from(bytes))).toEqual([
    picture(42),
    picture(43),
  ]);
});

test('no label or key leaves its folder, or makes a name that a file system refuses', () => {
  const paths = new ClassPaths(['labels.csv']);
  const texts = [
    '..',
    '.',
    '/',
    'C:\\x',
    'a/../..',
    'NUL',
    'con.txt',
    'end.',
    'labels.csv',
    'a\nb',
    '語'.repeat(200),
  ];
  const all = texts.flatMap((label) => texts.map((key) => paths.allocatePath({ key, format: 'png' }, label)));
  expect(new Set(all).size).toBe(all.length);
  for (const parts of all.map((path) => path.split('/'))) {
    expect(parts).toHaveLength(2);
    expect(parts[0]).not.toBe('labels.csv');
    for (const part of parts) {
      expect(part).not.toMatch(/^$|^\.|[. ]$|[\\:\n]|^(nul|con)(\.|$)/i);
      expect(Buffer.byteLength(part)).toBeLessThan(256);
    }
  }
});
