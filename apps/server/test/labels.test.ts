import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { seededRandom } from '@kolmo/distance';
import { base64, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { createTruthFixture } from './support/truth.js';

const server = sharedServer();
const KEYS = ['a', 'b', 'c', 'd'];

test('an undo takes back only what its step changed, and keeps what a later step has set', async () => {
  const truth = await createTruthFixture(server, 'two', KEYS);
  const first = await truth.label(['a', 'b', 'b'], 'add: ["cat"]');
  const second = await truth.label(['b', 'c'], 'add: ["cat"]');
  const { name } = await server.ask('{ viewer { name } }');
  expect(first).toMatchObject({ summary: 'Added “cat” to 2 images', author: name, changeCount: 2 });
  expect(second.changeCount).toBe(1);

  expect(await truth.undo(first)).toEqual({ restoredCount: 1, keptCount: 1 });
  expect(await truth.undo(first)).toEqual({ restoredCount: 0, keptCount: 0 });
  expect(await truth.labels()).toEqual({ a: [], b: ['cat'], c: ['cat'], d: [] });
  await truth.undo(second);
  expect(await truth.keys({ unlabelled: true })).toBe('a,b,c,d');
  expect((await truth.label(['d'], 'remove: ["cat"]')).id).toBeNull();
  expect((await truth.read('edits { nodes { id undoneBy } }')).edits.nodes).toEqual(
    [second, first].map(({ id }) => ({ id, undoneBy: name })),
  );
});

test('after any steps and undos, the labels are those of the remaining steps alone', async () => {
  const truth = await createTruthFixture(server, 'model', KEYS);
  const random = seededRandom(7);
  const pick = (count: number) => Math.floor(random() * count);
  // An image that lacks a label has nothing to remove, so every pair starts with a step of its own.
  await truth.label(KEYS, 'add: ["x", "y"]');
  const steps: { id: string; keys: string[]; name: string; adds: boolean }[] = [];
  const has = (key: string, name: string) =>
    steps.findLast((step) => step.name === name && step.keys.includes(key))?.adds ?? true;
  for (let round = 0; round < 50; round++) {
    if (steps.length > 2 && random() < 0.4) await truth.undo(steps.splice(pick(steps.length), 1)[0]);
    else {
      const step = { keys: [KEYS[pick(4)], KEYS[pick(4)]], name: 'xy'[pick(2)], adds: random() < 0.5 };
      const { id } = await truth.label(step.keys, `${step.adds ? 'add' : 'remove'}: ["${step.name}"]`);
      expect(id === null).toBe(step.keys.every((key) => has(key, step.name) === step.adds));
      if (id !== null) steps.push({ ...step, id });
    }
    expect(await truth.labels()).toEqual(
      Object.fromEntries(KEYS.map((key) => [key, ['x', 'y'].filter((name) => has(key, name))])),
    );
    expect((await truth.counts()).x).toBe(KEYS.filter((key) => has(key, 'x')).length);
    const bare = KEYS.filter((key) => !has(key, 'x') && !has(key, 'y'));
    expect(await truth.keys({ unlabelled: true })).toBe(bare.join());
  }
});

test('the count of unlabelled images follows merges and deletions, and an offset skips within a filter', async () => {
  const truth = await createTruthFixture(server, 'tally', KEYS);
  const unlabelled = async () => (await truth.read('unlabelledCount')).unlabelledCount;
  await truth.label(['a', 'b'], 'add: ["x", "y"]');
  await truth.label(['d'], 'add: ["z"]');
  await truth.step('mergeLabels', 'names: ["x", "y"], into: "w"');
  expect(await unlabelled()).toBe(KEYS.length - 3);
  const from = async (offset: number) =>
    (await truth.read(`images(offset: ${offset}, filter: { unlabelled: false }) { nodes { key } }`)).images
      .nodes;
  expect([await from(2), await from(3), await from(4)]).toEqual([[{ key: 'd' }], [], []]);
  const deletion = await truth.step('deleteLabel', 'name: "w"');
  expect(await unlabelled()).toBe(KEYS.length - 1);
  await truth.undo(deletion);
  await truth.call('deleteImages', 'images: { keys: ["a", "c"] }', '');
  expect(await unlabelled()).toBe(KEYS.length - 4);
});

test('an image cannot gather more labels over several steps than one step may give it', async () => {
  const truth = await createTruthFixture(server, 'crowded', ['a']);
  await truth.label(['a'], `add: ${JSON.stringify(Array.from({ length: 1000 }, (_, at) => `${at}`))}`);
  await expect(truth.label(['a'], 'add: ["more"]')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  expect((await truth.label(['a'], 'add: ["more"], remove: ["0"]')).changeCount).toBe(2);
});

test('steps that arrive at once all count', async () => {
  const truth = await createTruthFixture(server, 'race', KEYS);
  const steps = await Promise.all(
    Array.from({ length: 8 }, (_, at) => truth.label(KEYS, `add: ["shared", "own ${at}"]`)),
  );
  await Promise.all(steps.slice(1).map(truth.undo));
  expect(await truth.counts()).toEqual({ shared: 4, 'own 0': 4 });
});

test('a label is created, coloured, renamed, merged and deleted, and each is undone', async () => {
  const truth = await createTruthFixture(server, 'manage', KEYS);
  await truth.label(['a', 'b'], 'add: ["cat"], origin: SUGGESTED');
  await truth.label(['b', 'c'], 'add: ["kitten"]');
  const state = () =>
    truth.read(
      'unlabelledCount labels { id name colour imageCount suggestedCount } images { nodes { labels suggestedLabels } }',
    );
  const states = [];
  const steps = [];
  for (const [field, args] of [
    ['createLabel', 'name: " dog ", colour: "#ABCDEF"'],
    ['setLabelColour', 'name: "cat", colour: "#102030"'],
    ['renameLabel', 'name: "kitten", to: "young"'],
    ['mergeLabels', 'names: ["cat", "young"], into: "feline"'],
    ['deleteLabel', 'name: "feline"'],
  ]) {
    states.push(await state());
    steps.push(await truth.step(field, args));
  }
  expect(states[4]).toMatchObject({
    unlabelledCount: 1,
    labels: [
      { name: 'dog', colour: '#abcdef' },
      { name: 'feline', imageCount: 3, suggestedCount: 1 },
    ],
  });
  const again = await truth.step('createLabel', 'name: "feline"');
  await expect(truth.undo(steps[4])).rejects.toMatchObject({ code: 'NAME_TAKEN' });
  await expect(truth.step('renameLabel', 'name: "dog", to: "feline"')).rejects.toThrow(/merge/);
  await expect(truth.step('setLabelColour', 'name: "dog", colour: "url(x)"')).rejects.toThrow(/#3b82f6/);
  await truth.undo(again);
  states.push(await state());
  for (let index = steps.length - 1; index >= 0; index--) {
    await truth.undo(steps[index]);
    expect(await state()).toEqual(states[index]);
  }
  for (const [index, { id }] of steps.entries()) {
    await truth.step('redoEdit', `id: ${id}`);
    expect(await state()).toEqual(states[index + 1]);
    expect((await truth.step('redoEdit', `id: ${id}`)).id).toBeNull();
  }
});

test('a label id follows a rename and a merge, letter case can be ignored, and expected labels are checked', async () => {
  const truth = await createTruthFixture(server, 'requests', KEYS);
  await truth.label(['a'], 'add: ["kitten", "gone"]');
  const [gone, kitten] = (await truth.read('labels { id }')).labels.map(({ id }: any) => `addIds: ["${id}"]`);
  await truth.step('deleteLabel', 'name: "gone"');
  await expect(truth.label(['b'], gone)).rejects.toMatchObject({ code: 'UNKNOWN_LABEL' });
  await truth.step('renameLabel', 'name: "kitten", to: "young"');
  await truth.label(['b'], kitten);
  await truth.step('mergeLabels', 'names: ["young"], into: "cat"');
  await truth.label(['c'], kitten);
  await truth.label(['d'], 'add: ["Cat"], ignoreCase: true, expectedLabels: []');
  await expect(truth.label(['d'], 'add: ["dog"], expectedLabels: []')).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringContaining('it has “cat”'),
  });
  expect(await truth.counts()).toEqual({ cat: 4 });
});

test('filters narrow the gallery, a search and a selection', async () => {
  const truth = await createTruthFixture(server, 'filters', KEYS);
  await truth.step('labelEach', 'images: [{ key: "a", add: ["x", "y"] }, { key: "b", add: ["x"] }]');
  await truth.label(['c'], 'add: ["y"], origin: SUGGESTED');
  await truth.step(
    'setMetadata',
    'images: { keys: ["a", "b"] }, metadata: { site: "north", at: { depth: 3 } }',
  );
  const merge = await truth.step(
    'setMetadata',
    'images: { filter: {}, except: ["a", "d"] }, metadata: { at: { depth: 9 }, site: null }, merge: true',
  );
  for (const [filter, keys] of [
    [{ labels: ['x', 'y'] }, 'a,b,c'],
    [{ labels: ['none'] }, ''],
    [{ allLabels: ['x', 'y', 'x'] }, 'a'],
    [{ allLabels: ['x', 'none'] }, ''],
    [{ withoutLabels: ['x'] }, 'c,d'],
    [{ labels: ['x'], withoutLabels: ['y'] }, 'b'],
    [{ unlabelled: true }, 'd'],
    [{ suggested: true }, 'c'],
    [{ keys: ['d', 'gone'] }, 'd'],
    [{ metadata: { site: 'north' } }, 'a'],
    [{ metadataRanges: [{ path: ['at', 'depth'], min: 4 }] }, 'b,c'],
    [{ metadataRanges: [{ path: ['site'], max: 4 }] }, ''],
  ] as const) {
    expect([filter, await truth.keys(filter)]).toEqual([filter, keys]);
  }
  expect((await server.similar('filters', { key: 'a' }, { filter: { unlabelled: true } })).keys).toEqual([
    'd',
  ]);
  await truth.undo(merge);
  expect(await truth.keys({ metadata: { site: 'north' } })).toBe('a,b');

  await expect(truth.call('deleteImages', 'images: {}', '')).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
  });
  await expect(truth.label(['d', 'gone'], 'add: ["z"]')).rejects.toMatchObject({ code: 'UNKNOWN_IMAGE' });
  const removal = await truth.label(['a', 'c'], 'remove: ["y"]');
  expect(await truth.call('deleteImages', 'images: { filter: { labels: ["x"] }, except: ["b"] }', '')).toBe(
    1,
  );
  await truth.undo(removal);
  expect(await truth.counts()).toEqual({ x: 1, y: 1 });
});

