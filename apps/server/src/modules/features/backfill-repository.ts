import type { Measure } from '@kolmo/distance';
import { viewKey } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import { sql, type Database } from '../../platform/database/database.js';
import { getView } from '../collections/view.js';

/** The first `limit` images, of those whose files are not known to be missing, that lack the feature of `measure`. */
export async function findImagesToBackfill(
  db: Database,
  collection: Collection,
  { feature }: Measure,
  limit: number | null,
): Promise<number[]> {
  const rows = await db.rows<{ id: number }>(sql`SELECT id FROM "Image" i
    WHERE "collectionId" = ${collection.id} AND "missingSince" IS NULL AND NOT EXISTS (SELECT FROM "Feature" f
      WHERE f.key = ${feature.key} AND f.view = ${viewKey(getView(collection))} AND f.hash = i.hash)
    ORDER BY id LIMIT ${limit}::int`);
  return rows.map(({ id }) => id);
}
