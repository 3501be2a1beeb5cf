import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import sharp from 'sharp';
import { discs, edited } from '../../distance/test/support/copies.js';
import { createDensePage, createForm, reframe, scanPage } from '../../distance/test/support/variants.js';
import { findResidualNeighbours } from '../src/duplicates/residuals.js';
import { compareWithArchive, type ComparisonStore, findDuplicates } from '../src/index.js';
import { createFile, createSearch, type File } from './duplicate-search.js';

const workerPool = new WorkerPool({ threads: 2 });
afterAll(() => workerPool.close());

const FORM_COUNT = 30;
const COPIED_FORMS = [3, 11, 20, 29];
let forms: File[];
let copies: File[];
beforeAll(async () => {
  forms = await Promise.all(
    Array.from({ length: FORM_COUNT }, (_, index) =>
      createFile(`form ${index}`, createForm([1, 2, 100 + index])),
    ),
  );
  copies = await Promise.all(
    COPIED_FORMS.map((index) =>
      createFile(`copy ${index}`, sharp(forms[index].bytes).resize(310).jpeg({ quality: 60 }).toBuffer()),
    ),
  );
});

function createStore() {
  const results = new Map();
  const store: ComparisonStore = {
    readComparisons: async (pairs) => pairs.map((pair) => results.get(pair.join())),
    writeComparisons: async (entries) =>
      entries.forEach(([pair, result]) => results.set(pair.join(), result)),
  };
  return { results, store };
}

async function findNames(files: File[], comparisonStore?: ComparisonStore) {
  let decodedCount = 0;
  const search = createSearch(
    workerPool,
    files,
    (_, measureName) => (decodedCount += Number(measureName === 'detail')),
  );
  const { groups, variants } = await findDuplicates({ ...search, comparisonStore });
  return {
    groups: groups.map((group) => group.map(({ id }) => files[id].name)).sort(),
    variants: variants.map((ids) => ids.map((id) => files[id].name).sort()),
    decodedCount,
  };
}

test('among many forms of one template, only true copies are grouped, with few comparisons that are stored', async () => {
  const { results, store } = createStore();
  const expected = {
    groups: COPIED_FORMS.map((index) => [`form ${index}`, `copy ${index}`]).sort(),
    variants: [forms.map(({ name }) => name).sort()],
  };
  expect(await findNames([...forms, ...copies], store)).toMatchObject(expected);
  expect(results.size).toBeLessThan(3 * FORM_COUNT);
  expect(await findNames([...copies, ...forms], store)).toEqual({ ...expected, decodedCount: 0 });
});

test('a pair has the same verdict alone as among those forms', async () => {
  expect(await findNames([forms[3], copies[0]])).toMatchObject({
    groups: [['form 3', 'copy 3']],
    variants: [],
  });
  expect(await findNames([forms[4], copies[0]])).toMatchObject({
    groups: [],
    variants: [['copy 3', 'form 4']],
  });
});

test('a skewed scan is found among pages that all have its layout', async () => {
  const pages = await Promise.all(
    Array.from({ length: 40 }, (_, seed) => createFile(`${seed}`, createDensePage(seed + 1))),
  );
  const scans = await Promise.all(
    [-2, 1, 3].map((degrees, seed) => createFile(`${seed} again`, scanPage(pages[seed].bytes, degrees))),
  );
  const { groups, variants } = await findNames([...pages, ...scans]);
  expect(groups.map((group) => group.toSorted()).sort()).toEqual(
    [0, 1, 2].map((seed) => [`${seed}`, `${seed} again`]),
  );
  expect(variants).toEqual([]);
});

test('residuals connect a crowd of equal variants with a linear number of pairs', () => {
  const random = seededRandom(1);
  const createResidual = () => Array.from({ length: 48 }, () => 1000 * random());
  const shared = createResidual();
  const residuals = Array.from({ length: 600 }, (_, index) =>
    index % 15 === 0 ? shared.map((value) => value + 50 * random()) : createResidual(),
  );
  const pairs = findResidualNeighbours(residuals);
  const reached = new Set([0]);
  for (const index of reached)
    for (const pair of pairs) if (pair.includes(index)) pair.forEach((other) => reached.add(other));
  expect([...reached].filter((index) => index % 15 === 0)).toHaveLength(40);
  expect(pairs.length).toBeLessThan(3 * 40);
});

describe('a comparison with an archive', () => {
  async function compareNames(incoming: File[], archive: File[]) {
    const files = [...incoming, ...archive];
    const archiveIds = new Set(archive.map((_, index) => incoming.length + index));
    const { matches, newIds, unread } = await compareWithArchive(createSearch(workerPool, files), archiveIds);
    return {
      matches: matches.map(({ id, sourceId }) => [files[id].name, files[sourceId].name]),
      new: newIds.map((id) => files[id].name),
      unread: unread.map((id) => files[id].name),
    };
  }

  test('finds the very form, and takes another one for new', async () => {
    expect(await compareNames([...copies, forms[0]], forms.slice(1))).toEqual({
      matches: COPIED_FORMS.map((index) => [`copy ${index}`, `form ${index}`]),
      new: ['form 0'],
      unread: [],
    });
  });

  test('names the best source, in both directions of a crop, and never one whose file is gone', async () => {
    const [a, b, c] = await Promise.all([1, 2, 3].map((seed) => discs(seed)));
    const createFiles = (images: Record<string, Buffer | Promise<Buffer>>) =>
      Promise.all(Object.entries(images).map(([name, image]) => createFile(name, image)));
    const incoming = await createFiles({ 'a crop': reframe(a, 'cropped to a corner'), b, c });
    const archive = await createFiles({
      'a small': edited(a, 'resized'),
      'a framed': reframe(a, 'framed'),
      a,
      'b crop': reframe(b, 'cropped to a half'),
      deleted: c,
    });
    expect(await compareNames(incoming, archive)).toEqual({
      matches: [
        ['a crop', 'a'],
        ['b', 'b crop'],
      ],
      new: ['c'],
      unread: ['deleted'],
    });
    expect(await compareNames(incoming, [])).toMatchObject({ matches: [], new: ['a crop', 'b', 'c'] });
  });
});
