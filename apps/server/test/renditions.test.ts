import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { afterAll, expect, jest, test } from '@jest/globals';
import { Analyser } from '@kolmo/imaging';
import { createTestDirectory, tiff } from '../../../packages/imaging/test/images.js';
import { decodeOriginal, computeSha256 } from '../src/modules/images/originals.js';
import { getRendition } from '../src/modules/images/renditions.js';
import { DirectoryStore } from '../src/platform/files/blob-store.js';

const analyser = new Analyser({ threads: 1 });
afterAll(() => analyser.close());

async function createFixture() {
  const directory = createTestDirectory({ 'a.tif': tiff(2, 1, Uint8Array.of(50, 200)) });
  const path = join(directory, 'a.tif');
  const bytes = readFileSync(path);
  const image = {
    hash: await computeSha256(bytes),
    path,
    format: 'tiff',
    byteSize: bytes.length,
    width: 2,
    height: 1,
  };
  const [uploads, renditions] = ['uploads', 'thumbnails'].map(
    (name) => new DirectoryStore(join(directory, name)),
  );
  const thumbnail = jest.fn(analyser.thumbnail.bind(analyser));
  const services: any = {
    db: { prisma: { collection: { findFirst: async () => ({ view: {}, images: [image] }) } } },
    analyser: { thumbnail },
    storage: { uploads },
    uploads,
    renditions,
  };
  return {
    services,
    image,
    bytes,
    thumbnail,
    renderPreview: () => getRendition(services, 1, image.hash, 'preview'),
  };
}

test('equal requests share one render, and the decoder reads the file', async () => {
  const { image, thumbnail, renderPreview } = await createFixture();
  const previews = await Promise.all(Array.from({ length: 6 }, renderPreview));
  expect(new Set(previews).size).toBe(1);
  expect(Buffer.from(await renderPreview())).toEqual(Buffer.from(previews[0]));
  expect(thumbnail.mock.calls.map(([source]) => source)).toEqual([
    { path: image.path, expectedHash: image.hash },
  ]);
});

test('a changed file is not shown as the old image, but an upload of the old content is', async () => {
  const { services, image, bytes, renderPreview } = await createFixture();
  writeFileSync(image.path, tiff(2, 1, Uint8Array.of(200, 50)));
  await expect(renderPreview()).rejects.toMatchObject({ code: 'UNREADABLE_FILE' });
  await services.uploads.put(image.hash, bytes);
  expect(Buffer.from(await renderPreview())).toEqual(Buffer.from(await analyser.thumbnail({ bytes }, 1600)));
});

test("an earlier decoder's TIFF rendition is served only while the file is missing", async () => {
  const { services, image, bytes, renderPreview } = await createFixture();
  await services.renditions.put(`${image.hash}_1600.webp`, Buffer.from('outdated'));
  rmSync(image.path);
  expect(Buffer.from(await renderPreview()).toString()).toBe('outdated');
  writeFileSync(image.path, bytes);
  expect(Buffer.from(await renderPreview()).toString()).toMatch(/^RIFF/);
});

test('large files are decoded one at a time, and do not block small ones', async () => {
  const { services, image } = await createFixture();
  const large = { ...image, byteSize: 450e6, width: 15_000, height: 10_000 };
  const started: string[] = [];
  const { promise: gate, resolve: openGate } = Promise.withResolvers<void>();
  const calls = Object.entries({ first: large, second: large, small: image }).map(([name, original]) =>
    decodeOriginal(services, original, () => {
      started.push(name);
      return gate;
    }),
  );
  await setImmediate();
  expect(started).toEqual(['first', 'small']);
  openGate();
  await Promise.all(calls);
  expect(started).toEqual(['first', 'small', 'second']);
});
