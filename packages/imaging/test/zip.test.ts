import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';
import { readZip } from '../src/index.js';
import { createTestDirectory } from './images.js';

const IMAGE = 'P2 1 1 255 7';

function zip(files: Record<string, any>, options = {}) {
  const archive = new yazl.ZipFile();
  for (const [name, bytes] of Object.entries(files)) archive.addBuffer(Buffer.from(bytes), name, options);
  archive.end();
  return buffer(archive.outputStream);
}

async function read(archive) {
  const lines: string[] = [];
  for await (const item of readZip(archive)) {
    lines.push('bytes' in item ? `${item.key}=${Buffer.from(item.bytes)}` : `${item.path}: ${item.reason}`);
  }
  return lines;
}

const replace = (bytes, from, to) => Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
const directoryOf = (bytes) => bytes.indexOf('PK\x01\x02');

test('gives the images, by the rules for folders', async () => {
  const bytes = await zip({
    'cafe\u0301/1.pgm': IMAGE,
    'caf\u00e9/1.pgm': IMAGE,
    '__MACOSX/a/._1.pgm': 'junk',
    'a/.DS_Store': 'junk',
    'README.txt': 'text '.repeat(50_000),
    'scan.dat': IMAGE,
    'logo.svg': '<svg/>',
  });
  const expected = [
    `caf\u00e9/1.pgm=${IMAGE}`,
    expect.stringMatching(/same name/),
    `scan.dat=${IMAGE}`,
    expect.stringMatching(/^logo.svg: /),
  ];
  expect(await read({ bytes })).toEqual(expected);
  expect(await read({ path: join(createTestDirectory({ 'a.zip': bytes }), 'a.zip') })).toEqual(expected);
});

test('reads UTF-8 names that lack their flag, and Windows separators', async () => {
  const bytes = replace(await zip({ 'a/é.pgm': IMAGE }), 'a/', 'a\\');
  bytes[directoryOf(bytes) + 9] = 0;
  expect(await read({ bytes })).toEqual([`a/é.pgm=${IMAGE}`]);
});

test.each(['../a', '..\\a', '/b/a', 'C:/a'])(
  'refuses the name %s before it gives any image',
  async (name) => {
    const bytes = replace(await zip({ 'first.pgm': IMAGE, 'NAME.pgm': IMAGE }), 'NAME', name);
    await expect(readZip({ bytes }).next()).rejects.toThrow(/leads outside the archive/);
  },
);

test('refuses an absurd ratio', async () => {
  const bytes = await zip({ 'a.pgm': IMAGE });
  bytes.writeUInt32LE(1e9, directoryOf(bytes) + 24);
  await expect(read({ bytes })).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringMatching(/ratio/),
  });
});

test('lists an entry that understates its size, is damaged, is encrypted or is a link', async () => {
  const lying = await zip({ 'a.pgm': Buffer.alloc(1e6) });
  lying.writeUInt32LE(100, directoryOf(lying) + 24);
  const damaged = replace(await zip({ 'a.pgm': IMAGE }, { compress: false }), '255', '254');
  const encrypted = await zip({ 'a.pgm': IMAGE });
  encrypted[directoryOf(encrypted) + 8] |= 1;
  const link = await zip({ 'a.pgm': 'b.pgm' }, { mode: 0o120777 });
  const results = await Promise.all([lying, damaged, encrypted, link].map((bytes) => read({ bytes })));
  expect(results).toEqual(
    [/too many bytes/, /checksum/, /encrypted/, /Links/].map((cause) => [expect.stringMatching(cause)]),
  );
});

test('refuses what is not a whole archive', async () => {
  for (const bytes of [Buffer.from('text'), (await zip({ 'a.pgm': IMAGE })).subarray(0, -10)]) {
    await expect(read({ bytes })).rejects.toMatchObject({ code: 'INVALID_ARCHIVE' });
  }
});
