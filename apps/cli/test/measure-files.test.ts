import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTestDirectory, kolmo, kolmoJson, serve } from './kolmo.js';

/** The distance is the gap between two pictures' first samples, so every result can be worked out by hand. */
const source = ({ scale = 1, name = 'gap', distances = 'Float64Array.from(rows, gap)' } = {}) => `
  export default ({ floatsFeature, numeric, unpackFloats }) => ({
    name: '${name}',
    summary: 'The gap in one channel.',
    options: { channel: numeric('Which', { min: 0, max: 2, integer: true }, 0) },
    create: ({ channel }) => ({
      feature: floatsFeature('gap/1', ({ data }) => [data[channel] * ${scale}]),
      symmetric: true,
      pairMicroseconds: 1,
      open: (features) => ({
        distances(query, rows) {
          const gap = (row) => Math.abs(unpackFloats(query)[0] - unpackFloats(features[row])[0]);
          return ${distances};
        },
      }),
    }),
  });`;

const flat = (...colour) =>
  Buffer.concat([Buffer.from('P6 16 16 255\n'), Buffer.alloc(16 * 16 * 3, Buffer.from(colour))]);
const images = createTestDirectory({
  'a.ppm': flat(10, 10, 0),
  'b.ppm': flat(13, 90, 0),
  'c.ppm': flat(50, 17, 0),
});
const writeMeasureFile = (text) => join(createTestDirectory({ 'gap.mjs': text }), 'gap.mjs');
const search = (file, measure = 'gap') => [
  ...['search', join(images, 'a.ppm'), images],
  ...['--measure', measure, '--measure-file', file],
];
const found = async (file, measure?) =>
  (await kolmoJson(search(file, measure))).results.map(({ path, distance }) => `${path} ${distance}`);

test('cached features serve neither other options nor an edited file', async () => {
  const file = writeMeasureFile(source());
  expect(await found(file)).toEqual(['b.ppm 3', 'c.ppm 40']);
  expect(await found(file, 'gap:channel=1')).toEqual(['c.ppm 7', 'b.ppm 80']);
  writeFileSync(file, source({ scale: 0.5 }));
  expect(await found(file)).toEqual(['b.ppm 1.5', 'c.ppm 20']);
});

test.each([
  ['export default {', /Cannot load .*gap\.mjs.*node --check/],
  ['export const gap = 1;', /default export must be a function/],
  [source({ name: 'gzip' }), /already a measure "gzip"/],
  [source({ name: 'Gap' }), /"name" of lower-case letters/],
  [source().replace('symmetric: true,', ''), /"symmetric"/],
  [source({ distances: 'rows.map(gap)' }), /a Float64Array with a distance for each row/],
  [source({ distances: 'Float64Array.from(rows, () => NaN)' }), /NaN/],
])('a faulty file is refused with the cause (%#)', async (text, cause) => {
  const { status, stderr } = await kolmo(search(writeMeasureFile(text)));
  expect(stderr).toMatch(cause);
  expect(status).toBe(1);
});

test('a server serves the measure as it was at the start, or not at all', async () => {
  const [kept, edited] = [writeMeasureFile(source()), writeMeasureFile(source({ name: 'edited' }))];
  const env = { KOLMO_ADMIN_KEY: 'a-key-of-sufficient-length', KOLMO_MEASURE_FILES: kept };
  const server = await serve(['--data-dir', createTestDirectory(), '--measure-file', edited], env);
  const ask = (query) =>
    fetch(`${server.url}/graphql`, {
      method: 'POST',
      headers: { authorization: `Bearer ${env.KOLMO_ADMIN_KEY}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query }),
    }).then((response): any => response.json());
  const similar = (measure) =>
    ask(`{ similar(collection: "c", to: { key: "a.ppm" }, measure: "${measure}") { nodes { distance } } }`);
  try {
    writeFileSync(edited, source({ name: 'edited', scale: 2 }));
    await kolmoJson(['import', images, '--collection', 'c', '--url', server.url], env);
    expect((await similar('gap')).data.similar.nodes).toEqual([{ distance: 3 }, { distance: 40 }]);
    // A thread or decoder that started before the edit still has the old text.
    const { data, errors } = await similar('edited');
    if (errors) expect(errors[0].extensions.code).toBe('INVALID_MEASURE');
    else expect(data.similar.nodes).toEqual([{ distance: 3 }, { distance: 40 }]);
  } finally {
    await server.stop();
  }
});
