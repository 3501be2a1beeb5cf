import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { measures } from '@kolmo/distance';
import { base64, colours, picture, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const HEADER = 'P6\n24 24\n255\n'.length;
const TOP = { left: 0, top: 0, width: 1, height: 0.5 };
const BOTTOM = { ...TOP, top: 0.5 };
const kindOf = (key: string) => key.split('/')[0];
const kinds = (keys: string[]) => [...new Set(keys.map(kindOf))].sort();
const byKey = (...keys: string[]) => keys.map((key) => ({ key }));

/** One picture above another. */
const stacked = (top: number, bottom: number) =>
  Buffer.concat([
    Buffer.from('P6\n24 48\n255\n'),
    ...[top, bottom].map((seed) => picture(seed).subarray(HEADER)),
  ]).toString('base64');

async function imported(name: string, count: number, labelled = true) {
  await server.createCollection(name);
  const folder = await writeFiles(join(server.store.folder, name), colours(count));
  await server.importFolder(name, folder, `labelsFromFolders: ${labelled}`);
  return folder;
}

async function similar(variables: object, fields = '') {
  const { nodes } = await server.ask(
    `query ($collection: String! = "search", $to: Example!, $like: [Example!], $unlike: [Example!], $region: Region,
        $measure: String, $first: Int = 100, $maxDistance: Float) {
      similar(collection: $collection, to: $to, like: $like, unlike: $unlike, region: $region, measure: $measure,
        first: $first, maxDistance: $maxDistance) { nodes { distance image { key } ${fields} } } }`,
    variables,
  );
  return nodes.map(({ image, ...rest }) => ({ key: image.key, ...rest }));
}
const keys = async (variables: object): Promise<string[]> => (await similar(variables)).map(({ key }) => key);

const label = (collection: string, keys: string[], add: string[], remove: string[] = []) =>
  server.ask(
    `mutation ($collection: String!, $keys: [String!], $add: [String!], $remove: [String!]) {
      labelImages(collection: $collection, images: { keys: $keys }, add: $add, remove: $remove) { id } }`,
    { collection, keys, add, remove },
  );
const undo = (collection: string, id: string) =>
  server.ask(`mutation { undoEdit(collection: "${collection}", id: ${id}) { restoredCount } }`);
const labelled = async (collection: string) =>
  Object.entries(await server.labels(collection)).filter(([, labels]) => labels.length > 0);

describe('search', () => {
  const to = { key: 'red/0.ppm' };
  beforeAll(async () => {
    await imported('search', 30);
    await server.putImages('search', [{ key: 'both', base64: stacked(1, 2) }]);
  });

  test('further examples bring their kind in, and stay out of the results', async () => {
    expect(kinds(await keys({ to, first: 9 }))).toEqual(['red']);
    const found = await keys({
      to,
      like: [{ key: 'blue/2.ppm' }, { base64: base64(101) }],
      measure: 'context',
    });
    expect(kinds(found.slice(0, 18))).toEqual(['blue', 'red']);
    expect(found).toHaveLength(29);
  });

  test('an unliked example sends its kind down', async () => {
    const ahead = async (unlike: string) =>
      kinds(await keys({ to, like: byKey('blue/2.ppm'), unlike: byKey(unlike), first: 5 }));
    expect(await ahead('red/3.ppm')).toEqual(['blue']);
    expect(await ahead('blue/5.ppm')).toEqual(['red']);
  });

  test.each([
    [{ unlike: byKey('green/1.ppm'), measure: 'context' }, 'INVALID_OPTION', /auto/],
    [{ unlike: byKey('green/1.ppm'), maxDistance: 0.5 }, 'INVALID_OPTION', /distance/i],
    [{ unlike: [to] }, 'BAD_USER_INPUT', /both liked and unliked/],
    [{ like: byKey('nowhere') }, 'UNKNOWN_IMAGE', /nowhere/],
    [{ like: Array(100).fill(to) }, 'LIMIT_EXCEEDED', /100 examples/],
    [{ region: { ...BOTTOM, height: 0.6 } }, 'INVALID_OPTION', /inside the image/],
    [{ measure: 'tuned' }, 'NOT_TUNED', /has not been tuned/],
  ])('a search that cannot be answered says why (%#)', async (more, code, message) => {
    await expect(keys({ to, ...more })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });

  test('a region finds what is in it, stored or uploaded, and never its own image', async () => {
    const top = await similar({ to: { key: 'both' }, region: TOP, measure: 'context' });
    expect(top[0]).toEqual({ key: 'green/1.ppm', distance: 0 });
    expect(top.map(({ key }) => key)).not.toContain('both');
    const uploaded = await keys({ to: { base64: stacked(1, 2) }, region: BOTTOM });
    expect(kinds(uploaded.slice(0, 10))).toEqual(['blue']);
    expect(uploaded).toContain('both');
  });

  test('an exact scan under auto takes a region and further examples, and orders by distance', async () => {
    const asked = { to: { key: 'both' }, region: TOP, like: [{ base64: base64(99) }] };
    const { id } = await server.ask(
      `mutation ($to: Example!, $region: Region, $like: [Example!]) {
        startExactScan(collection: "search", to: $to, region: $region, like: $like) { id } }`,
      asked,
    );
    await server.job(id);
    const { matches } = await server.ask(`{ job(id: ${id}) { matches { exact nodes { image { key } } } } }`);
    expect(matches.exact).toBe(true);
    expect(matches.nodes.map(({ image }) => image.key)).toEqual(await keys({ ...asked, measure: 'context' }));
  });

  test('shares are those of the nearest example, and cost no statement a row', async () => {
    const SHARES = 'shares { colour texture layout }';
    const sharesOf = async (key: string, variables: object) =>
      (await similar(variables, SHARES)).find((match) => match.key === key).shares;
    const [red, green] = [await sharesOf('red/3.ppm', { to }), await sharesOf('green/1.ppm', { to })];
    expect(green.colour + green.texture + green.layout).toBeCloseTo(1, 9);
    expect(green.colour).toBeGreaterThan(red.colour);
    expect(await sharesOf('red/3.ppm', { to: { key: 'blue/2.ppm' }, like: [to] })).toEqual(red);
    expect(await sharesOf(to.key, { to: { base64: base64(0) } })).toEqual({
      colour: 0,
      texture: 0,
      layout: 0,
    });
    expect(await sharesOf('red/3.ppm', { to, measure: 'random' })).toBeNull();
    const { statements } = await server.cost(() => similar({ to, first: 30 }, SHARES));
    expect(statements.length).toBeLessThan(30);
  });

  test('a pair has the distance that a search gives it, or the reason why it has none', async () => {
    const all = await server.ask(
      '{ distances(collection: "search", from: "red/0.ppm", to: "blue/2.ppm") { measure distance error { code } } }',
    );
    expect(all.map(({ measure }) => measure)).toEqual(measures.map(({ name }) => name));
    for (const measure of ['auto', 'lbp']) {
      const { distance } = (await similar({ to, measure })).find(({ key }) => key === 'blue/2.ppm');
      expect(all).toContainEqual({ measure, distance: expect.closeTo(distance, 9), error: null });
    }
    expect(all).toContainEqual({ measure: 'tuned', distance: null, error: { code: 'NOT_TUNED' } });
    expect(all).toContainEqual({ measure: 'vector', distance: null, error: { code: 'NO_FEATURE' } });
    expect(
      await server.ask(
        '{ distances(collection: "search", from: "both", to: "both", measures: ["rgb:metric=mp"]) { error { code } } }',
      ),
    ).toEqual([{ error: { code: 'NEEDS_COLLECTION' } }]);
  });

  test('a region of a file that is gone says so', async () => {
    await rm(join(server.store.folder, 'search', 'red/27.ppm'));
    await expect(keys({ to: { key: 'red/27.ppm' }, region: TOP })).rejects.toMatchObject({
      code: 'NO_FEATURE',
    });
  });
});

describe('suggestions', () => {
  const suggestions = (more = '') =>
    server.ask(
      `{ labelSuggestions(collection: "review", first: 100 ${more}) { totalCount nodes { label confidence image { key } } } }`,
    );
  beforeAll(() => imported('review', 45, false));

  test('they need two labels, follow each answer, and are no labels until accepted', async () => {
    await expect(suggestions()).rejects.toMatchObject({ code: 'TOO_FEW_LABELS' });
    await label('review', ['red/0.ppm', 'red/3.ppm'], ['red']);
    await label('review', ['green/1.ppm', 'green/4.ppm'], ['green']);
    // It has never seen a blue one, so that is what it asks about.
    const { image } = (await suggestions()).nodes[0];
    expect(kindOf(image.key)).toBe('blue');
    await label('review', [image.key], ['blue']);

    const { totalCount, nodes } = await suggestions();
    expect(totalCount).toBe(40);
    expect(nodes.map(({ label }) => label)).toEqual(nodes.map(({ image }) => kindOf(image.key)));
    expect((await suggestions('offset: 38')).nodes).toEqual(nodes.slice(38));
    expect(await labelled('review')).toHaveLength(5);

    await server.putImages('review', [{ key: 'red/new', base64: base64(300) }]);
    expect((await suggestions()).nodes).toContainEqual(
      expect.objectContaining({ label: 'red', image: { key: 'red/new' } }),
    );
  });

  test('accepting above a confidence is one step, which undo takes back', async () => {
    const { nodes } = await suggestions();
    const least = nodes.map(({ confidence }) => confidence).sort((a, b) => a - b)[20];
    const sure = nodes.filter(({ confidence }) => confidence >= least);
    expect(sure.length).toBeLessThan(nodes.length);
    expect((await suggestions(`minConfidence: ${least}`)).totalCount).toBe(sure.length);
    const accept = (minConfidence: number) =>
      server.ask(
        `mutation { acceptSuggestions(collection: "review", minConfidence: ${minConfidence}) { id } }`,
      );
    const { id } = await accept(least);
    const after = await labelled('review');
    expect(after).toHaveLength(5 + sure.length);
    expect(after).toEqual(expect.arrayContaining(sure.map(({ image, label }) => [image.key, [label]])));
    await undo('review', id);
    expect(await labelled('review')).toHaveLength(5);
    await expect(accept(90)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });

  test('classify names a known kind for a reader, and an unknown one becomes a candidate class', async () => {
    await imported('open', 45, false);
    const keysOf = (kind: string) => Object.keys(colours(45)).filter((key) => kindOf(key) === kind);
    const reader = await server.createKey('classifier', 'reader');
    const classify = (image: object) =>
      server.ask(
        'query ($image: Example!) { classify(collection: "open", image: $image) { label confidence } }',
        { image },
        reader,
      );
    await expect(classify({ base64: base64(300) })).rejects.toMatchObject({ code: 'TOO_FEW_LABELS' });
    for (const kind of ['red', 'green']) await label('open', keysOf(kind).slice(0, 8), [kind]);

    const [red, blue] = [await classify({ base64: base64(300) }), await classify({ base64: base64(302) })];
    expect([red.label, blue.label]).toEqual(['red', null]);
    expect([red.confidence > 0.5, blue.confidence < 0.5]).toEqual([true, true]);
    await expect(classify({ vector: [1] })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });

    const candidates = () =>
      server.ask('{ newClassCandidates(collection: "open") { id images(first: 45) { key } } }');
    const [{ id, images }] = await candidates();
    expect(kinds(images.map(({ key }) => key))).toEqual(['blue']);
    await server.ask(`mutation { labelCluster(collection: "open", id: "${id}", label: "blue") { id } }`);
    expect((await classify({ base64: base64(302) })).label).toBe('blue');
  });

  test('a wrong label is doubted, until a person confirms it', async () => {
    await imported('doubted', 45);
    const doubts = async () =>
      (await server.ask('{ labelDoubts(collection: "doubted") { nodes { label likelier image { key } } } }'))
        .nodes;
    expect(await doubts()).toEqual([]);
    await label('doubted', ['red/6.ppm'], ['blue'], ['red']);
    expect(await doubts()).toEqual([{ label: 'blue', likelier: 'red', image: { key: 'red/6.ppm' } }]);
    const { id } = await server.ask(
      'mutation { labelImages(collection: "doubted", images: { keys: ["red/6.ppm"] }, add: ["blue"], origin: CONFIRMED) { id } }',
    );
    expect(await doubts()).toEqual([]);
    await server.ask(`mutation { undoEdit(collection: "doubted", id: ${id}) { restoredCount } }`);
    expect(await doubts()).toHaveLength(1);
  });

  test('naming a cluster labels all but its strays, and leaves the other clusters as they are', async () => {
    await imported('clustered', 30, false);
    const clusters = () =>
      server.ask(
        '{ clusters(collection: "clustered", count: 3) { id imageCount images(first: 30) { key } } }',
      );
    const before = await clusters();
    const members = before.map(({ images }) => images.map(({ key }) => key));
    expect(members.map(kinds).sort()).toEqual([['blue'], ['green'], ['red']]);
    const name = (id: string) =>
      server.ask(
        `mutation { labelCluster(collection: "clustered", id: "${id}", label: "one", except: ["${members[0][9]}"]) { id } }`,
      );
    const { id } = await name(before[0].id);
    expect((await labelled('clustered')).map(([key]) => key).sort()).toEqual(members[0].slice(0, 9).sort());
    expect(await clusters()).toEqual([
      ...before.slice(1),
      { ...before[0], imageCount: 1, images: byKey(members[0][9]) },
    ]);
    await undo('clustered', id);
    expect(await clusters()).toEqual(before);

    await server.ask(`mutation { deleteImage(collection: "clustered", key: "${members[0][0]}") }`);
    await name(before[0].id);
    expect((await labelled('clustered')).map(([key]) => key).sort()).toEqual(members[0].slice(1, 9).sort());
    await expect(name('3-0123456789abcdef')).rejects.toMatchObject({ code: 'UNKNOWN_CLUSTER' });
  });
});

test('tuning learns `tuned` from labels, leaves `auto` alone, and outlasts a restart', async () => {
  await imported('tuned', 60, false);
  const tune = async () =>
    server.job((await server.ask('mutation { startTuning(collection: "tuned") { id } }')).id);
  const adopt = () =>
    server.ask('mutation { setDefaultMeasure(collection: "tuned", measure: "tuned") { name } }');
  expect((await tune()).error.code).toBe('TOO_FEW_LABELS');
  await expect(adopt()).rejects.toMatchObject({ code: 'NOT_TUNED' });

  const asked = { collection: 'tuned', to: { key: 'red/0.ppm' } };
  const auto = await keys(asked);
  const all = Object.keys(colours(60));
  // Only the labels can tell which other colour belongs with red.
  const tuneWith = async (partner: string) => {
    const together = (key: string) => ['red', partner].includes(kindOf(key));
    await label('tuned', all.filter(together), ['a'], ['b']);
    await label(
      'tuned',
      all.filter((key) => !together(key)),
      ['b'],
      ['a'],
    );
    expect((await tune()).state).toBe('SUCCEEDED');
    expect(kinds(await keys({ ...asked, measure: 'tuned', first: 39 }))).toEqual([partner, 'red']);
    const { tuning } = await server.ask(
      '{ collection(name: "tuned") { tuning { labelCount imageCount heldOut { auto tuned gain } } } }',
    );
    const { auto, tuned, gain } = tuning.heldOut;
    expect(tuning).toMatchObject({ labelCount: 2, imageCount: 60, heldOut: { gain: tuned - auto } });
    return gain;
  };
  // `auto` can be right about one of the two at most.
  expect(Math.max(await tuneWith('green'), await tuneWith('blue'))).toBeGreaterThan(0);
  expect(await keys(asked)).toEqual(auto);

  await adopt();
  const tuned = await keys({ ...asked, measure: 'tuned' });
  await server.stop();
  await server.start();
  expect(await keys(asked)).toEqual(tuned);
});
