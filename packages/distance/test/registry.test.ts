import * as fc from 'fast-check';
import { measures, parseMeasure, parseSweep } from '../src/index.js';
import { featureOf, paint, pictureTable, scene, scenes, table } from './support/scenes.js';

const defaults = measures.map(({ name }) => name);
const variants = [
  'gzip:size=16,join=seq|bytes|h|v|hi|vi|blocks,formula=max|ncd',
  'gzip:size=native,join=h|v|hi|vi|blocks,scan=v',
  'gzip:size=16,hash=classic,input=grey,formula=sum',
  'nrv:input=vector,join=h|bytes|blocks',
  'zstd:size=native,join=seq',
  'jpeg2000:size=native,join=h|vi,input=colour|grey',
  'jpeg2000:size=native,join=blocks,n=4',
  'jpeg:formula=ncd|sum,input=grey',
  'rgb:metric=cityblock|minkowski|chebyshev|cosine|mp',
  'lbp:metric=mp,p=0.5,sigma=1',
  'vector:metric=hddd,weight=all|paper|scaled|dimension',
].flatMap((sweep) => parseSweep(sweep).map(({ spec }) => spec));

const awkward = [
  scene(1, 1, 1),
  scene(2, 9, 4),
  scene(3, 1, 5000),
  scene(4, 5000, 1),
  paint(20, 20, () => [0, 0, 0]),
  paint(20, 20, () => [128, 128, 128]),
  paint(30, 20, () => [200, 30, 90]),
  scene(5),
];

function expectNearestToItself(distances: number[][]) {
  distances.forEach((row, query) => expect(row[query]).toBeLessThanOrEqual(Math.min(...row) + 1e-9));
}

describe.each([...defaults, ...variants])('%s', (spec) => {
  const measure = parseMeasure(spec);

  test('is finite on tiny, thin and flat pictures, and symmetric if it says so', async () => {
    const distances = await pictureTable(spec, awkward);
    expect(distances.flat().filter((distance) => !Number.isFinite(distance))).toEqual([]);
    const transposed = distances.map((_, query) => distances.map((row) => row[query]));
    if (measure.symmetric) expect(distances).toEqual(transposed);
    // These images have too few keypoints to align.
    else if (!measure.aligns) expect(distances).not.toEqual(transposed);
    if (defaults.includes(spec) && spec !== 'random') expectNearestToItself(distances);
  });

  test('gives a pair one distance, whatever else is asked and wherever its bytes lie', async () => {
    const features = [1, 2, 3].map((seed) => featureOf(measure, scene(seed)));
    const expected = await table(measure, features);
    const shared = features.map((feature) => {
      const copy = new Uint8Array(new SharedArrayBuffer(feature.length + 1), 1);
      copy.set(feature);
      return copy;
    });
    const scanner = await measure.open([shared[2], shared[1]], measure.fit?.(shared.toReversed()));
    expect([...scanner.distances(shared[0], Uint32Array.of(1))]).toEqual([expected[0][1]]);
    expect([...scanner.distances(shared[1], Uint32Array.of(0, 0))]).toEqual([expected[1][2], expected[1][2]]);
    expect(shared.map((feature) => Buffer.compare(feature, features[shared.indexOf(feature)]))).toEqual([
      0, 0, 0,
    ]);
  });

  test('opens on an empty collection', async () => {
    const scanner = await measure.open([], measure.fit?.([]));
    expect(scanner.distances(featureOf(measure, scene(1)), new Uint32Array())).toHaveLength(0);
  });
});

describe.each(defaults.filter((name) => name !== 'random'))('%s with its defaults', (name) => {
  test('puts a picture of any size nearest to itself', async () => {
    const property = fc.property(fc.array(scenes(150), { minLength: 3, maxLength: 3 }), async (pictures) =>
      expectNearestToItself(await pictureTable(name, pictures)),
    );
    await fc.assert(property, { seed: 1, numRuns: 4 });
  });

  test('puts a picture strictly nearer to itself than to others', async () => {
    const distances = await pictureTable(
      name,
      [1, 2, 3, 4].map((seed) => scene(seed, 160, 120)),
    );
    distances.forEach((row, query) =>
      expect(row.filter((distance) => distance <= row[query])).toHaveLength(1),
    );
  });
});

test.each([
  ['gzip:n=4', /"n".*join=blocks|join=blocks.*"n"/],
  ['gzip:join=blocks,n=8', /square number/],
  ['nrv:input=vector,size=32', /not resized/],
  ['zstd:input=vector,scan=v', /one row/],
  ['gzip:size=2000', /8 to 1024/],
  ['jpeg2000:join=seq', /h, v, hi, vi, or blocks/],
  ['rgb:p=1', /minkowski/],
  ['lbp:metric=minkowski,sigma=1', /metric=mp/],
  ['vector:metric=mp,weight=paper', /metric=hddd/],
])('%s is refused with the cause', (spec, cause) => {
  expect(() => parseMeasure(spec)).toThrow(
    expect.objectContaining({ code: 'INVALID_OPTION', message: expect.stringMatching(cause) }),
  );
});

test('measures whose features have one key extract the same bytes', () => {
  const seen = new Map<string, Uint8Array>();
  for (const measure of [...defaults, ...variants].map(parseMeasure)) {
    const feature = featureOf(measure, scene(1));
    expect(Buffer.compare(feature, seen.get(measure.feature.key) ?? feature)).toBe(0);
    seen.set(measure.feature.key, feature);
  }
});
