import { sql, type Database } from '../../platform/database/database.js';

/** Sets `unusedSince` of the tables that no collection serves from, and that no job may be building or reading. */
export async function markUnusedTables(db: Database): Promise<void> {
  await db.rows(sql`UPDATE "ShardTable" t SET "unusedSince" = now() WHERE "unusedSince" IS NULL
    AND NOT EXISTS (SELECT FROM "Collection" WHERE id = t."collectionId" AND "shardTable" = t.name)
    AND NOT EXISTS (SELECT FROM "Job" WHERE "collectionId" = t."collectionId" AND state = 'RUNNING')`);
}
