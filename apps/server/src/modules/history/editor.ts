/** The author of an edit, and the database that records it. */
import type { Collection, Edit } from '../../generated/prisma/client.js';
import { requireRole } from '../../platform/auth/viewer.js';
import type { Database } from '../../platform/database/database.js';
import { runTransactionSequence } from '../../platform/database/transaction-sequence.js';
import type { Context } from '../../platform/graphql/context.js';
import { withWriteLock } from '../collections/write-lock.js';
import { lockCollection, recordEdit, type EditOperation } from './edit-repository.js';
import { discardIncompleteEdits } from './undo-repository.js';

export interface Editor {
  db: Database;
  /** The name of the caller's key. */
  author: string;
}

export function getEditor({ services: { db }, viewer }: Context): Editor {
  return { db, author: requireRole(viewer, 'curator').name };
}

/**
 * Runs `work` as one undoable edit by `author`. A long transaction would block the embedded database's only
 * connection, so there the edit may commit in batches, which are reverted if it fails.
 */
export function applyEdit(
  { db, author }: Editor,
  collection: Collection,
  work: EditOperation,
): Promise<Edit> {
  const maker = { collectionId: collection.id, author, confirms: true };
  return withWriteLock(db, collection.id, async () => {
    try {
      return await runTransactionSequence(
        db,
        (tx) => lockCollection(tx, collection.id),
        (sequence) => recordEdit(db.embedded ? sequence : { tx: sequence.tx }, maker, work),
      );
    } catch (error) {
      // If this fails too, as on a full disk, the next start repeats it.
      if (db.embedded) await discardIncompleteEdits(db, collection.id).catch(() => {});
      throw error;
    }
  });
}
