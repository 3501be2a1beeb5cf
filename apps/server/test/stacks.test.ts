import { glob, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { multiPageTiff } from '../../../packages/imaging/test/containers.js';
import { scene } from '../../../packages/imaging/test/images.js';
import { SUFFIX_PATTERNS } from '../src/platform/storage/tracked-store.js';
import { TestCollection } from './support/lifecycle.js';
import { writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const createPlanes = (...seeds: number[]) =>
  seeds.map((seed) => scene(24, 24, seed).data.filter((_, index) => index % 3 === 0));

async function setView(collection: TestCollection, view: string) {
  await server.job((await collection.mutate('setView', `view: { ${view} }`, '{ id }')).id);
  for (const { id } of (await collection.query('activeJobs { id }')).activeJobs) await server.job(id);
}

async function readPreview(collection: TestCollection, key: string) {
  const { previewUrl } = (await collection.getImages()).find((image) => image.key === key);
  return Buffer.from(await (await fetch(server.url + previewUrl)).arrayBuffer());
}

test('the pages of a stack are images that inherit its labels, and follow its file', async () => {
  const collection = await TestCollection.create(server, 'pages', {
    's.tif': multiPageTiff(24, 24, createPlanes(1, 2)),
  });
  await collection.addLabel('s.tif', 'cell');
  await setView(collection, 'stacks: PAGES');
  await collection.addLabel('s.tif#page=2', 'sharp');
  expect(await collection.getLabels()).toEqual({
    's.tif#page=1': ['cell'],
    's.tif#page=2': ['cell', 'sharp'],
  });
  expect(await readPreview(collection, 's.tif#page=1')).not.toEqual(
    await readPreview(collection, 's.tif#page=2'),
  );

  await rename(collection.getPath('photos/s.tif'), collection.getPath('photos/t.tif'));
  await collection.runImport();
  await writeFiles(collection.getPath('photos'), { 't.tif': multiPageTiff(24, 24, createPlanes(1, 2, 3)) });
  await collection.runImport();
  const labels = { 't.tif#page=1': ['cell'], 't.tif#page=2': ['cell', 'sharp'], 't.tif#page=3': [] };
  expect(await collection.getLabels()).toEqual(labels);

  await setView(collection, 'stacks: PROJECTION');
  expect((await collection.getImages()).filter(({ missing }) => !missing)).toMatchObject([
    { key: 't.tif', labels: ['cell'] },
  ]);
  await setView(collection, 'stacks: PAGES');
  expect((await collection.getLabels())['t.tif#page=2']).toEqual(['cell', 'sharp']);
  expect((await collection.getImages()).map(({ missing }) => missing)).toEqual([false, false, false]);
});

test('an export has one lossless file for each page, and lists the pages of a changed stack as missing', async () => {
  const planes = createPlanes(1, 2).map((plane) => Uint16Array.from(plane, (level) => 13 * level + 1));
  const collection = await TestCollection.create(server, 'export', {
    'deep.tif': multiPageTiff(24, 24, planes),
    'changed.tif': multiPageTiff(24, 24, createPlanes(3, 4)),
    'single.tif': multiPageTiff(24, 24, createPlanes(5)),
  });
  await setView(collection, 'stacks: PAGES');
  await collection.addLabel('deep.tif#page=1', 'blurry');
  await collection.addLabel('deep.tif#page=2', 'sharp');
  await writeFiles(collection.getPath('photos'), {
    'changed.tif': multiPageTiff(24, 24, createPlanes(6, 7)),
  });
  const response = await fetch(`${server.url}/files/class-folders?collection=export`, {
    headers: { authorization: `Bearer ${server.adminKey}` },
  });
  const files = unzipSync(new Uint8Array(await response.arrayBuffer()));
  const paths = ['blurry/deep_page1.tif', 'sharp/deep_page2.tif'];
  expect(Object.keys(files).sort()).toEqual([...paths, 'labels.csv', 'missing.csv', 'single.tif'].sort());
  for (const [index, path] of paths.entries()) {
    const samples = await sharp(files[path]).toColourspace('grey16').raw({ depth: 'ushort' }).toBuffer();
    expect(samples).toEqual(Buffer.from(planes[index].buffer));
  }
  expect(Buffer.from(files['labels.csv']).toString()).toContain('sharp/deep_page2.tif,sharp');
  expect(Buffer.from(files['missing.csv']).toString()).toMatch(/changed.tif#page=1.*changed.tif#page=2/s);
});

test('the chosen channels decide the ranking and the preview', async () => {
  const createFile = (...seeds: number[]) =>
    multiPageTiff(24, 24, createPlanes(...seeds), { 270: 'ImageJ=1\nchannels=2\n' });
  const files = {
    'query.tif': createFile(1, 2),
    'first.tif': createFile(1, 3),
    'second.tif': createFile(4, 2),
  };
  const collection = await TestCollection.create(server, 'channels', files);
  const isGrey = async () => {
    const { channels } = await sharp(await readPreview(collection, 'first.tif')).stats();
    return (
      Math.abs(channels[0].mean - channels[1].mean) + Math.abs(channels[0].stdev - channels[1].stdev) < 0.5
    );
  };
  expect(await isGrey()).toBe(false);
  for (const [channel, key] of [
    [1, 'first.tif'],
    [2, 'second.tif'],
  ]) {
    await setView(collection, `channels: [${channel}]`);
    const [match] = (await server.similar('channels', { key: 'query.tif' })).nodes;
    expect([match.image.key, match.distance]).toEqual([key, 0]);
  }
  expect(await isGrey()).toBe(true);
  // The sweep deletes only the files whose names it recognises.
  const paths = await Array.fromAsync(glob('*/*', { cwd: join(server.store.dataDir, 'thumbnails') }));
  const suffixes = paths.map((path) => basename(path).slice(64));
  expect(suffixes).toContainEqual(expect.stringContaining('_+2'));
  for (const suffix of suffixes) expect(suffix).toMatch(SUFFIX_PATTERNS.thumbnails);
  expect((await collection.query('view { channels stacks }')).view).toEqual({
    channels: [2],
    stacks: 'PROJECTION',
  });
  await expect(setView(collection, 'channels: [0]')).rejects.toThrow('counted from 1');
});
