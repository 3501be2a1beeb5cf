import type { Measure } from '@kolmo/distance';
import { viewKey } from '@kolmo/imaging';
import { sql, type Database } from '../../platform/database/database.js';
import { getView } from '../collections/view.js';
import type { FeatureImage } from '../features/feature-repository.js';
import type { Run } from './run.js';

/** The current images whose content still lacks the feature. */
export async function findImagesWithoutFeature(
  db: Database,
  run: Run,
  measure: Measure,
  hashes: string[],
): Promise<number[]> {
  const rows = await db.rows<{ id: number }>(sql`SELECT id FROM "Image" i
    WHERE hash = ANY (${hashes}) AND "collectionId" = ${run.collectionId}
      AND NOT EXISTS (SELECT FROM "Feature" f
        WHERE f.key = ${measure.feature.key} AND f.view = ${viewKey(getView(run))} AND f.hash = i.hash)`);
  return rows.map(({ id }) => id);
}

/** The digest of each vector of set `setName` that the run recorded at `positions`, by image id. */
export async function readVectorDigests(
  db: Database,
  run: Run,
  setName: string,
  positions: number[],
): Promise<Map<number, string>> {
  const rows = await db.rows<{
    imageId: number;
    vector: string;
  }>(sql`SELECT "imageId", vectors ->> ${setName}::text AS vector FROM "RunImage"
    WHERE "runId" = ${run.id} AND position = ANY (${positions}::int[]) AND vectors ->> ${setName}::text IS NOT NULL`);
  return new Map(rows.map(({ imageId, vector }) => [imageId, vector]));
}

/** The files of the images that currently have these contents. */
export function readFilesByHash(db: Database, run: Run, hashes: string[]): Promise<FeatureImage[]> {
  return db.rows(
    sql`SELECT hash, path FROM "Image" WHERE hash = ANY (${hashes}) AND "collectionId" = ${run.collectionId}`,
  );
}
