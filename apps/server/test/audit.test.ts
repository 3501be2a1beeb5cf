import { join } from 'node:path';
import sharp from 'sharp';
import { drawShapes } from '../../../packages/distance/test/support/shapes.js';
import { picture, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();

const readCollection = (fields: string, name = 'frames', headers?: object) =>
  server.ask(`{ collection(name: "${name}") { ${fields} } }`, {}, headers);
async function listKeys(args: string, name?: string) {
  return (await readCollection(`images(${args}) { nodes { key } }`, name)).images.nodes.map(
    ({ key }: any) => key,
  );
}

function withExif(file: Buffer, date: string, model: string) {
  const gps = {
    GPSLatitudeRef: 'S',
    GPSLatitude: '33/1 30/1 0/1',
    GPSLongitudeRef: 'E',
    GPSLongitude: '151/1 15/1 0/1',
  };
  return sharp(file)
    .withExif({
      IFD0: { Make: 'NIKON CORPORATION', Model: model },
      IFD2: { DateTimeOriginal: date },
      IFD3: gps,
    })
    .jpeg()
    .toBuffer();
}

let frames: Buffer[];
beforeAll(async () => {
  frames = await Promise.all(Array.from({ length: 28 }, (_, seed) => drawShapes(seed, 160, 120)));
  const files: Record<string, Buffer> = Object.fromEntries(
    frames.slice(8).map((file, index) => [`clean/${index}.png`, file]),
  );
  Object.assign(files, {
    'blurred.png': await sharp(frames[0]).blur(2.5).toBuffer(),
    'dark.png': await sharp(frames[1]).linear(0.2, 0).toBuffer(),
    'bright.png': await sharp(frames[2]).linear(1, 150).toBuffer(),
    'empty.png': await sharp(frames[3]).linear(0, 128).toBuffer(),
    'large.png': await drawShapes(4, 640, 480, 2000),
    'trip/Été 1.jpg': await withExif(frames[5], '2024:05:31 23:59:59', 'NIKON D90'),
    'trip/été 2.jpg': await withExif(frames[6], '2023:01:02 03:04:05', 'Coolpix'),
    'trip/unset.jpg': await withExif(frames[7], '0000:00:00 00:00:00', 'NIKON D90'),
  });
  await server.createCollection('frames');
  await server.importFolder('frames', await writeFiles(join(server.store.folder, 'frames'), files));
});

test('each spoiled image has its issue, each count lists its images, and nothing is decoded again', async () => {
  const { decoded } = await server.cost(async () => {
    const { audit } = await readCollection('audit { auditedCount issues { issue count } }');
    expect(audit.auditedCount).toBe(28);
    const keysByIssue: Record<string, string[]> = {};
    for (const { issue, count } of audit.issues) {
      keysByIssue[issue] = await listKeys(`filter: { issues: [${issue}] }`);
      expect(keysByIssue[issue]).toHaveLength(count);
    }
    expect(keysByIssue).toEqual({
      BLURRY: ['blurred.png'],
      DARK: ['dark.png'],
      BRIGHT: ['bright.png'],
      LOW_INFORMATION: ['empty.png'],
      ODD_SIZE: ['large.png'],
    });
  });
  expect(decoded).toBe(0);
  const outliers = await listKeys('sort: { by: OUTLIER_SCORE, descending: true }, filter: { outlier: true }');
  expect(outliers).toContain('empty.png');
  expect(outliers.filter((key: string) => key.startsWith('clean/'))).toEqual([]);
});

test('a collection of dark images has no dark image', async () => {
  await server.createCollection('night');
  const files = await Promise.all(frames.slice(0, 8).map((file) => sharp(file).linear(0.2, 0).toBuffer()));
  await server.putImages(
    'night',
    files.map((file, index) => ({ key: `${index}`, base64: file.toString('base64') })),
  );
  expect((await readCollection('images { nodes { issues } }', 'night')).images.nodes).toEqual(
    Array(8).fill({ issues: [] }),
  );
});

test('EXIF gives the date and the camera, and a reader does not see the location', async () => {
  const fields =
    'images(filter: { keyPrefix: "trip/" }) { nodes { capturedAt camera location { latitude longitude } } }';
  const location = { latitude: -33.5, longitude: 151.25 };
  const expected = [
    { capturedAt: null, camera: 'NIKON D90', location },
    { capturedAt: '2024-05-31T23:59:59', camera: 'NIKON D90', location },
    { capturedAt: '2023-01-02T03:04:05', camera: 'NIKON CORPORATION Coolpix', location },
  ];
  expect((await readCollection(fields)).images.nodes).toEqual(expected);
  const { images } = await readCollection(fields, 'frames', await server.createKey('visitor', 'READER'));
  expect(images.nodes).toEqual(expected.map((image) => ({ ...image, location: null })));
});

test('images sort by each attribute, page by page, with those that lack it last', async () => {
  expect((await listKeys('sort: { by: CAPTURED_AT }')).slice(0, 3)).toEqual([
    'trip/été 2.jpg',
    'trip/Été 1.jpg',
    'blurred.png',
  ]);
  expect(await listKeys('first: 2, sort: { by: CAPTURED_AT, descending: true }')).toEqual([
    'trip/Été 1.jpg',
    'trip/été 2.jpg',
  ]);
  expect(await listKeys('first: 1, sort: { by: PIXELS, descending: true }')).toEqual(['large.png']);
  expect(await listKeys('first: 1, sort: { by: BRIGHTNESS }')).toEqual(['dark.png']);
  const sizes = [];
  for (let pageInfo: any = { hasNextPage: true, endCursor: '' }; pageInfo.hasNextPage;) {
    const { images } = await readCollection(
      `images(first: 10, after: "${pageInfo.endCursor}", sort: { by: BYTE_SIZE }) { nodes { byteSize } pageInfo { hasNextPage endCursor } }`,
    );
    sizes.push(...images.nodes.map(({ byteSize }: any) => byteSize));
    pageInfo = images.pageInfo;
  }
  expect([sizes.length, sizes]).toEqual([28, sizes.toSorted((a, b) => a - b)]);
});

test('filters take a part of a name, dates and ranges, also in a search', async () => {
  expect(await listKeys('filter: { nameContains: "TÉ " }')).toEqual(['trip/Été 1.jpg', 'trip/été 2.jpg']);
  expect(await listKeys('filter: { nameContains: "%" }')).toEqual([]);
  expect(await listKeys('filter: { capturedAt: { from: "2024-05", to: "2024-05" } }')).toEqual([
    'trip/Été 1.jpg',
  ]);
  expect(await listKeys('filter: { capturedAt: { to: "2024-05-31 23:58" } }')).toEqual(['trip/été 2.jpg']);
  expect(await listKeys('filter: { addedAt: { to: "2001" } }')).toEqual([]);
  expect(
    await listKeys('filter: { addedAt: { from: "2001" }, ranges: [{ attribute: WIDTH, min: 161 }] }'),
  ).toEqual(['large.png']);
  expect(
    await listKeys('filter: { ranges: [{ attribute: BRIGHTNESS, max: 0.2 }], formats: ["PNG"] }'),
  ).toEqual(['dark.png']);
  await expect(listKeys('filter: { capturedAt: { from: "31/05/2024" } }')).rejects.toThrow(/"31\/05\/2024"/);
  const { nodes } = await server.similar(
    'frames',
    { key: 'dark.png' },
    { filter: { cameras: ['NIKON D90'] } },
  );
  expect(nodes.map(({ image }: any) => image.key).sort()).toEqual(['trip/unset.jpg', 'trip/Été 1.jpg']);
});

test('metadata sorts, filters by date and has facets', async () => {
  await server.createCollection('notes');
  const metadata = [
    { depth: 10, day: '2024-03-01', tags: ['a', 'b', 'a'] },
    { depth: 9, day: '2024-02-29 10:00', tags: 'a' },
    { day: 'soon' },
    [1],
  ];
  await server.putImages(
    'notes',
    metadata.map((value, seed) => ({
      key: `${seed}`,
      base64: picture(seed).toString('base64'),
      metadata: value,
    })),
  );
  expect(await listKeys('sort: { by: METADATA, path: ["depth"] }', 'notes')).toEqual(['1', '0', '2', '3']);
  expect(
    await listKeys('filter: { metadataDates: [{ path: ["day"], from: "2024-02-29T09" }] }', 'notes'),
  ).toEqual(['0', '1']);
  const readFacet = async (args: string, name: string) =>
    (await readCollection(`facet(${args}) { value count }`, name)).facet.map(
      ({ value, count }: any) => `${value} ${count}`,
    );
  expect(await readFacet('by: METADATA, path: ["tags"]', 'notes')).toEqual(['a 2', 'b 1']);
  expect(await readFacet('by: METADATA_FIELD', 'notes')).toEqual(['day 3', 'depth 2', 'tags 2']);
  expect(await readFacet('by: CAPTURE_MONTH', 'frames')).toEqual(['2023-01 1', '2024-05 1']);
  expect(await readFacet('by: LABEL, filter: { formats: ["jpeg"] }', 'frames')).toEqual(['trip 3']);
});

test('a replaced image is audited again, and copies with different labels conflict', async () => {
  const putImage = (key: string, file: Buffer, labels: string[]) =>
    server.putImages('frames', [{ key, base64: file.toString('base64'), labels }]);
  await putImage('upload', await sharp(frames[9]).linear(0.1, 0).toBuffer(), []);
  expect((await readCollection('image(key: "upload") { issues }')).image.issues).toContain('DARK');
  await putImage('upload', frames[9], ['other']);
  await putImage('agreeing', frames[10], ['clean']);
  expect(await readCollection('image(key: "upload") { issues } audit { conflictCount }')).toEqual({
    image: { issues: [] },
    audit: { conflictCount: 2 },
  });
  expect(await listKeys('filter: { conflictingLabels: true }')).toEqual(['clean/1.png', 'upload']);
});

test('a collection that was stored without inspections gets them from a job', async () => {
  await server.createCollection('stored');
  await server.putImages(
    'stored',
    Array.from({ length: 110 }, (_, seed) => ({
      key: `${seed}`,
      base64: picture(100 + seed).toString('base64'),
    })),
  );
  await server.sql(`DELETE FROM "Feature" WHERE key = 'inspection/2'`);
  expect(await readCollection('audit { auditedCount }', 'stored')).toEqual({ audit: { auditedCount: 110 } });
  expect((await server.ask('{ jobs(collection: "stored") { nodes { kind total } } }')).nodes).toEqual([
    { kind: 'audit', total: 110 },
  ]);
});
