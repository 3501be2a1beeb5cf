import { expect, test } from '@jest/globals';
import { parseMeasure } from '@kolmo/distance';
import { createCollection } from '../src/modules/collections/repository.js';
import { applyEdit } from '../src/modules/history/editor.js';
import { redoEdit } from '../src/modules/history/redo.js';
import { undoEdit } from '../src/modules/history/undo-repository.js';
import { labelImages } from '../src/modules/labels/labels.js';
import { findSimilar } from '../src/modules/search/similar.js';
import { restoreImages, trashImages } from '../src/modules/trash/repository.js';
import { putImages } from '../src/modules/uploads/put.js';
import { picture, toReceivedFile } from './support/pictures.js';
import { useServices } from './support/services.js';

const services = useServices();
const PUT_OPTIONS = { replace: false, labelsFromFolders: false, author: 'test' };

/** `a` and `copy` have the same content. */
async function createFixture(name: string) {
  const collection = await createCollection(services, name);
  const inputs = Object.entries({ a: 0, b: 1, c: 2, copy: 0 }).map(([key, seed]) => ({
    key,
    file: toReceivedFile(picture(seed)),
  }));
  await putImages(services, collection, inputs, PUT_OPTIONS);
  const findSimilarKeys = async (key: string) => {
    const query = { to: { key }, measure: parseMeasure('auto'), first: 10 };
    return (await findSimilar(services, collection, query)).nodes.map(({ image }) => image.key);
  };
  const readLabels = async () => {
    const rows = await services.db.prisma.imageLabel.findMany({
      where: { image: { collectionId: collection.id } },
      include: { image: true, label: true },
    });
    return rows.map(({ image, label }) => `${image.key}:${label.name}`).sort();
  };
  return { collection, editor: { db: services.db, author: 'test' }, findSimilarKeys, readLabels };
}

test('putImages stores the valid inputs, and returns an error for each of the others', async () => {
  const { collection } = await createFixture('uploads');
  const inputs = [
    { key: 'new', file: toReceivedFile(picture(3)) },
    { key: 'text', file: toReceivedFile(Buffer.from('not an image')) },
    { key: 'a', file: toReceivedFile(picture(4)) },
  ];
  const results: any[] = await putImages(services, collection, inputs, PUT_OPTIONS);
  expect(results.map(({ outcome, code }) => outcome ?? code)).toEqual([
    'added',
    'INVALID_IMAGE',
    'KEY_TAKEN',
  ]);
  expect(await services.db.prisma.image.count({ where: { collectionId: collection.id } })).toBe(5);
});

test('similar ranks equal content first, and applies a label filter', async () => {
  const { collection, editor, findSimilarKeys } = await createFixture('search');
  expect((await findSimilarKeys('a'))[0]).toBe('copy');
  await labelImages(editor, collection, { keys: ['b'] }, { add: ['cat'] });
  const updated = await services.db.prisma.collection.findUniqueOrThrow({ where: { id: collection.id } });
  const query = { to: { key: 'a' }, measure: parseMeasure('auto'), first: 10, filter: { labels: ['cat'] } };
  expect((await findSimilar(services, updated, query)).nodes.map(({ image }) => image.key)).toEqual(['b']);
});

test('undoEdit keeps what a later edit set, and redoEdit restores the rest', async () => {
  const { collection, editor, readLabels } = await createFixture('history');
  const { id } = await labelImages(editor, collection, { keys: ['a', 'b'] }, { add: ['cat'] });
  await labelImages(editor, collection, { keys: ['b'] }, { add: ['dog'], remove: ['cat'] });
  await undoEdit(services.db, 'test', collection, String(id));
  expect(await readLabels()).toEqual(['b:dog']);
  await applyEdit(editor, collection, redoEdit(String(id)));
  expect(await readLabels()).toEqual(['a:cat', 'b:dog']);
});

test('an image in the trash leaves the index, and returns with its labels', async () => {
  const { collection, editor, findSimilarKeys, readLabels } = await createFixture('trash');
  await labelImages(editor, collection, { keys: ['b'] }, { add: ['cat'] });
  const { id } = await services.db.prisma.image.findFirstOrThrow({
    where: { collectionId: collection.id, key: 'b' },
  });
  await services.indexes.write(collection.id, (change) => trashImages(change, [id], 'DELETED'));
  expect([await findSimilarKeys('a'), await readLabels()]).toEqual([['copy', 'c'], []]);
  await services.indexes.write(collection.id, (change) => restoreImages(change, { keys: ['b'] }));
  expect(await findSimilarKeys('a')).toContain('b');
  expect(await readLabels()).toEqual(['b:cat']);
});
