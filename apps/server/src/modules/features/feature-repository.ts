import { PREFIX_SIGNATURE_KEYS } from '@kolmo/distance';
import { viewKey, type Analysis, type View } from '@kolmo/imaging';
import { signatureMeasure, type FeatureStore, type FeatureOwner } from '@kolmo/search';
import pg from 'pg';
import { recordsWithBytes } from '../../platform/database/bulk.js';
import { copyBytesById } from '../../platform/database/copy.js';
import { sql, type Database } from '../../platform/database/database.js';

/** The stored features that were extracted under `view`. */
export function createFeatureStore(db: Database, view: View): FeatureStore {
  return {
    async readFeatures({ key }, hashes) {
      const rows = await db.rows<{ hash: string; bytes: Uint8Array }>(
        sql`SELECT hash, bytes FROM "Feature" WHERE key = ${key} AND view = ${viewKey(view)} AND hash = ANY (${hashes})`,
      );
      const features = new Map(rows.map(({ hash, bytes }) => [hash, bytes]));
      return hashes.map((hash) => features.get(hash) ?? null);
    },
    async writeFeatures(kinds, extractions) {
      // In one order, so that two writers of the same rows cannot deadlock.
      const rows = extractions
        .toSorted((a, b) => (a.hash < b.hash ? -1 : 1))
        .flatMap(({ hash, features }) =>
          kinds.map(({ key }, index) => ({ hash, key, bytes: features[index] })),
        );
      if (rows.length === 0) return;
      await db.rows(sql`INSERT INTO "Feature" (hash, key, view, bytes)
        SELECT hash, key, ${viewKey(view)}, bytes FROM ${recordsWithBytes(rows, 'hash text, key text')}
        ON CONFLICT DO NOTHING`);
    },
  };
}

export interface FeatureImage extends FeatureOwner {
  path: string | null;
  /** Its file is not read. */
  isSkipped?: boolean;
}

/** For each image, a stored signature under any view, of the newest version that it has. */
export async function readAnyViewSignatures(
  db: Database,
  ids: readonly number[],
): Promise<Map<number, Uint8Array | null>> {
  const keys = [signatureMeasure.feature.key, ...PREFIX_SIGNATURE_KEYS];
  const rows = await db.rows<{ id: number; bytes: Uint8Array | null }>(sql`
    SELECT id, (SELECT bytes FROM "Feature" f WHERE f.hash = i.hash AND f.key = ANY (${keys}::text[])
      ORDER BY array_position(${keys}::text[], f.key), f.view COLLATE "C" LIMIT 1)
    FROM "Image" i WHERE id = ANY (${ids}::int[])`);
  return new Map(rows.map(({ id, bytes }) => [id, bytes]));
}

/** By image id, the features that are stored. */
export function readStoredFeatures(
  db: Database,
  ids: readonly number[],
  featureKey: string,
  view: View,
): Promise<Map<number, Uint8Array>> {
  const [key, viewText] = [featureKey, viewKey(view)].map((text) => pg.escapeLiteral(text));
  return copyBytesById(
    db.pool,
    `SELECT id, (SELECT bytes FROM "Feature" f WHERE f.hash = i.hash AND f.key = ${key} AND f.view = ${viewText})
      FROM "Image" i WHERE id = ANY ('{${Int32Array.from(ids).join()}}'::int[])`,
  );
}

/** Each image with its stored feature, if it has one. */
export function readFeatureImages(
  db: Database,
  ids: readonly number[],
  { featureKey, view, skipMissing }: { featureKey: string; view: View; skipMissing: boolean },
): Promise<(FeatureImage & { id: number })[]> {
  return db.rows<FeatureImage & { id: number }>(sql`
    SELECT id, hash, path, ${skipMissing} AND "missingSince" IS NOT NULL AS "isSkipped",
      (SELECT bytes FROM "Feature" f WHERE f.hash = i.hash AND f.key = ${featureKey} AND f.view = ${viewKey(view)})
        AS "storedFeature"
    FROM "Image" i WHERE id = ANY (${ids}::int[])`);
}

/** The analyses of those `hashes` that belong to an image and have every feature of `keys` stored. */
export async function readStoredAnalyses(
  db: Database,
  hashes: string[],
  keys: string[],
  view: View,
): Promise<Map<string | undefined, Analysis>> {
  if (hashes.length === 0) return new Map();
  const rows = await db.rows<Omit<Analysis, 'features'> & { bytes: Uint8Array }>(sql`
      SELECT i.*, f.hash, f.bytes FROM "Feature" f,
        LATERAL (SELECT width, height, "byteSize", format, notes FROM "Image" WHERE hash = f.hash LIMIT 1) i
      WHERE f.hash = ANY (${hashes}) AND f.key = ANY (${keys}::text[]) AND f.view = ${viewKey(view)}
      ORDER BY array_position(${keys}::text[], f.key)`);
  const analyses = new Map<string, Analysis>();
  for (const { bytes, ...columns } of rows)
    analyses.getOrInsert(columns.hash, { ...columns, features: [] }).features.push(bytes);
  return new Map([...analyses].filter(([, { features }]) => features.length === keys.length));
}
