import { createHash } from 'node:crypto';
import { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure, seededRandom, type Measure, type RasterFeature } from '@kolmo/distance';
import sharp, { type Sharp } from 'sharp';
import { drawShapes } from '../../distance/test/support/shapes.js';
import { SearchIndex, type Query } from '../src/index.js';
import { auto, Collection, kindOf, range, upload } from './collection.js';

const workerPool = new WorkerPool({ threads: 2 });
afterAll(() => workerPool.close());

describe('scores', () => {
  let collection: Collection;
  beforeAll(async () => {
    collection = await Collection.of(workerPool, range(1, 250));
  });

  test.each(['auto', 'context', 'rgb:metric=mp'])(
    'under %s never rise, and do not depend on the page size',
    async (spec) => {
      const query = { like: [upload(1001)], measure: parseMeasure(spec) };
      const matches = (await collection.pages({ ...query, first: 37 })).flat();
      expect(matches).toEqual((await collection.index.search({ ...query, first: 250 })).matches);
      const scores = matches.map(({ score }) => score);
      expect(scores).toEqual(scores.toSorted((a, b) => b - a));
      expect([scores[0] <= 1, scores.at(-1)! >= 0, matches.at(-1)!.verdict]).toEqual([true, true, 'WEAK']);

      const minScore = scores[9];
      const pages = await collection.pages({ ...query, minScore, first: 4 });
      expect(pages.flat()).toEqual(matches.filter(({ score }) => score >= minScore));
      expect(pages.at(-1)).not.toEqual([]);
    },
  );

  test('similar matches are of the same kind, and a black frame or noise has none', async () => {
    const { matches } = await collection.index.search({
      like: [upload(1001)],
      measure: auto,
      first: 250,
      minScore: 0.5,
    });
    expect(new Set(matches.map(({ id }) => kindOf(id)))).toEqual(new Set([1]));
    for (const random of [() => 0, seededRandom(1)]) {
      const raster = { width: 24, height: 24, data: new Uint8Array(24 * 24 * 3).map(() => 256 * random()) };
      const example = {
        hash: '0'.repeat(64),
        feature: async ({ feature }: Measure) => (feature as RasterFeature).extract(raster),
      };
      expect(await collection.ids({ like: [example], minScore: 0.5 })).toEqual([]);
    }
  });

  test.each([-0.1, 1.1, NaN])('minScore %d is refused', async (minScore) => {
    await expect(collection.ids({ like: [{ id: 1 }], minScore })).rejects.toMatchObject({
      code: 'INVALID_OPTION',
    });
  });
});

describe('copies', () => {
  const signatures: Uint8Array[] = [];
  const files: Buffer[] = [];
  const load = async (_: Measure, ids: readonly number[]) => ids.map((id) => signatures[id - 1]);
  const toEntry = (id: number) => ({
    id,
    hash: createHash('sha256')
      .update(signatures[id - 1])
      .digest('hex'),
  });
  let index: SearchIndex;

  async function extractSignature(image: Sharp) {
    const file = await image.jpeg({ quality: 80 }).toBuffer();
    const { data, info } = await sharp(file).raw().toBuffer({ resolveWithObject: true });
    return (auto.feature as RasterFeature).extract({ ...info, data });
  }
  const toUpload = (signature: Uint8Array) => ({ hash: '0'.repeat(64), feature: async () => signature });
  const listCopies = async (query: Partial<Query> & Pick<Query, 'like'>, searched = index) =>
    (await searched.search({ measure: auto, first: 20, minScore: 0.95, ...query })).matches.map(
      ({ id }) => id,
    );

  beforeAll(async () => {
    for (const seed of range(1, 70)) {
      files.push(await drawShapes(seed, 96, 72));
      signatures.push(await extractSignature(sharp(files.at(-1))));
    }
    index = await SearchIndex.open({ workerPool, load, entries: range(1, 70).map(toEntry) });
  });

  test.each(range(0, 7))('in orientation %d come first, also in grey', async (orientation) => {
    for (const isGrey of [false, true]) {
      const image = sharp(files[orientation])
        .rotate(90 * (orientation % 4))
        .flop(orientation >= 4)
        .greyscale(isGrey);
      expect(await listCopies({ like: [toUpload(await extractSignature(image))] })).toEqual([
        orientation + 1,
      ]);
    }
  });

  test('follow writes and filters, and outlast saving', async () => {
    const id = signatures.push(await extractSignature(sharp(files[0]).rotate(90).greyscale()));
    await index.update({ put: [toEntry(id)] });
    const like = [{ id: 1 }];
    expect(await listCopies({ like })).toEqual([id]);
    expect(
      await listCopies({ like }, (await SearchIndex.restore({ workerPool, load }, index.save()))!),
    ).toEqual([id]);
    expect(await listCopies({ like, within: { ids: range(2, 70) } })).toEqual([]);
    const { matches } = await index.search({ like, measure: auto, first: 100 });
    expect(matches.filter((match) => match.id === id)).toHaveLength(1);

    signatures[id - 1] = await extractSignature(sharp(await drawShapes(500, 96, 72)));
    await index.update({ put: [toEntry(id)] });
    expect(await listCopies({ like })).toEqual([]);
  });
});
