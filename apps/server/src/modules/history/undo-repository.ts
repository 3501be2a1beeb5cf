/**
 * Any step can be undone, in any order. A fact that no later step has touched gets its old value back. One that a
 * later step has touched stays as it is, and that step inherits the old value. So a fact always has the value that
 * the last remaining step gave it, and nobody's undo takes away another's work.
 */
import { KolmoError } from '@kolmo/core';
import { FactKind, type Collection, type Edit } from '../../generated/prisma/client.js';
import { parseId } from '../../platform/common/text.js';
import { sql, type Database, type Transaction } from '../../platform/database/database.js';
import { withWriteLock } from '../collections/write-lock.js';
import { ANNOTATION_TABLES, writeAnnotations } from './annotation-repository.js';
import { INCOMPLETE_SUMMARY, lockCollection, type EditTransaction } from './edit-repository.js';
import { dropCreatedNames, restoreNames, type NameChange } from './name-repository.js';

export interface Undo {
  edit: Edit;
  restoredCount: number;
  keptCount: number;
}

const SAME_ANNOTATION = sql`later."imageId" = w."imageId" AND later."otherId" = w."otherId" AND later.kind = w.kind`;
// `+ 0` disables the index on editId, which stale statistics would make PostgreSQL scan once per annotation.
const LATER_ID = sql`later."editId" + 0`;
const NEXT_EDIT = sql`(SELECT min(${LATER_ID}) FROM "EditedFact" later WHERE ${SAME_ANNOTATION} AND ${LATER_ID} > w."editId")`;

/** Reverts the edit's annotations in the trash, so that restoring an image does not restore undone work. */
async function undoInTrash(tx: Transaction, collectionId: number, editId: number): Promise<void> {
  await tx.$executeRaw`
    WITH reverted AS MATERIALIZED (SELECT * FROM "EditedFact" w WHERE "editId" = ${editId}
        AND ("imageId" IN (SELECT id FROM "DeletedImage")
          OR (kind = 'JUDGEMENT' AND "otherId" IN (SELECT id FROM "DeletedImage")))
        AND ${NEXT_EDIT} IS NULL),
      removed AS (DELETE FROM "DeletedFact" f USING reverted w
        WHERE w.before IS NULL AND (f."imageId", f."otherId", f.kind) = (w."imageId", w."otherId", w.kind))
    INSERT INTO "DeletedFact" ("imageId", "otherId", kind, value, "collectionId")
    SELECT "imageId", "otherId", kind, before, ${collectionId} FROM reverted WHERE before IS NOT NULL
    ON CONFLICT ("imageId", "otherId", kind) DO UPDATE SET value = excluded.value`;
}

export async function requireEdit(tx: Transaction, collectionId: number, editId: string): Promise<Edit> {
  const edit = await tx.edit.findFirst({ where: { id: parseId(editId), collectionId } });
  if (edit) return edit;
  throw new KolmoError(
    'UNKNOWN_EDIT',
    `This collection has no step "${editId}". Its field "edits" lists them.`,
  );
}

async function revertEdit(tx: Transaction, edit: Edit): Promise<Omit<Undo, 'edit'>> {
  const { id, collectionId } = edit;
  const names = edit.names as NameChange[];
  await restoreNames(tx, collectionId, names);

  const keptCount = await tx.$executeRaw`
      WITH own AS MATERIALIZED (SELECT w.*, ${NEXT_EDIT} AS next FROM "EditedFact" w WHERE "editId" = ${id})
      UPDATE "EditedFact" later SET before = w.before FROM own w
      WHERE w.next IS NOT NULL AND ${SAME_ANNOTATION} AND ${LATER_ID} = w.next`;
  const kinds = await tx.$queryRaw<{ kind: FactKind }[]>`
      SELECT DISTINCT kind::text FROM "EditedFact" WHERE "editId" = ${id}`;
  let restoredCount = 0;
  for (const { kind } of kinds) {
    await tx.$executeRaw`INSERT INTO "UndoneFact" ("editId", kind, "imageId", "otherId", value)
        SELECT "editId", kind, "imageId", "otherId", ${ANNOTATION_TABLES[kind].read} FROM "EditedFact" w
        WHERE "editId" = ${id} AND kind = ${kind}::"FactKind" AND ${NEXT_EDIT} IS NULL`;
    const { changed } = await writeAnnotations(
      tx,
      kind,
      sql`SELECT "imageId", "otherId", before FROM "EditedFact" w
          WHERE "editId" = ${id} AND kind = ${kind}::"FactKind" AND ${NEXT_EDIT} IS NULL
            AND EXISTS (SELECT FROM "Image" WHERE id = w."imageId") AND ${ANNOTATION_TABLES[kind].otherExists}`,
    );
    restoredCount += changed;
  }
  await undoInTrash(tx, collectionId, id);
  await tx.$executeRaw`DELETE FROM "EditedFact" WHERE "editId" = ${id}`;
  await dropCreatedNames(tx, names);
  return { restoredCount, keptCount };
}

export function undoEdit(
  db: Database,
  undoneBy: string,
  collection: Collection,
  editId: string,
): Promise<Undo> {
  return withWriteLock(db, collection.id, () =>
    db.prisma.$transaction(async (tx) => {
      await lockCollection(tx, collection.id);
      const found = await requireEdit(tx, collection.id, editId);
      if (found.undoneAt) return { edit: found, restoredCount: 0, keptCount: 0 };
      const counts = await revertEdit(tx, found);
      const data = { undoneAt: new Date(), undoneBy, canRedo: true };
      return { edit: await tx.edit.update({ where: { id: found.id }, data }), ...counts };
    }),
  );
}

/** Reverts and deletes the batched edits that an error or a crash interrupted, in one collection or in all. */
export async function discardIncompleteEdits(db: Database, collectionId?: number): Promise<void> {
  for (const edit of await db.prisma.edit.findMany({
    where: { collectionId, summary: INCOMPLETE_SUMMARY },
  })) {
    await db.prisma.$transaction(async (tx) => {
      await lockCollection(tx, edit.collectionId);
      await revertEdit(tx, edit);
      await tx.edit.delete({ where: { id: edit.id } });
    });
  }
}

/** Writes the values that the undo of edit `id` reverted. */
export async function writeUndoneAnnotations(edit: EditTransaction, id: number): Promise<void> {
  for (const kind of Object.values(FactKind)) {
    await edit.write(
      kind,
      sql`SELECT "imageId", "otherId", value FROM "UndoneFact" w WHERE "editId" = ${id} AND kind = ${kind}::"FactKind"
          AND EXISTS (SELECT FROM "Image" WHERE id = w."imageId") AND ${ANNOTATION_TABLES[kind].otherExists}`,
    );
  }
}
