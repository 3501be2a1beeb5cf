import { sql, type Database } from '../../platform/database/database.js';
import { TRUE_LABELS } from '../history/annotation-repository.js';
import { computeSha256 } from '../images/originals.js';

/** A collection's labels. `classes[n]` holds the ids of the images with the label `names[n]`. */
export interface Truth {
  names: string[];
  classes: number[][];
  /** The images with a label that was accepted from a suggestion. */
  suggestedIds: number[];
  /** A digest of those three lists. */
  digest: string;
  /** The images with a label that a person has confirmed. */
  confirmed: ReadonlySet<number>;
}

/** A label without images is omitted. */
export async function readLabelClasses(db: Database, collectionId: number): Promise<Truth> {
  const rows = await db.rows<{
    name: string;
    ids: number[];
    confirmed: number[] | null;
    suggested: number[] | null;
  }>(sql`
    SELECT l.name, json_agg(l."imageId" ORDER BY l."imageId") AS ids,
      json_agg(l."imageId") FILTER (WHERE l.origin = 'CONFIRMED') AS confirmed,
      json_agg(l."imageId" ORDER BY l."imageId") FILTER (WHERE l.origin = 'SUGGESTED') AS suggested
    FROM ${TRUE_LABELS} WHERE l."labelId" IN (SELECT id FROM "Label" WHERE "collectionId" = ${collectionId})
    GROUP BY l.name ORDER BY l.name COLLATE "C"`);
  const [names, classes] = [rows.map(({ name }) => name), rows.map(({ ids }) => ids)];
  const suggestedIds = rows.flatMap(({ suggested }) => suggested ?? []);
  return {
    names,
    classes,
    suggestedIds,
    digest: await computeSha256(Buffer.from(JSON.stringify([names, classes, suggestedIds]))),
    confirmed: new Set(rows.flatMap(({ confirmed }) => confirmed ?? [])),
  };
}
