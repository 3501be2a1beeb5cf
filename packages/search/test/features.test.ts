import { jest } from '@jest/globals';
import { parseMeasure } from '@kolmo/distance';
import { extractExample, loadFeatures, signatureMeasure } from '../src/index.js';

const measure = parseMeasure('rgb');
const toBytes = (text: string) => new TextEncoder().encode(text);

/** `stored` maps hashes to features. Each image's file holds the content `fileHash`, or is gone. */
function createSource(stored: Map<string, Uint8Array>) {
  return {
    store: {
      readFeatures: jest.fn(async (_, hashes: any) => hashes.map((hash) => stored.get(hash) ?? null)),
      writeFeatures: async (_, extractions) =>
        extractions.forEach(({ hash, features }) => stored.set(hash, features[0])),
    },
    extractFeatures: jest.fn((_, images: any, write: any) =>
      write(
        [measure.feature],
        images.flatMap(({ fileHash }) => (fileHash ? { hash: fileHash, features: [toBytes(fileHash)] } : [])),
      ),
    ),
  };
}

test('only missing features are extracted, and are stored under the hash of what was read', async () => {
  const stored = new Map([['a', toBytes('stored')]]);
  const source = createSource(stored);
  const images = [
    { hash: 'a', fileHash: 'a' },
    { hash: 'b', fileHash: 'b' },
    { hash: 'c', fileHash: 'changed' },
    { hash: 'd' },
  ];
  expect(await loadFeatures(source, measure, images)).toEqual([toBytes('stored'), toBytes('b'), null, null]);
  expect(source.extractFeatures.mock.calls.map(([, requested]) => requested)).toEqual([images.slice(1)]);
  expect([...stored.keys()]).toEqual(['a', 'b', 'changed']);
});

test('joined features, hash features and absent vectors need neither the store nor a decode', async () => {
  const source = createSource(new Map());
  const images = [{ hash: 'ab'.repeat(32), storedFeature: toBytes('joined') }];
  expect(await loadFeatures(source, measure, images)).toEqual([toBytes('joined')]);
  expect(await loadFeatures(source, parseMeasure('vector'), images)).toEqual([null]);
  const random = parseMeasure('random');
  expect(await loadFeatures(source, random, images)).toEqual([random.feature.extract(images[0].hash as any)]);
  expect([source.store.readFeatures.mock.calls, source.extractFeatures.mock.calls]).toEqual([[], []]);
});

test.each([
  ['context', undefined, ['auto'], 'auto'],
  ['rgb', undefined, ['auto', 'rgb'], 'rgb'],
  ['vector', toBytes('supplied'), ['auto'], 'supplied'],
])(
  'an example under %s has its signature and its feature',
  async (spec, supplied, expectedNames, expected) => {
    const example: any = await extractExample(
      parseMeasure(spec),
      async (measures) => {
        expect(measures.map(({ name }) => name)).toEqual(expectedNames);
        return { hash: 'a', features: measures.map(({ name }) => toBytes(name)) };
      },
      supplied,
    );
    expect(await example.feature(signatureMeasure)).toEqual(toBytes('auto'));
    expect(await example.feature(parseMeasure(spec))).toEqual(toBytes(expected));
  },
);
