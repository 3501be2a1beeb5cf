import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Database } from '../../platform/database/database.js';
import type { Change } from '../images/change.js';
import { logRevision } from './revision-repository.js';

/** Runs `work` in a transaction that locks the collection's row, increments its revision and logs the changed ids. */
export function commitChange<Result>(
  db: Database,
  collectionId: number,
  work: (change: Change) => Promise<Result>,
): Promise<{ change: Change; result: Result }> {
  return db.prisma.$transaction(async (tx) => {
    const data = { revision: { increment: 1 } };
    const collection = await tx.collection.update({ where: { id: collectionId }, data });
    const change: Change = { tx, collection, put: [], removed: [], vectorWrites: [], featuresChanged: false };
    const result = await work(change);
    const countDelta = change.put.filter(({ added }) => added).length - change.removed.length;
    const imageCount = collection.imageCount + countDelta;
    if (collection.indexKind === 'MEMORY')
      checkLimit(imageCount, LIMITS.imagesPerCollection, 'images in a collection');
    else checkLimit(imageCount, LIMITS.imagesPerShardedCollection, 'images in a collection on shards');
    await logRevision(tx, collection, change, countDelta);
    return { change, result };
  });
}
