import type { SearchIndex } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Database } from '../../platform/database/database.js';
import { readLabelClasses, type Truth } from './repository.js';

/** The labels as of the moment when `collection` was read, or later. They are read again only after a change. */
export function getCurrentTruth(db: Database, index: SearchIndex, collection: Collection): Promise<Truth> {
  const { id, revision, truthRevision } = collection;
  return index
    .getSnapshot()
    .getCache<Truth>('label classes', 1)
    .getOrCompute(`${revision} ${truthRevision}`, () => readLabelClasses(db, id));
}
