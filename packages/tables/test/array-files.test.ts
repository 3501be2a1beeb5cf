import { gzipSync, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { writeJudgements, writeLabels, writeVectorParquet } from '../src/index.js';
import { parseLabels } from '../src/parse-labels.js';
import { parseVectors } from '../src/parse-vectors.js';
import { npy } from './helpers.js';

const VALUES = [1.5, -2, 3, 0.25, 5, 6];
const matrix = npy('<f8', [2, 3], Float64Array.from(VALUES));
const names = npy(
  '<U5',
  [2],
  Uint32Array.from('a.jpgé.jpg', (character) => character.codePointAt(0)!),
);
const npz = (arrays) =>
  zipSync(
    Object.fromEntries(Object.entries<Uint8Array>(arrays).map(([name, bytes]) => [`${name}.npy`, bytes])),
    { mtime: new Date(2020, 0) },
  );
const parquet = (columns, options = {}) =>
  new Uint8Array(
    parquetWriteBuffer({
      columnData: Object.entries<any>(columns).map(([name, data]) => ({ name, data })),
      rowGroupSize: 1,
      ...options,
    }),
  );
const KEYS = ['a.jpg', 'é.jpg'];

async function exportVectors(...batches) {
  async function* generateBatches() {
    yield* batches;
  }
  return new Uint8Array(Buffer.concat(await Array.fromAsync(writeVectorParquet(generateBatches()))));
}
const exported = await exportVectors(
  ...KEYS.map((key, row) => [{ key, vector: Float32Array.from(VALUES.slice(3 * row, 3 * row + 3)) }]),
);
const wide = { ID: [1, 2], File: KEYS, x: [1.5, 0.25], y: [-2, 5], z: [3, 6] };

test.each<[string, Uint8Array, object]>([
  ['an NPZ of one array', npz({ arr_0: matrix }), {}],
  ['an NPZ of unnamed arrays', npz({ arr_0: names, arr_1: matrix }), { keys: KEYS }],
  [
    'an NPZ of named arrays',
    npz({
      logits: npy('<f4', [2, 2], new Float32Array(4)),
      Embeddings: matrix,
      filenames: names,
      y: npy('<i4', [2], Int32Array.of(7, 8)),
      config: npy('|O', [], new Uint8Array(4)),
    }),
    { keys: KEYS, labels: ['7', '8'] },
  ],
  [
    'an NPZ of an array per image',
    npz(
      Object.fromEntries(
        KEYS.map((key, row) => [
          key,
          npy('<f4', [1, 3], Float32Array.from(VALUES.slice(3 * row, 3 * row + 3))),
        ]),
      ),
    ),
    { keys: KEYS },
  ],
  [
    'Parquet whose pandas index names the images',
    parquet({ v0: wide.x, v1: wide.y, v2: wide.z, __index_level_0__: KEYS }),
    { keys: KEYS },
  ],
  ['Parquet with a list column', exported, { keys: KEYS }],
  [
    'Parquet with a column per value, in gzip',
    parquet(wide, { codec: 'GZIP', compressors: { GZIP: gzipSync } }),
    { keys: KEYS },
  ],
  [
    'Parquet in Zstandard',
    parquet(wide, { codec: 'ZSTD', compressors: { ZSTD: zstdCompressSync } }),
    { keys: KEYS },
  ],
])('%s gives its vectors', async (_, bytes, expected) => {
  const { values, dimensions, keys, labels } = await parseVectors(bytes);
  expect({ values: [...values], dimensions, keys, labels }).toEqual({
    values: VALUES,
    dimensions: 3,
    ...expected,
  });
});

test.each<[Uint8Array, RegExp]>([
  [npz({ a: matrix, b: matrix }), /several matrices \("a", "b"\)/],
  [npz({ x: matrix, paths: npy('|O', [2], new Uint8Array(4)) }), /"paths" .*pickled/],
  [npz({ x: npy('<f4', [3, 2], new Float32Array(6)), paths: names }), /2 entries, but there are 3/],
  [npz({ names }), /no array of numbers/],
  [
    await exportVectors([
      { key: 'a', vector: Float32Array.of(1, 2) },
      { key: 'b', vector: Float32Array.of(1) },
    ]),
    /Row 2 has 1 values/,
  ],
  [await exportVectors([{ key: 'a', vector: Float32Array.of(1, NaN) }]), /Row 1, column 2 holds "NaN"/],
  [exported.subarray(0, -20), /Parquet file cannot be read/],
  [Buffer.from('\x80\x04\x95', 'latin1'), /a Python pickle/],
])('an unusable file is refused by its cause (%#)', async (bytes, cause) => {
  await expect(parseVectors(bytes)).rejects.toMatchObject({
    code: 'INVALID_TABLE',
    message: expect.stringMatching(cause),
  });
});

test('labels and judgements survive Parquet, which holds their text unescaped', async () => {
  const images = [
    { key: ' =a.jpg', labels: ['a;b', "'=1", '007'] },
    { key: 'b.jpg', labels: [] },
  ];
  const bytes = await writeLabels(images, 'parquet');
  expect((await parseLabels(bytes)).rows.map(({ file: key, labels }) => ({ key, labels }))).toEqual(images);
  expect(Buffer.from(bytes).includes("' =a")).toBe(false);
  const judgements = [{ query: 'a.jpg', file: 'b.jpg', grade: 0.5 }];
  expect((await parseLabels(await writeJudgements(judgements, 'parquet'))).judgements).toMatchObject(
    judgements,
  );
});

test('a corrupted NPZ or Parquet file gives vectors or a refusal', async () => {
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.nat(255)), { minLength: 1, maxLength: 2 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(exported, npz({ x: matrix, names })), changes, async (file, changes) => {
      const bytes = file.slice();
      for (const [offset, value] of changes) bytes[offset % file.length] = value;
      const outcome = await parseVectors(bytes).catch((error) => error);
      if (outcome.values) expect(outcome.values).toHaveLength(outcome.count * outcome.dimensions);
      else expect(`${outcome.code} ${outcome.stack}`).toMatch(/^(INVALID_TABLE|LIMIT_EXCEEDED) /);
    }),
    { seed: 19, numRuns: 400 * Number(process.env.KOLMO_FUZZ ?? 1) },
  );
});
