import { WorkerPool } from '@kolmo/core/workers';
import { pairDistance, parseMeasure, seededRandom } from '@kolmo/distance';
import { encodeSketches, FIELDS } from '@kolmo/index';
import { SearchIndex } from '../src/index.js';
import { auto, Collection, featureOf, kindOf, range, upload } from './collection.js';

const workerPool = new WorkerPool({ threads: 2 });
const context = parseMeasure('context');
/** Context at a price that makes a query take a shortlist of 100. */
const costly = { ...context, pairMicroseconds: 1e5 };
const ALL = range(1, 420);
const sorted = (ids: number[]) => ids.toSorted((a, b) => a - b);

let large: Collection;
beforeAll(async () => {
  large = await Collection.of(workerPool, ALL);
});
afterAll(() => workerPool.close());

describe('a search', () => {
  test('works from the first image on, and finds each as soon as it is put', async () => {
    const collection = await Collection.of(workerPool, []);
    expect(await collection.ids({ like: [upload(1)] })).toEqual([]);
    for (const id of range(1, 12)) {
      await collection.put([id]);
      const found = await collection.ids({ like: [upload(id)] });
      expect([found[0], found.length]).toEqual([id, id]);
    }
    expect((await collection.ids({ like: [{ id: 1 }] })).slice(0, 2).map(kindOf)).toEqual([1, 1]);
  });

  test('fills each page and counts the images without a feature, also beyond the shortlist', async () => {
    const collection = await Collection.of(workerPool, range(1, 200));
    for (const id of range(2, 200)) if (id % 3 === 0) collection.unreadableIds.add(id);
    const query = {
      like: [{ id: 1 }],
      measure: { ...parseMeasure('rgb'), pairMicroseconds: 1e5 },
      first: 25,
    };
    const pages = await collection.pages(query);
    expect(pages.map(({ length }) => length)).toEqual([25, 25, 25, 25, 25, 8]);
    expect(sorted(pages.flat().map(({ id }) => id))).toEqual(range(2, 200).filter((id) => id % 3 !== 0));
    expect((await collection.index.search({ ...query, first: 200 })).unmeasuredCount).toBe(66);
  });

  test('puts its own kind first, with the exact context distances', async () => {
    const { matches, exact } = await large.index.search({ like: [{ id: 7 }], measure: auto, first: 40 });
    expect(exact).toBe(false);
    expect(matches.filter(({ id }) => id === 7 || kindOf(id) !== kindOf(7))).toEqual([]);
    expect(matches[9].distance).toBe(
      await pairDistance(context, featureOf(auto, 7), featureOf(auto, matches[9].id)),
    );
  });

  test('puts copies first, however many, and ranks the rest as an upload would', async () => {
    const collection = await Collection.of(workerPool, range(1, 130), (id) => (id > 100 ? 3 : id));
    const byKey = await collection.ids({ like: [{ id: 3 }], first: 60 });
    expect(byKey.slice(0, 30)).toEqual(range(101, 130));
    expect(await collection.ids({ like: [upload(3)], first: 61 })).toEqual([3, ...byKey]);
    const same = await Collection.of(workerPool, range(1, 9), () => 1);
    expect(await same.ids({ like: [{ id: 1 }] })).toEqual(range(2, 9));
  });

  test('is exact under context, and says when it re-ranked a shortlist', async () => {
    const others = ALL.slice(1);
    const distances = (await context.open(others.map((id) => featureOf(context, id)))).distances(
      featureOf(context, 1),
      Uint32Array.from(others.keys()),
    );
    const expected = others
      .map((id, at) => ({ id, distance: distances[at] }))
      .sort((a, b) => a.distance - b.distance);
    const search = (options: object) =>
      large.index.search({ like: [{ id: 1 }], measure: costly, first: 20, ...options });
    expect(await search({ measure: context })).toMatchObject({ matches: expected.slice(0, 20), exact: true });
    expect(await search({})).toMatchObject({ matches: expected.slice(0, 20), exact: false });
    expect(await search({ exact: true, first: 500 })).toMatchObject({ matches: expected, exact: true });
    for (const measure of [auto, costly]) {
      const pages = await large.pages({ like: [{ id: 1 }], measure, maxDistance: expected[44].distance });
      expect(pages.flat()).toMatchObject(expected.slice(0, 45));
    }
  });

  test.each([auto, context, costly])(
    'fills its pages under a filter that far images match',
    async (measure) => {
      const within = ALL.filter((id) => kindOf(id) === 4).slice(0, 25);
      const pages = await large.pages({ like: [{ id: 1 }], measure, within: { ids: within } });
      expect(pages.map(({ length }) => length)).toEqual([20, 5]);
      expect(sorted(pages.flat().map(({ id }) => id))).toEqual(within);
    },
  );

  test.each([auto, costly, parseMeasure('rgb:metric=mp'), parseMeasure('vector')])(
    'pages through every image once while others come and go and the projection is refitted',
    async (measure) => {
      const collection = await Collection.of(workerPool, ALL, undefined, [...large.index.save()]);
      let next = 1000;
      const churn = async () => {
        await collection.index.update({ removed: [next - 1] });
        await collection.put([next++, next++]);
        if (next === 1004) await collection.index.refit();
      };
      const ids = (await collection.pages({ like: [{ id: 1 }], measure, first: 90 }, churn))
        .flat()
        .map(({ id }) => id);
      expect(sorted(ids).filter((id) => id < 1000)).toEqual(ALL.slice(1));
      expect(new Set(ids).size).toBe(ids.length);
    },
  );

  test.each([auto, context, costly])('returns what an evaluation scores', async (measure) => {
    const queries = [5, 6, 11].map((id) => ({ example: { id } }));
    let next = 0;
    for await (const { ids } of large.index.rankAll({ measure, queries })) {
      const pages = await large.pages({ like: [queries[next++].example], measure, first: 130 });
      expect([...ids]).toEqual(pages.flat().map(({ id }) => id));
    }
    expect(next).toBe(3);
  });

  test('follows examples to like and to avoid', async () => {
    const both = await large.ids({ like: [{ id: 1 }, { id: 3 }], first: 150 });
    expect(new Set(both.map(kindOf))).toEqual(new Set([1, 3]));
    for (const [avoided, left] of [
      [6, 3],
      [8, 1],
    ]) {
      const found = await large.ids({ like: [{ id: 1 }, { id: 3 }], unlike: [{ id: avoided }], first: 60 });
      expect(new Set(found.map(kindOf))).toEqual(new Set([left]));
    }
    const [first, ...rest] = await large.ids({ like: [{ id: 1 }] });
    const avoiding = await large.ids({ like: [{ id: 1 }], unlike: [upload(first)], first: 300 });
    expect(avoiding.indexOf(first)).toBeGreaterThan(rest.length);
    await expect(
      large.ids({ like: [{ id: 1 }], unlike: [{ id: 2 }], measure: context }),
    ).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });
});

