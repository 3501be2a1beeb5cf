import { miniature } from '@kolmo/distance';
import { signatureMeasure } from '@kolmo/search';
import { connect, type StoreOptions } from '@kolmo/server/database';
import type pg from 'pg';
import type { AnalysedPhoto } from './photos.js';

async function insert(
  pool: pg.Pool,
  ids: (number | null)[],
  pictures: readonly AnalysedPhoto[],
): Promise<void> {
  let end = 1;
  const rows = pictures.map(({ features: [{ length }], file, ...facts }) => ({
    ...facts,
    ...file,
    start: (end += length) - length,
    length,
  }));
  await pool.query(
    `WITH r AS (SELECT * FROM json_to_recordset($3) AS r(key text, hash text, width int, height int,
        "byteSize" int, format text, path text, stamp text, start int, length int)),
      signatures AS (INSERT INTO "Feature" (hash, key, view, bytes)
        SELECT hash, $4, '', substring($5::bytea FROM start FOR length) FROM r ON CONFLICT DO NOTHING),
      -- Blank, since no benchmark edits these files. Without one, the next import would decode the file.
      miniatures AS (INSERT INTO "Feature" (hash, key, view, bytes)
        SELECT hash, $6, '', $7 FROM r WHERE path IS NOT NULL ON CONFLICT DO NOTHING)
    INSERT INTO "Image" ("collectionId", "sourceId", key, hash, width, height, "byteSize", format, notes, path, stamp)
    SELECT $1, $2, key, hash, width, height, "byteSize", format, '{}', path, stamp FROM r`,
    [
      ...ids,
      JSON.stringify(rows),
      signatureMeasure.feature.key,
      Buffer.concat(pictures.map(({ features }) => features[0])),
      miniature.key,
      miniature.extract({ width: 1, height: 1, data: new Uint8Array(3) }),
    ],
  );
}

/**
 * Makes a collection without labels or a saved index, as if the pictures had been imported (from `folder`, if they
 * have files). A server must have opened the store before, and an embedded one must not be open now.
 */
export async function fillCollection(
  store: StoreOptions,
  name: string,
  pictures: AsyncIterable<AnalysedPhoto[]>,
  folder?: string,
): Promise<void> {
  const connection = await connect(store);
  const { pool } = connection;
  try {
    const { rows } = await pool.query<{ id: number; source: number | null }>(
      `WITH c AS (INSERT INTO "Collection" (name, "signatureKey") VALUES ($1, $2) RETURNING id),
        s AS (INSERT INTO "Source" ("collectionId", path, "keyPrefix", "labelsFromFolders")
          SELECT id, $3, '', false FROM c WHERE $3::text IS NOT NULL RETURNING id)
      SELECT id, (SELECT id FROM s) AS source FROM c`,
      [name, signatureMeasure.feature.key, folder],
    );
    const [{ id, source }] = rows;
    let count = 0;
    for await (const some of pictures) {
      await insert(pool, [id, source], some);
      count += some.length;
    }
    await pool.query('UPDATE "Collection" SET "imageCount" = $2 WHERE id = $1', [id, count]);
    await pool.query('VACUUM ANALYZE');
  } finally {
    await connection.close();
  }
}
