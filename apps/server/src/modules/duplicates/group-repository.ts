/** Reads the groups of the latest scan, resolved to the images that currently have their contents. */
import type { Duplicate, DuplicateState } from '../../generated/prisma/client.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';

export type DuplicateGroupRow = Pick<Duplicate, 'collectionId' | 'keeper' | 'place' | 'state'> & {
  imageCount: number;
};

export interface DuplicateMember {
  /** The image id. */
  id: number;
  key: string;
  width: number;
  height: number;
  byteSize: number;
  format: string;
  hash: string;
  collectionId: number;
  keeper: string;
  distance: number;
  /** Whether it was dismissed from a group that still exists. */
  dismissed: boolean;
  kept: boolean;
  groupState: DuplicateState;
  /** The image that the user chose to keep, if it had this member's content. */
  keptImageId: number | null;
  path: string | null;
  stamp: string | null;
}

/** A group is live while its keeper and one more image exist: members are verified only against the keeper. */
function selectLiveGroups(collectionId: number): Sql {
  return sql`SELECT k."collectionId", k.keeper, k.place, k.state, files.count AS "imageCount"
    FROM "Duplicate" k, LATERAL (
      SELECT count(*)::int, count(*) FILTER (WHERE d.state = k.state) AS alike, bool_or(d.hash = k.hash) AS led
      FROM "Duplicate" d JOIN "Image" i ON i.hash = d.hash AND i."collectionId" = d."collectionId"
      WHERE d."collectionId" = k."collectionId" AND d.keeper = k.hash) files
    WHERE k."collectionId" = ${collectionId} AND k.hash = k.keeper AND files.led AND files.alike > 1`;
}

export function readGroups(
  db: Database,
  collectionId: number,
  { state, after, limit }: { state: DuplicateState; after: number; limit: number },
): Promise<DuplicateGroupRow[]> {
  return db.rows(sql`${selectLiveGroups(collectionId)} AND k.state = ${state}::"DuplicateState" AND k.place > ${after}
    ORDER BY k.place LIMIT ${limit}`);
}

export async function countGroups(
  db: Database,
  collectionId: number,
): Promise<Record<DuplicateState, number>> {
  const rows = await db.rows<{ state: DuplicateState; count: number }>(
    sql`SELECT state, count(*)::int FROM (${selectLiveGroups(collectionId)}) g GROUP BY state`,
  );
  return {
    OPEN: 0,
    KEPT: 0,
    DISMISSED: 0,
    ...Object.fromEntries(rows.map(({ state, count }) => [state, count])),
  };
}

/**
 * The members of the groups `g`, each group with the image to keep first: the user's choice, or the best original.
 * Missing images follow the present ones.
 */
function selectMembers(groups: Sql, limit: number | null, offset = 0): Sql {
  return sql`SELECT m.* FROM (${groups}) g, LATERAL (
      SELECT i.id, i.key, i.width, i.height, i."byteSize", i.format, i.path, i.stamp,
        d."collectionId", d.hash, d.keeper, d.distance, d."keptImageId", g.state AS "groupState",
        d.state <> g.state AS dismissed, row_number() OVER ranked AS rank,
        row_number() OVER ranked = 1 AND g.state <> 'DISMISSED' AS kept
      FROM "Duplicate" d JOIN "Image" i ON i.hash = d.hash AND i."collectionId" = d."collectionId"
      WHERE d."collectionId" = g."collectionId" AND d.keeper = g.keeper
      WINDOW ranked AS (ORDER BY d.state <> g.state, i."missingSince" IS NOT NULL,
        d."keptImageId" IS NULL, d.place, i.id <> d."keptImageId", length(i.key), i.key)
      ORDER BY rank LIMIT ${limit} OFFSET ${offset}) m
    ORDER BY g.place, m.rank`;
}

export function readMembers(
  db: Database,
  groups: readonly DuplicateGroupRow[],
  limit: number,
  offset: number,
): Promise<DuplicateMember[]> {
  const chosen = sql`SELECT * FROM "Duplicate" WHERE ("collectionId", hash) IN (SELECT * FROM
    unnest(${groups.map(({ collectionId }) => collectionId)}::int[], ${groups.map(({ keeper }) => keeper)}::text[]))`;
  return db.rows(selectMembers(chosen, limit, offset));
}

/** Every image that has not been dismissed, group by group. */
export async function readCopies(db: Database, collectionId: number): Promise<DuplicateMember[]> {
  const rows = await db.rows<DuplicateMember>(
    selectMembers(sql`${selectLiveGroups(collectionId)} AND k.state <> 'DISMISSED'`, null),
  );
  return rows.filter(({ dismissed }) => !dismissed);
}
