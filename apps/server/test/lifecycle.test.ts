import { cp, mkdir, rename, rm, symlink } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { TestCollection } from './support/lifecycle.js';
import { base64, colours, createEditedImage, picture, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const getNotes = (job: any) =>
  Object.fromEntries(job.notes.nodes.map(({ path, reason }: any) => [path, reason]));

/** Gives `key` one annotation of each kind. `otherKey` is the other image of its judgements. */
async function annotate(collection: TestCollection, key: string, otherKey: string) {
  const images = `images: { keys: ["${key}"] }`;
  await collection.addLabel(key, 'cat');
  await collection.mutate('setMetadata', `${images} metadata: { lot: 7 }`, '{ id }');
  await collection.mutate('addToGroup', `${images} name: "scene"`, '{ id }');
  await collection.mutate('putVector', `key: "${key}" vector: [1, 2]`, '{ key }');
  for (const [query, result] of [
    [key, otherKey],
    [otherKey, key],
  ])
    await collection.mutate(
      'judge',
      `judgements: [{ query: "${query}", key: "${result}", grade: 2 }]`,
      '{ id }',
    );
}

/** The keys of the images that have each kind of annotation. */
async function getAnnotatedKeys({ name }: TestCollection) {
  const rows = await server.sql(
    `SELECT key, EXISTS (SELECT FROM "ImageLabel" WHERE "imageId" = i.id) AS label, metadata IS NOT NULL AS metadata,
      EXISTS (SELECT FROM "GroupMember" WHERE "imageId" = i.id) AS member,
      EXISTS (SELECT FROM "Vector" WHERE "imageId" = i.id) AS vector,
      EXISTS (SELECT FROM "Judgement" WHERE "imageId" = i.id) AND EXISTS (SELECT FROM "Judgement" WHERE "queryId" = i.id)
        AND key NOT LIKE '%other%' AS judgements
    FROM "Image" i WHERE "collectionId" = (SELECT id FROM "Collection" WHERE name = $1) ORDER BY key`,
    [name],
  );
  const kinds = ['label', 'metadata', 'member', 'vector', 'judgements'];
  return kinds.map((kind) => rows.filter((row) => row[kind]).map(({ key }) => key));
}

async function expectAnnotationsOn(collection: TestCollection, ...keys: string[]) {
  expect(await getAnnotatedKeys(collection)).toEqual(Array(5).fill(keys));
}

async function createAnnotated(name: string, seed: number, options = '', prefix = '') {
  const files = { '0.ppm': seed, 'other.ppm': seed + 1, 'b.ppm': seed + 2, 'c.ppm': seed + 3 };
  const collection = await TestCollection.create(server, name, files, options);
  await annotate(collection, `${prefix}0.ppm`, `${prefix}other.ppm`);
  return collection;
}

async function expectPresent(collection: TestCollection, keys: string[]) {
  const images = await collection.getImages();
  expect(images.map(({ key, missing }) => [key, missing])).toEqual(keys.map((key) => [key, false]));
  for (const { previewUrl } of images) expect((await fetch(server.url + previewUrl)).status).toBe(200);
}

const getSourcePaths = async (collection: TestCollection) =>
  (await collection.query('sources { path }')).sources.map(({ path }: any) =>
    path.slice(collection.root.length + 1),
  );

test('annotations follow a moved file, and a different image under its name inherits nothing', async () => {
  const collection = await createAnnotated('reused name', 100);
  await mkdir(collection.getPath('photos/done'));
  await rename(collection.getPath('photos/0.ppm'), collection.getPath('photos/done/0.ppm'));
  await writeFiles(collection.getPath('photos'), { '0.ppm': 106 });
  expect(getNotes(await collection.runImport())).toEqual({
    '0.ppm': expect.stringMatching(/different image.*"done\/0.ppm"/),
  });
  await expectAnnotationsOn(collection, 'done/0.ppm');
});

test('an overwritten image keeps its annotations as a missing image, and gets its key back with its file', async () => {
  const collection = await createAnnotated('overwritten', 110);
  await writeFiles(collection.getPath('photos'), { '0.ppm': 116 });
  expect(getNotes(await collection.runImport())['0.ppm']).toMatch(/different image/);
  const { images, missingCount } = await collection.query(
    'missingCount images(filter: { missing: true }) { nodes { key } }',
  );
  expect([missingCount, images.nodes]).toEqual([
    1,
    [{ key: expect.stringMatching(/^0.ppm \(replaced, \d+\)$/) }],
  ]);
  await expectAnnotationsOn(collection, images.nodes[0].key);
  await writeFiles(collection.getPath('photos'), { '0.ppm': 110 });
  await collection.runImport('photos', 'removeMissing: true');
  await expectAnnotationsOn(collection, '0.ppm');
});

test('an edit keeps the annotations, also under another extension or beside a backup of the original', async () => {
  const collection = await createAnnotated('edited', 120);
  await writeFiles(collection.getPath('photos'), { '0.ppm': createEditedImage(120, 5) });
  expect(getNotes(await collection.runImport())).toEqual({
    '0.ppm': expect.stringMatching(/edit of the same image/),
  });
  await expectAnnotationsOn(collection, '0.ppm');

  await rm(collection.getPath('photos/0.ppm'));
  await writeFiles(collection.getPath('photos'), { '0.pnm': createEditedImage(120, 7) });
  await collection.runImport();
  await expectAnnotationsOn(collection, '0.pnm');

  await writeFiles(collection.getPath('photos'), {
    '0.pnm': createEditedImage(120, 9),
    'backup.pnm': createEditedImage(120, 7),
  });
  await collection.runImport();
  await expectAnnotationsOn(collection, '0.pnm', 'backup.pnm');
});

test('images without a miniature are compared by signature, and the import stores their miniatures', async () => {
  const collection = await createAnnotated('no miniatures', 130);
  await collection.addLabel('b.ppm', 'dog');
  await server.sql(`DELETE FROM "Feature" WHERE key LIKE 'miniature/%'`);
  await writeFiles(collection.getPath('photos'), { '0.ppm': createEditedImage(130, 2), 'b.ppm': 135 });
  expect((await server.cost(() => collection.runImport())).decoded).toBe(4);
  expect(await collection.getLabels()).toMatchObject({ '0.ppm': ['cat'], 'b.ppm': [] });
  expect((await server.cost(() => collection.runImport())).decoded).toBe(0);
});

test('a file that is half written leaves its image missing, and is never a reason to delete it', async () => {
  const collection = await createAnnotated('half written', 140);
  await writeFiles(collection.getPath('photos'), { '0.ppm': picture(140).subarray(0, 100) });
  expect((await collection.runImport('photos', 'removeMissing: true')).skipped.nodes).toMatchObject([
    { path: '0.ppm' },
  ]);
  expect((await collection.getImages())[0]).toMatchObject({ key: '0.ppm', missing: true, labels: ['cat'] });
  await writeFiles(collection.getPath('photos'), { '0.ppm': createEditedImage(140) });
  await collection.runImport();
  await expectAnnotationsOn(collection, '0.ppm');
});

test('a directory that is moved into a parent is found by importing the parent', async () => {
  const collection = await createAnnotated('parent', 150);
  await writeFiles(collection.getPath('all'), { '0.ppm': 155 });
  await rename(collection.getPath('photos'), collection.getPath('all/2026'));
  await writeFiles(collection.getPath('all'), { '2026/0.ppm': createEditedImage(150) });
  await collection.runImport('all');
  await expectPresent(collection, ['0.ppm', '2026/0.ppm', '2026/b.ppm', '2026/c.ppm', '2026/other.ppm']);
  await expectAnnotationsOn(collection, '2026/0.ppm');
  expect(await getSourcePaths(collection)).toEqual(['all']);
});

test('importing the parent or a subdirectory of a source adds no file twice and renames no key', async () => {
  const collection = await TestCollection.create(server, 'nested', { 'a.ppm': 160, 'sub/b.ppm': 161 });
  await writeFiles(collection.root, { 'top.ppm': 162 });
  for (const directory of ['', 'photos/sub', 'photos']) {
    await collection.runImport(directory, 'removeMissing: true');
    await expectPresent(collection, ['a.ppm', 'sub/b.ppm', 'top.ppm']);
  }
});

test('a renamed directory keeps its prefix, with an edited, a renamed and a replaced file', async () => {
  const collection = await createAnnotated('renamed', 170, 'keyPrefix: "p/"', 'p/');
  await collection.addLabel('p/b.ppm', 'dog');
  await rename(collection.getPath('photos'), collection.getPath('new'));
  await rename(collection.getPath('new/b.ppm'), collection.getPath('new/d.ppm'));
  await writeFiles(collection.getPath('new'), { '0.ppm': createEditedImage(170), 'c.ppm': 176 });
  expect((await collection.runImport('new', 'removeMissing: true')).skipped.nodes).toEqual([]);
  await expectPresent(collection, ['p/0.ppm', 'p/c.ppm', 'p/d.ppm', 'p/other.ppm']);
  expect(await collection.getLabels()).toMatchObject({ 'p/0.ppm': ['cat'], 'p/d.ppm': ['dog'] });
  expect(await getSourcePaths(collection)).toEqual(['new']);
});

test('a copy on a new disk takes over the images, so the old directory can be deleted', async () => {
  const collection = await createAnnotated('new disk', 180);
  await cp(collection.getPath('photos'), collection.getPath('disk'), { recursive: true });
  await writeFiles(collection.getPath('disk'), { '0.ppm': createEditedImage(180) });
  await collection.runImport('disk');
  await rm(collection.getPath('photos'), { recursive: true });
  await expectPresent(collection, ['0.ppm', 'b.ppm', 'c.ppm', 'other.ppm']);
  await expectAnnotationsOn(collection, '0.ppm');
});

test('a copy under other keys receives the annotations once the original directory is gone', async () => {
  const collection = await createAnnotated('other keys', 190);
  await cp(collection.getPath('photos'), collection.getPath('disk/old'), { recursive: true });
  await collection.runImport('disk');
  expect(await collection.getImages()).toHaveLength(8);
  await rm(collection.getPath('photos'), { recursive: true });
  await collection.runImport('disk');
  await expectPresent(collection, ['old/0.ppm', 'old/b.ppm', 'old/c.ppm', 'old/other.ppm']);
  await expectAnnotationsOn(collection, 'old/0.ppm');
});

test('an offline source keeps its keys when another directory has the same file names', async () => {
  const collection = await createAnnotated('offline', 200);
  await rename(collection.getPath('photos'), collection.getPath('away'));
  await writeFiles(collection.getPath('second'), { '0.ppm': 205 });
  expect((await collection.runImport('second', 'removeMissing: true')).skipped.nodes).toMatchObject([
    { path: '0.ppm' },
  ]);
  await expectAnnotationsOn(collection, '0.ppm');
});

test('a copy receives the annotations of its deleted original, but not the label of a wrong directory', async () => {
  const collection = await createAnnotated('twin', 210);
  await writeFiles(collection.getPath('photos'), { 'kept.ppm': 210 });
  await collection.runImport();
  await rm(collection.getPath('photos/0.ppm'));
  expect(getNotes(await collection.runImport('photos', 'removeMissing: true'))['0.ppm']).toContain(
    '"kept.ppm"',
  );
  await expectAnnotationsOn(collection, 'kept.ppm');

  const directory = await writeFiles(collection.getPath('classes'), { 'cats/1.ppm': 215, 'dogs/1.ppm': 215 });
  await server.importFolder('twin', directory);
  await collection.addLabel('dogs/1.ppm', 'blurred');
  await rm(collection.getPath('classes/dogs/1.ppm'));
  await server.importFolder('twin', directory);
  expect((await collection.getLabels())['cats/1.ppm']).toEqual(['blurred', 'cats']);
});

test('images of an empty mount point go to the trash, and return with their annotations', async () => {
  const collection = await TestCollection.create(server, 'mount', {
    'nas/0.ppm': 220,
    'nas/other.ppm': 221,
    'b.ppm': 222,
  });
  await annotate(collection, 'nas/0.ppm', 'nas/other.ppm');
  await rename(collection.getPath('photos/nas'), collection.getPath('away'));
  await mkdir(collection.getPath('photos/nas'));
  await collection.runImport('photos', 'removeMissing: true');
  expect(await collection.getTrash()).toMatchObject([
    { labels: [] },
    { key: 'nas/0.ppm', labels: ['cat'], reason: 'MISSING' },
  ]);
  await rename(collection.getPath('away'), collection.getPath('photos/elsewhere'));
  expect(getNotes(await collection.runImport())['elsewhere/0.ppm']).toMatch(/restored/);
  await expectAnnotationsOn(collection, 'elsewhere/0.ppm');
  expect(await collection.getTrash()).toEqual([]);
});

test('deleted images are restored one by one with all annotations, and are searchable again', async () => {
  const collection = await createAnnotated('restore', 230);
  await collection.mutate('deleteImages', 'images: { keys: ["0.ppm", "other.ppm"] } deletionId: "first"');
  await collection.mutate('deleteImage', 'key: "b.ppm"');
  const { deletedImages } = await collection.query(
    'deletedImages(first: 2) { nodes { key thumbnailUrl } pageInfo { endCursor } }',
  );
  const nextPage = await collection.query(
    `deletedImages(after: "${deletedImages.pageInfo.endCursor}") { nodes { key } }`,
  );
  expect([...deletedImages.nodes, ...nextPage.deletedImages.nodes].map(({ key }) => key)).toEqual([
    'b.ppm',
    'other.ppm',
    '0.ppm',
  ]);
  expect((await fetch(server.url + deletedImages.nodes[0].thumbnailUrl)).status).toBe(200);
  await expectAnnotationsOn(collection);

  await collection.mutate('restoreImages', 'keys: ["0.ppm"]', '{ restoredCount }');
  expect(await collection.mutate('restoreImages', 'deletionId: "first"', '{ restoredCount }')).toEqual({
    restoredCount: 1,
  });
  await expectAnnotationsOn(collection, '0.ppm');
  expect((await server.similar('restore', { key: 'c.ppm' })).keys).toEqual(['0.ppm', 'other.ppm']);
  await expect(
    collection.mutate('restoreImages', 'keys: ["0.ppm"]', '{ restoredCount }'),
  ).rejects.toMatchObject({ code: 'UNKNOWN_IMAGE' });
});

test('the trash follows merges and undone steps', async () => {
  const collection = await TestCollection.create(server, 'history', { 'a.ppm': 240, 'b.ppm': 241 });
  await collection.addLabel('a.ppm', 'kitten');
  await collection.addLabel('b.ppm', 'wrong');
  const mistake = await collection.addLabel('a.ppm', 'wrong');
  await collection.mutate('deleteImage', 'key: "a.ppm"');
  await collection.mutate('undoEdit', `id: ${mistake.id}`, '{ restoredCount }');
  await collection.mutate('mergeLabels', 'names: ["kitten"] into: "cat"', '{ id }');
  await collection.mutate('mergeLabels', 'names: ["cat"] into: "feline"', '{ id }');
  await collection.mutate('restoreImages', '', '{ restoredCount }');
  expect((await collection.getLabels())['a.ppm']).toEqual(['feline']);
});

test('an upload continues a deleted image only under the same key, and a taken key is not overwritten', async () => {
  const collection = new TestCollection(server, await server.createCollection('uploads'));
  const upload = async (key: string, seed: number, more = {}) =>
    (await server.putImages('uploads', [{ key, base64: base64(seed), ...more }]))[0].image;
  await upload('sku-1', 250, { labels: ['shoe'], metadata: { price: 1 } });
  await collection.mutate('deleteImage', 'key: "sku-1"');
  expect(await upload('sku-2', 250)).toMatchObject({ labels: [], metadata: null });
  expect(await upload('sku-1', 250, { labels: ['boot'] })).toMatchObject({
    labels: ['boot'],
    metadata: { price: 1 },
  });

  await collection.mutate('deleteImage', 'key: "sku-1"');
  await upload('sku-1', 251);
  const { changedKeys } = await collection.mutate('restoreImages', '', '{ changedKeys }');
  expect(await collection.getLabels()).toEqual({ 'sku-1': [], [changedKeys[0]]: ['boot'], 'sku-2': [] });

  await collection.mutate('deleteImage', `key: "${changedKeys[0]}"`);
  expect(await collection.mutate('purgeImages')).toBe(1);
  expect(await upload(changedKeys[0], 250)).toMatchObject({ labels: [], metadata: null });
});

test('a new keyPrefix applies to new files, and renames stored keys only with renameKeys', async () => {
  const collection = await TestCollection.create(server, 'prefix', { 'a.ppm': 260 });
  await collection.addLabel('a.ppm', 'cat');
  await writeFiles(collection.getPath('photos'), { 'a.ppm': createEditedImage(260), 'b.ppm': 261 });
  await collection.runImport('photos', 'keyPrefix: "x/"');
  expect(await collection.getLabels()).toEqual({ 'a.ppm': ['cat'], 'x/b.ppm': [] });
  await collection.runImport('photos', 'renameKeys: true');
  expect(await collection.getLabels()).toEqual({ 'x/a.ppm': ['cat'], 'x/b.ppm': [] });
});

test('a source is listed, relocated, removed and restored', async () => {
  const collection = await createAnnotated('sources', 270, 'keyPrefix: "p/"', 'p/');
  const readSources = async () =>
    (await collection.query('sources { imageCount missingCount online }')).sources;
  await rename(collection.getPath('photos'), collection.getPath('moved'));
  await mkdir(collection.getPath('photos'));
  expect((await collection.runImport()).error.code).toBe('UNREADABLE_FOLDER');
  expect(await readSources()).toEqual([{ imageCount: 4, missingCount: 4, online: false }]);

  const relocate = (to: string) =>
    collection.mutate(
      'relocateSource',
      `path: "${collection.getPath('photos')}" to: "${collection.getPath(to)}"`,
      '{ id }',
    );
  await expect(relocate('')).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  await server.job((await relocate('moved')).id);
  expect(await readSources()).toEqual([{ imageCount: 4, missingCount: 0, online: true }]);
  await expect(relocate('moved')).rejects.toMatchObject({ code: 'UNKNOWN_SOURCE' });

  expect(await collection.mutate('removeSource', `path: "${collection.getPath('moved')}"`)).toBe(4);
  expect([await readSources(), await collection.getImages()]).toEqual([[], []]);
  await collection.mutate('restoreImages', '', '{ restoredCount }');
  expect(await getSourcePaths(collection)).toEqual(['moved']);
  await expectPresent(collection, ['p/0.ppm', 'p/b.ppm', 'p/c.ppm', 'p/other.ppm']);
  await expectAnnotationsOn(collection, 'p/0.ppm');
});

test('offline images stay searchable after a view change, and other measures count them', async () => {
  const collection = await TestCollection.create(server, 'view', colours(30, 300));
  const search = (measure: string, first: number, after?: string) =>
    server.ask(
      `query ($measure: String, $first: Int, $after: String) {
        similar(collection: "view", to: { key: "red/300.ppm" }, measure: $measure, first: $first, after: $after) {
          nodes { image { key } distance } unmeasuredCount pageInfo { endCursor } } }`,
      { measure, first, after },
    );
  const setView = async (target: TestCollection) =>
    server.job((await target.mutate('setView', 'view: { size: 64 }', '{ id }')).id);
  await rename(collection.getPath('photos/blue'), collection.getPath('away'));
  const { nodes, unmeasuredCount } = await search('rgb', 100);
  expect([nodes.length, unmeasuredCount]).toEqual([19, 10]);

  expect(await setView(collection)).toMatchObject({ state: 'SUCCEEDED' });
  const pageSizes = [];
  for (let page; pageSizes.length < 3; pageSizes.push(page.nodes.length))
    page = await search('auto', 12, page?.pageInfo.endCursor);
  expect(pageSizes).toEqual([12, 12, 5]);
  const neighbours = await server.similar('view', { key: 'blue/302.ppm' }, { first: 9 });
  expect(neighbours.keys).toEqual(Array(9).fill(expect.stringMatching(/^blue/)));
  expect((await collection.query('missingCount')).missingCount).toBe(10);

  await rename(collection.getPath('away'), collection.getPath('photos/blue'));
  await collection.runImport();
  const reference = await TestCollection.create(server, 'view reference', colours(30, 300));
  await setView(reference);
  const rank = async (name: string) =>
    (await server.similar(name, { key: 'blue/302.ppm' }, { measure: 'context' })).nodes;
  expect(await rank('view')).toEqual(await rank('view reference'));
});

test('at start a collection is matched by its source, and the trash is purged after 7 days', async () => {
  const collection = await TestCollection.create(server, 'expiry', { 'old.ppm': 400, 'recent.ppm': 401 });
  await collection.addLabel('old.ppm', 'cat');
  await collection.mutate('deleteImages', 'images: { filter: {} }');
  await server.sql(
    `UPDATE "DeletedImage" SET "deletedAt" = now() - CASE key WHEN 'old.ppm' THEN 8 ELSE 6 END * interval '1 day'`,
  );
  const [{ id: expiredId }] = await server.sql(`SELECT id FROM "DeletedImage" WHERE key = 'old.ppm'`);

  const usb = await writeFiles(collection.getPath('usb/album'), { 'usb.ppm': 410 });
  const home = await writeFiles(collection.getPath('home/album'), { 'home.ppm': 411 });
  const uploads = await writeFiles(collection.getPath('uploads'), { 'disk.ppm': 412 });
  const link = collection.getPath('link');
  await symlink(usb, link);
  const restart = async (importDirs: string[]) => {
    await server.stop();
    await server.start({ importDirs });
    for (const { id } of (await server.ask('{ jobs(first: 3) { nodes { id } } }')).nodes)
      await server.job(id);
  };
  await restart([usb]);
  await rm(collection.getPath('usb'), { recursive: true });
  await restart([home, uploads, link]);
  expect(await server.labels('album')).toEqual({ 'usb.ppm': [] });
  expect(await server.labels('album 2')).toEqual({ 'home.ppm': [] });
  expect(await server.labels('uploads 2')).toEqual({ 'disk.ppm': [] });

  expect(await collection.getTrash()).toMatchObject([{ key: 'recent.ppm' }]);
  expect(await server.sql('SELECT FROM "DeletedFact" WHERE "imageId" = $1', [expiredId])).toEqual([]);
});