describe('an index', () => {
  const answers = (collection: Collection) =>
    Promise.all(
      [2, 9000].map(async (seed) =>
        (await collection.ids({ like: [upload(seed)], first: 400 })).map((id) => collection.seeds.get(id)),
      ),
    );

  test('answers the same whatever its ids, their order, its threads and its history', async () => {
    const single = new WorkerPool({ threads: 1 });
    const renamed = await Collection.of(
      single,
      ALL.map((id) => 5000 - id),
      (id) => 5000 - id,
    );
    expect(await answers(renamed)).toEqual(await answers(large));
    await single.close();

    const grown = await Collection.of(workerPool, range(300, 500));
    grown.index.save();
    expect(grown.index.needsRefit).toBe(false);
    await Promise.all([
      grown.index.refit(),
      grown.put(range(1, 150)),
      grown.index.refit(),
      grown.put(range(151, 299)),
    ]);
    await grown.index.update({ removed: range(421, 500) });
    expect(grown.index.needsRefit).toBe(true);
    await grown.index.refit();
    expect([grown.index.needsRefit, grown.index.needsSave]).toEqual([false, true]);
    expect(await answers(grown)).toEqual(await answers(large));
  });

  test('measures images that came after its features were loaded, and loads only those', async () => {
    const collection = await Collection.of(workerPool, ALL, undefined, [...large.index.save()]);
    await collection.ids({ like: [{ id: 1 }], measure: context });
    await collection.index.update({ put: [collection.entry(9, 1), collection.entry(500, 1)], removed: [6] });
    collection.loaded = 0;
    const found = await collection.ids({ like: [{ id: 1 }], measure: context, first: 500 });
    expect(found.slice(0, 2)).toEqual([9, 500]);
    expect(sorted(found)).toEqual([...ALL.slice(1).filter((id) => id !== 6), 500]);
    expect(collection.loaded).toBe(2);
  });

  test('measures the new content of an image that was replaced while its features were loading', async () => {
    const collection = await Collection.of(workerPool, ALL, undefined, [...large.index.save()]);
    collection.afterLoad = async () => {
      collection.afterLoad = undefined;
      await collection.index.update({ put: [collection.entry(9, 1)] });
    };
    await collection.ids({ like: [{ id: 1 }], measure: context });
    expect((await collection.ids({ like: [{ id: 1 }], measure: context }))[0]).toBe(9);
  });

  test('reopens from what it saved, and loads only what has changed since', async () => {
    const saved = [...large.index.save()];
    const same = await Collection.of(workerPool, ALL, undefined, saved);
    await same.index.refit();
    expect([same.loaded, same.index.needsSave]).toEqual([0, false]);
    expect(await answers(same)).toEqual(await answers(large));

    const changed = await Collection.of(workerPool, range(2, 421), (id) => (id === 9 ? 777 : id), saved);
    expect([changed.loaded, changed.index.size]).toEqual([2, 420]);
    expect((await changed.ids({ like: [upload(777)] }))[0]).toBe(9);
    expect(await changed.ids({ like: [upload(1)] })).not.toContain(1);
  });
});