test("a label's pages are in the order of the keys, also after a file has moved", async () => {
  const folder = await writeFiles(join(server.store.folder, 'moved'), {
    'x/a.ppm': 0,
    'x/B.ppm': 1,
    'x/c.ppm': 2,
  });
  await server.importFolder(await server.createCollection('moved'), folder);
  await rename(join(folder, 'x/c.ppm'), join(folder, 'x/A1.ppm'));
  await server.importFolder('moved', folder);
  const page = async (more: string) =>
    (
      await server.ask(
        `{ collection(name: "moved") { images(first: 2, filter: { labels: ["x"] } ${more}) { nodes { key } pageInfo { endCursor } } } }`,
      )
    ).images;
  const first = await page('');
  expect(first.nodes).toEqual([{ key: 'x/A1.ppm' }, { key: 'x/B.ppm' }]);
  expect((await page(`after: "${first.pageInfo.endCursor}"`)).nodes).toEqual([{ key: 'x/a.ppm' }]);
});

test('the labels of an upload are a step, unless they change nothing', async () => {
  const truth = await createTruthFixture(server, 'uploads', ['a']);
  for (const labels of [
    ['old', 'kept'],
    ['new', 'kept'],
    ['new', 'kept'],
  ])
    await server.putImages('uploads', [{ key: 'a', base64: base64(0), labels }]);
  const { nodes } = (await truth.read('edits { nodes { id author changeCount } }')).edits;
  expect(nodes).toMatchObject([{ author: expect.any(String), changeCount: 2 }, { changeCount: 2 }]);
  await truth.undo(nodes[0]);
  expect(await truth.counts()).toEqual({ kept: 1, old: 1 });
});

