import { listZip, readZip } from '../src/index.js';
import { buildLegacyZip } from './legacy-zip.js';

async function readNames(entries, encoding?: string) {
  const items = await Array.fromAsync(readZip({ bytes: buildLegacyZip(entries), encoding }));
  return items.map((item) => ('key' in item ? item.key : item));
}

test.each([
  ['cp866', '\xaa\xae\xe8\xaa\xa8/1.pgm', 'кошки/1.pgm'],
  ['cp850', 'caf\x82\\\x9b.pgm', 'café/ø.pgm'],
  ['437', 'gr\x81n/1.pgm', 'grün/1.pgm'],
  // The second byte of 表 is a backslash.
  ['Shift_JIS', '\x94L/\x95\\.pgm', '猫/表.pgm'],
  ['cp936', '\xb9\xb7/1.pgm', '狗/1.pgm'],
])(
  'a name in %s is decoded with that encoding, and skipped without it',
  async (encoding, rawName, expected) => {
    const entries = [{ rawName }, { rawName: 'ascii.pgm' }];
    expect(await readNames(entries, encoding)).toEqual([expected, 'ascii.pgm']);
    expect(await readNames(entries)).toEqual([
      { path: expect.stringMatching(/\\x[\da-f]{2}/), reason: expect.stringMatching(/code page.*encoding/) },
      'ascii.pgm',
    ]);
  },
);

test('the UTF-8 flag and the Unicode path field take precedence', async () => {
  const entries = [
    { rawName: '\xc3\xa9.pgm', flags: 0x800 },
    { rawName: '\x94L.pgm', unicodePath: '猫.pgm' },
    { rawName: '_.pgm', unicodePath: '狗.pgm' },
  ];
  for (const encoding of [undefined, 'cp866'])
    expect(await readNames(entries, encoding)).toEqual(['é.pgm', '猫.pgm', '狗.pgm']);
});

test('a name that is valid UTF-8 by chance is treated like the others of its archive', async () => {
  const entries = [{ rawName: '\xc3\xa8/1.pgm' }, { rawName: '\xb9\xb7/1.pgm' }];
  expect(await readNames(entries, 'gbk')).toEqual(['猫/1.pgm', '狗/1.pgm']);
  expect(await readNames(entries)).toMatchObject([
    { path: '\\xc3\\xa8/1.pgm' },
    { path: '\\xb9\\xb7/1.pgm' },
  ]);
});

test('a name that is invalid in the named encoding is skipped', async () => {
  expect(await readNames([{ rawName: '\x81 .pgm' }], 'cp932')).toEqual([
    { path: '\\x81 .pgm', reason: 'The name is not valid in the encoding "cp932".' },
  ]);
});

test.each(['klingon', 'utf-16le', 'base64'])('the encoding %s is refused', async (encoding) => {
  await expect(listZip({ bytes: buildLegacyZip([]), encoding })).rejects.toMatchObject({
    code: 'INVALID_OPTION',
  });
});

test.each([undefined, 'cp866'])(
  'a name that leaves the archive is refused under encoding %s',
  async (encoding) => {
    await expect(readNames([{ rawName: '..\\\xaa.pgm' }], encoding)).rejects.toThrow(/leads outside/);
  },
);