test('a scan that threads share gives the pages of one thread', async () => {
  const [ROWS, random] = [250_000, seededRandom(3)];
  const noise = Float32Array.from(
    { length: ROWS + FIELDS.embedding.dimensions },
    () => (random() - 0.5) / 2.8,
  );
  const { dimensions } = FIELDS.embedding;
  const counts = new Float32Array();
  const sketches = encodeSketches(
    range(0, ROWS - 1).map((row) => ({ embedding: noise.subarray(row, row + dimensions), counts })),
  );
  const within = Uint32Array.from({ length: ROWS }, (_, row) => 1000 + row);
  const tags = new Uint32Array(3 * ROWS).map((_, at) => within[Math.floor(at / 3)]);
  const load = async (_: unknown, ids: readonly number[]) => ids.map((id) => featureOf(auto, 1 + (id % 50)));
  const answers = async (workerPool: WorkerPool) => {
    const index = (await SearchIndex.restore({ workerPool, load }, large.index.save()))!;
    // The threads first meet the store while it has no signs.
    await index.search({ like: [{ id: 7 }], measure: auto, first: 5 });
    await index.getSnapshot().space.index.putSketches(tags, sketches);
    const queries = [
      { measure: auto, within: { ids: within } },
      { measure: auto },
      { measure: costly },
      { measure: auto, first: 400 },
    ];
    return Promise.all(queries.map((query) => index.search({ like: [{ id: 5000 }], first: 20, ...query })));
  };
  const alone = new WorkerPool({ threads: 1 });
  const expected = await answers(alone).finally(() => alone.close());
  expect(expected.map(({ matches }) => matches.length)).toEqual([20, 20, 20, 400]);
  expect(await answers(workerPool)).toEqual(expected);
});