test('a pool holds the unjudged top results of every measure once', async () => {
  const truth = await createTruthFixture(server, 'pool', [...'abcdefghi']);
  const measures = ['context', 'rgb'];
  const pool = async (more = '') =>
    (
      await server.ask(
        `{ judgementPool(collection: "pool", query: "a", measures: ${JSON.stringify(measures)}, depth: 3 ${more}) { image { key } grade } }`,
      )
    ).map(({ image, grade }: any) => [image.key, grade]);
  const tops = await Promise.all(
    measures.map((measure) => server.similar('pool', { key: 'a' }, { measure, first: 3 })),
  );
  const keys = (await pool()).map(([key]: string[]) => key);
  expect(keys.toSorted()).toEqual([...new Set(tops.flatMap((top) => top.keys))].sort());

  await truth.step('judge', `judgements: [{ query: "a", key: "${keys[0]}", grade: 0 }]`);
  const regrade = await truth.step('judge', `judgements: [{ query: "a", key: "${keys[0]}", grade: 2 }]`);
  expect((await pool()).map(([key]: string[]) => key)).toEqual(keys.slice(1));
  expect(
    (await truth.read('judgedQueries { nodes { key judgedCount relevantCount } }')).judgedQueries.nodes,
  ).toEqual([{ key: 'a', judgedCount: 1, relevantCount: 1 }]);
  await truth.undo(regrade);
  expect((await pool('includeJudged: true'))[0]).toEqual([keys[0], 0]);
});

