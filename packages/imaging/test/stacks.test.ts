import { parseMeasure } from '@kolmo/distance';
import * as fc from 'fast-check';
import { ImageFile } from '../src/image-file.js';
import { dicom, multiPageTiff } from './containers.js';
import { decode, getRedLevels } from './images.js';

const readRaster = async (bytes, view = {}, page?) =>
  (await (await ImageFile.open(bytes, view, page)).rasters(['native']))[0];
const PLANES = [Uint16Array.of(100, 200, 100), Uint16Array.of(7, 7, 9), Uint16Array.of(4000, 0, 0)];
const HYPERSTACK = multiPageTiff(3, 1, PLANES, { 270: 'ImageJ=1.54\nimages=3\nchannels=3\n' });
const describeOme = (pixels, uuid = 'a') =>
  `<?xml version="1.0"?><OME UUID="${uuid}">${pixels.map((content) => `<Image>${content}</Image>`).join('')}</OME>`;

test('each channel has its own range, whether the channels are pages or interleaved', async () => {
  const interleaved = Uint16Array.from({ length: 9 }, (_, index) => PLANES[index % 3][Math.floor(index / 3)]);
  const rasters = [await readRaster(HYPERSTACK), await readRaster(multiPageTiff(3, 1, [interleaved]))];
  for (const { data } of rasters) expect([...data]).toEqual([0, 0, 255, 255, 0, 0, 0, 255, 0]);
  expect(rasters[0].sampleDigest).toMatch(/^\w{64}$/);
  expect(rasters[1].sampleDigest).toBe(rasters[0].sampleDigest);
});

test.each([2, 3, 4, 7, 12])('each of %i channels changes the composite', async (channelCount) => {
  const composites = new Set();
  for (let channel = 0; channel < channelCount; channel++) {
    const samples = new Uint8Array(2 * channelCount).fill(200, channel, channel + 1);
    composites.add((await decode(multiPageTiff(2, 1, [samples], { 338: 0 }))).data.join());
  }
  expect(composites.size).toBe(channelCount);
});

test('a view chooses channels and their order, and notes those that a file lacks', async () => {
  expect(await readRaster(HYPERSTACK, { channels: [2] })).toMatchObject({
    data: Buffer.of(0, 0, 0, 0, 0, 0, 255, 255, 255),
    isPartial: true,
  });
  expect(getRedLevels(await readRaster(HYPERSTACK, { channels: [3, 2, 1] }))).toEqual([255, 0, 0]);
  expect((await ImageFile.open(HYPERSTACK, { channels: [1, 4] })).notes).toEqual([
    'The file has only 3 channels. It was read with 1.',
  ]);
});

test.each<[string, number[][], object, number[]]>([
  [
    'a dark stack gives its maximum',
    [
      [0, 0, 90],
      [50, 0, 10],
    ],
    {},
    [50, 0, 90],
  ],
  [
    'a bright-field stack gives its minimum',
    [
      [250, 250, 90],
      [50, 255, 250],
    ],
    {},
    [50, 250, 90],
  ],
  [
    'a document gives its first page',
    [
      [0, 0, 90],
      [50, 0, 10],
    ],
    { 297: 0 },
    [0, 0, 90],
  ],
])('%s', async (_, pages, tags, expected) => {
  const bytes = multiPageTiff(
    3,
    1,
    pages.map((levels) => Uint8Array.from(levels)),
    tags,
  );
  expect(getRedLevels(await readRaster(bytes))).toEqual(expected);
  expect(getRedLevels(await readRaster(bytes, {}, 2))).toEqual(pages[1]);
  await expect(readRaster(bytes, {}, 3)).rejects.toThrow('no page 3');
});

test("OME's TiffData decides which IFD is which plane, and further series are further pages", async () => {
  const createPixels = (tiffData) =>
    `<Pixels DimensionOrder="XYCZT" SizeC="3" SizeZ="1" SizeT="1">${tiffData}</Pixels>`;
  const description = describeOme([
    createPixels(
      '<TiffData FirstC="1" IFD="0"/><TiffData FirstC="0" IFD="1"/><TiffData FirstC="2" IFD="2"><UUID>other</UUID></TiffData>',
    ),
    createPixels('<TiffData IFD="2"/>'),
  ]);
  const bytes = multiPageTiff(
    1,
    1,
    [10, 20, 30].map((level) => Uint8Array.of(level)),
    { 270: description },
  );
  expect(await readRaster(bytes)).toMatchObject({ data: Buffer.of(10, 20, 10), isPartial: true });
  expect(getRedLevels(await readRaster(bytes, {}, 2))).toEqual([30]);
});

test('stacks with one projection have equal fingerprints only if all their samples are equal', async () => {
  const { feature } = parseMeasure('copy') as any;
  const extract = async (bytes) =>
    feature.extract((await (await ImageFile.open(bytes)).rasters([feature.size]))[0]);
  const createTiff = (level) => multiPageTiff(3, 1, [Uint8Array.of(0, 0, 90), Uint8Array.of(50, 0, level)]);
  const fingerprint = await extract(createTiff(10));
  expect(await extract(dicom(3, 1, Uint8Array.of(0, 0, 90, 50, 0, 10), { '00280008 IS': '2' }))).toEqual(
    fingerprint,
  );
  expect(await extract(createTiff(11))).not.toEqual(fingerprint);
});

test('a corrupted hyperstack gives pixels or a refusal', async () => {
  const pixels =
    '<Pixels DimensionOrder="XYZCT" SizeC="2" SizeZ="2" SizeT="1"><TiffData IFD="0" PlaneCount="4"/></Pixels>';
  const files = [HYPERSTACK, multiPageTiff(3, 1, [...PLANES, PLANES[0]], { 270: describeOme([pixels]) })];
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.nat(255)), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), changes, async (file, changes) => {
      const bytes = Buffer.from(file);
      for (const [offset, value] of changes) bytes[offset % file.length] = value;
      const outcome = await decode(bytes, {}, 8).catch((error) => error);
      if (!outcome.data)
        expect(`${outcome.code} ${outcome.stack}`).toMatch(/^(INVALID_IMAGE|LIMIT_EXCEEDED) /);
    }),
    { seed: 19, numRuns: 300 * Number(process.env.KOLMO_FUZZ ?? 1) },
  );
});
