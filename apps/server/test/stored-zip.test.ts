import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { seededRandom } from '@kolmo/distance';
import { unzipSync } from 'fflate';
import yauzl from 'yauzl';
import { StoredZipWriter } from '../src/platform/files/stored-zip.js';

function writeArchive(files: Record<string, Uint8Array>) {
  const zip = new StoredZipWriter();
  const entries = Object.entries(files).map(([name, bytes]) => [
    zip.addEntry(name, bytes.length, crc32(bytes)),
    bytes,
  ]);
  return Buffer.concat([...entries.flat(), zip.finish()]);
}

test.each([0, 1, 40, 65_535, 65_536])('another library reads an archive of %i seeded entries', (count) => {
  const random = seededRandom(count);
  const files = Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `語 ${index}/é.png`,
      new Uint8Array(Math.floor(8 * random())).map(() => 256 * random()),
    ]),
  );
  const toText = (entries: object) => Object.entries(entries).join('\n');
  expect(toText(unzipSync(writeArchive(files))) === toText(files)).toBe(true);
});

test('an entry that starts beyond 4 GiB is found', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'kolmo-test-'));
  const path = join(directory, 'sparse.zip');
  const [zip, content] = [new StoredZipWriter(), Buffer.from('last')];
  await using file = await open(path, 'w');
  let offset = 0;
  for (const name of ['a', 'b', 'c'])
    offset += (await file.write(zip.addEntry(name, 2e9, 0), 0, undefined, offset)).bytesWritten + 2e9;
  const tail = [zip.addEntry('d', content.length, crc32(content)), content, zip.finish()];
  await file.writev(tail, offset);
  const reader = await yauzl.openPromise(path, { autoClose: false });
  const entries = await Array.fromAsync(reader.eachEntry());
  expect(entries.map(({ fileName }) => fileName)).toEqual(['a', 'b', 'c', 'd']);
  expect(entries[3]).toMatchObject({ relativeOffsetOfLocalHeader: offset, crc32: crc32(content) });
  expect(await buffer(await reader.openReadStreamPromise(entries[3]))).toEqual(content);
  reader.close();
  await rm(directory, { recursive: true });
});