test('no step and no page needs more statements or parameters for more images', async () => {
  const costs = [];
  for (const size of [3, 60]) {
    const keys = Array.from({ length: size }, (_, at) => `${at}.ppm`);
    const truth = await createTruthFixture(server, `size ${size}`, keys);
    const { statements } = await server.cost(async () => {
      await truth.undo(await truth.label(keys, 'add: ["x"]'));
      await truth.importFile(
        [
          'file,label,group',
          ...keys.map((key) => `${key},l${key[0]}${key[1]}x,g${key.length + parseInt(key)}`),
        ].join('\n'),
      );
      await truth.step(
        'judge',
        `judgements: [${keys.map((key) => `{ query: "${key}", key: "0.ppm", grade: 1 }`)}]`,
      );
      await truth.read(`unlabelledCount labels { colour suggestedCount } edits { nodes { summary } }
        images(filter: { unlabelled: false }) { totalCount nodes { labels suggestedLabels thumbnailUrl } }
        queryGroups { nodes { queryCount cover { labels } } } judgedQueries { nodes { image { labels } } }`);
      await truth.call('deleteImages', 'images: { filter: {} }', '');
    });
    // The index refits by a timer of its own.
    const own = statements.filter((text) => /Label|Edit|Group|Judgement/.test(text));
    costs.push({ statements: own.length, parameters: own.join().match(/\$\d+/g)!.length });
  }
  expect(costs[1]).toEqual(costs[0]);
});

test('a repeated search shows each edit of its results', async () => {
  const truth = await createTruthFixture(server, 'cached', KEYS);
  const readResults = async () =>
    (
      await server.ask(
        '{ similar(collection: "cached", to: { key: "a" }, filter: { keys: ["b"] }) { nodes { image { labels metadata } } } }',
      )
    ).nodes.map(({ image }: any) => image);
  expect(await readResults()).toEqual([{ labels: [], metadata: null }]);
  await truth.label(['b'], 'add: ["cat"]');
  expect(await readResults()).toEqual([{ labels: ['cat'], metadata: null }]);
  const renaming = await truth.step('renameLabel', 'name: "cat", to: "dog"');
  expect(await readResults()).toEqual([{ labels: ['dog'], metadata: null }]);
  await truth.undo(renaming);
  await server.putImages('cached', [{ key: 'b', base64: base64(1), metadata: 7 }]);
  expect(await readResults()).toEqual([{ labels: ['cat'], metadata: 7 }]);
  await server.similar('cached', { key: 'b' });
  await truth.call('deleteImage', 'key: "a"', '');
  await expect(readResults()).rejects.toMatchObject({ code: 'UNKNOWN_IMAGE' });
});
