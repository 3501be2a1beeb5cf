/** A run's snapshot of its images. */
import { splitIntoBatches } from '@kolmo/core';
import { getVectorSetName } from '@kolmo/distance';
import type { EvaluationImage, ReportImage, Setup } from '@kolmo/evaluation';
import { records } from '../../platform/database/bulk.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';
import { readImagesById, type Image } from '../images/repository.js';
import type { Run } from './run.js';
import { toSetup, type Prepared, type RunTruth } from './setup.js';

/** Every statement is kept short, since on the embedded database all others wait for it. */
export const BATCH_SIZE = 1000;

export interface RunImage {
  key: string;
  hash: string;
  classes: string[];
  /** The current image, unless it has been deleted or replaced. */
  current?: Image;
}

/** Reads rows that are numbered from 0, in batches. */
export async function readNumbered<Row extends object>(
  db: Database,
  count: number,
  between: (first: number, last: number) => Sql,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let first = 0; first < count; first += BATCH_SIZE)
    rows.push(...(await db.rows<Row>(between(first, first + BATCH_SIZE - 1))));
  return rows;
}

export async function recordImages(
  db: Database,
  { id: runId, collectionId }: Pick<Run, 'id' | 'collectionId'>,
  { images, ordered, measures }: Prepared,
): Promise<void> {
  const setNames = measures.flatMap((measure) => getVectorSetName(measure) ?? []);
  const digests =
    setNames.length > 0
      ? sql`(SELECT jsonb_object_agg(s.name, encode(sha256(v.bytes), 'hex')) FROM "VectorSet" s
          JOIN "Vector" v ON v."imageId" = r.id AND v."setId" = s.id
          WHERE s."collectionId" = ${collectionId} AND s.name = ANY (${setNames}::text[]))`
      : sql`NULL`;
  const byId = new Map(images.map((image) => [image.id, image]));
  let position = 0;
  for (const batch of splitIntoBatches(ordered, BATCH_SIZE)) {
    const rows = batch.map(({ id, classes }) => ({ ...byId.get(id), classes, position: position++ }));
    await db.rows(sql`INSERT INTO "RunImage" ("runId", position, "imageId", key, hash, labels, classes, specimen, vectors)
      SELECT ${runId}, r.position, r.id, r.name, r.hash, r.labels, r.classes, r.group, ${digests}
      FROM ${records(rows, 'position int, id int, name text, hash text, labels text[], classes text[], "group" text')}`);
  }
}

/** In the order of the run's report. */
export function readImages(db: Database, run: Run): Promise<(EvaluationImage & ReportImage)[]> {
  return readNumbered(
    db,
    run.outline.images,
    (first, last) => sql`SELECT "imageId" AS id, key AS name, hash, labels, classes, specimen AS "group"
      FROM "RunImage" WHERE "runId" = ${run.id} AND position BETWEEN ${first} AND ${last} ORDER BY position`,
  );
}

export async function readTruth(db: Database, run: Run): Promise<RunTruth> {
  const [{ truth }] = await db.rows<{ truth: RunTruth }>(sql`SELECT truth FROM "Run" WHERE id = ${run.id}`);
  return truth;
}

export async function readSetup(db: Database, run: Run): Promise<Setup> {
  return toSetup(run.options, await readImages(db, run), await readTruth(db, run));
}

/** An image that was deleted and imported again is found by its content. */
export async function readImagesAt(
  db: Database,
  positions: readonly { runId: number; position: number }[],
): Promise<RunImage[]> {
  const rows = await db.rows<Omit<RunImage, 'current'> & { currentId: number | null }>(sql`
    SELECT m.key, m.hash, m.classes, (SELECT i.id FROM "Image" i
        WHERE i.hash = m.hash AND i."collectionId" = run."collectionId"
        ORDER BY i.id = m."imageId" DESC, i.key = m.key DESC, i.id LIMIT 1) AS "currentId"
    FROM unnest(${positions.map(({ runId }) => runId)}::int[], ${positions.map(({ position }) => position)}::int[])
        WITH ORDINALITY AS p("runId", position, ordinal)
      JOIN "RunImage" m USING ("runId", position) JOIN "Run" run ON run.id = m."runId"
    ORDER BY p.ordinal`);
  const current = await readImagesById(db, [...new Set(rows.flatMap(({ currentId }) => currentId ?? []))]);
  return rows.map(({ currentId, ...image }) => ({ ...image, current: current.get(currentId ?? 0) }));
}
