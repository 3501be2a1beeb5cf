import { expect, test } from '@jest/globals';
import { createCollection } from '../src/modules/collections/repository.js';
import { recordEdit } from '../src/modules/history/edit-repository.js';
import { applyEdit } from '../src/modules/history/editor.js';
import { discardIncompleteEdits, undoEdit } from '../src/modules/history/undo-repository.js';
import { ensureNames } from '../src/modules/history/name-repository.js';
import { labelImages } from '../src/modules/labels/labels.js';
import { setMetadata } from '../src/modules/labels/metadata-repository.js';
import { sql } from '../src/platform/database/database.js';
import { runTransactionSequence } from '../src/platform/database/transaction-sequence.js';
import { useServices } from './support/services.js';

const services = useServices({ embedded: true });
const IMAGE_COUNT = 2500;
const ALL = { filter: {} };

async function createFixture(name: string) {
  const { db } = services;
  const collection = await createCollection(services, name);
  const rows = await db.rows<{ id: number }>(sql`
    INSERT INTO "Image" ("collectionId", key, hash, width, height, "byteSize", format, notes)
    SELECT ${collection.id}, n::text, n::text, 1, 1, 1, 'png', '{}' FROM generate_series(1, ${IMAGE_COUNT}) n RETURNING id`);
  const readCounts = async () =>
    (
      await db.rows<any>(sql`SELECT "labelledCount" AS labelled,
        (SELECT count(*)::int FROM "Image" WHERE "collectionId" = c.id AND metadata IS NOT NULL) AS described,
        (SELECT count(*)::int FROM "Label" WHERE "collectionId" = c.id) AS labels,
        (SELECT count(*)::int FROM "Edit" WHERE "collectionId" = c.id) AS edits FROM "Collection" c WHERE id = ${collection.id}`)
    )[0];
  return { collection, editor: { db, author: 'test' }, ids: rows.map(({ id }) => id), readCounts };
}

test('reads run between the batches of a large edit, other edits wait, and one undo reverts it', async () => {
  const { collection, editor, readCounts } = await createFixture('interleaved');
  const first = labelImages(editor, collection, ALL, { add: ['cat'] });
  const second = labelImages(editor, collection, { keys: [String(IMAGE_COUNT)] }, { remove: ['cat'] });
  let isDone = false;
  void first.finally(() => (isDone = true));
  const seenCounts = new Set<number>();
  while (!isDone) seenCounts.add((await readCounts()).labelled);
  expect([...seenCounts]).toEqual(expect.arrayContaining([1000, 2000]));
  expect(await first).toMatchObject({ changeCount: IMAGE_COUNT, summary: 'Added “cat” to 2,500 images' });
  expect((await second).changeCount).toBe(1);
  await undoEdit(services.db, 'test', collection, String((await first).id));
  expect((await readCounts()).labelled).toBe(0);
});

test('an error in the last batch reverts the earlier ones', async () => {
  const { collection, editor, ids, readCounts } = await createFixture('failed');
  await applyEdit(
    editor,
    collection,
    setMetadata(collection, { ids: ids.slice(-1) }, { site: 'north' }, false),
  );
  const keys = ids.map((_, index) => String(index + 1));
  const conflicting = setMetadata(collection, { keys }, { site: 'south' }, false, null);
  await expect(applyEdit(editor, collection, conflicting)).rejects.toMatchObject({ code: 'CONFLICT' });
  expect(await readCounts()).toEqual({ labelled: 0, described: 1, labels: 0, edits: 1 });
});

test('the batches that a crash has left are reverted, with the label that they created', async () => {
  const { collection, ids, readCounts } = await createFixture('crashed');
  const maker = { collectionId: collection.id, author: 'test', confirms: true };
  const interrupted = runTransactionSequence(
    services.db,
    async () => {},
    (sequence) =>
      recordEdit(sequence, maker, async (edit) => {
        const getId = await ensureNames(edit, 'label', ['cat']);
        for await (const batch of edit.iterateBatches(ids))
          await edit.writeAll('LABEL', batch, [getId('cat')], { origin: 'TYPED' });
        throw new Error('killed');
      }),
  );
  await expect(interrupted).rejects.toThrow('killed');
  expect(await readCounts()).toMatchObject({ labelled: 2000, labels: 1, edits: 1 });
  await discardIncompleteEdits(services.db);
  expect(await readCounts()).toEqual({ labelled: 0, described: 0, labels: 0, edits: 0 });
});

test('concurrent equal reads share one result, and a read after a commit sees that commit', async () => {
  const { db } = services;
  const { id } = await createCollection(services, 'shared');
  const read = () => db.readShared<any>(sql`SELECT name FROM "Collection" WHERE id = ${id}`, 'name by id');
  const [first, second] = await Promise.all([read(), read()]);
  expect(first).toBe(second);
  for (let round = 0; round < 10; round++) {
    const earlier = read();
    await db.rows(sql`UPDATE "Collection" SET name = ${`name ${round}`} WHERE id = ${id}`);
    expect(await read()).toEqual([{ name: `name ${round}` }]);
    await earlier;
  }
});
