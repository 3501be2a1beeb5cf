/** The statements that write the rows and the state of one shard. */
import { splitIntoBatches } from '@kolmo/core';
import type pg from 'pg';
import { getKeyIds, KEY_WORDS, type ImageKeys } from '../model/keys.js';
import { FIELDS, getSketch, type SketchField, type Sketches } from '../model/sketch.js';
import { COORDINATOR, createOutdatedError, type ShardCluster } from './cluster.js';
import { formatHash, packCode } from './records.js';
import { LIVE } from './schema.js';

const ROWS_PER_INSERT = 2000;

export interface EncodedBatch {
  readonly keys: ImageKeys;
  readonly sketches: Sketches;
  /** Two words per image. Zeros stand for no code. */
  readonly copyCodes?: Uint32Array;
}

/** One image of a batch. */
export interface ImageRow {
  readonly batch: EncodedBatch;
  readonly row: number;
}

export interface ShardState {
  readonly shard: number;
  readonly shardCount: number;
  /** The shard has every write up to this one. */
  readonly revision: number;
  readonly bucketBits: number;
  readonly size: number;
  /** How many images were added, replaced or removed since the bulk load. */
  readonly changeCount: number;
}

export const STATE_COLUMNS = `shard, shard_count AS "shardCount", revision, bucket_bits AS "bucketBits", size,
  change_count AS "changeCount"`;

/** The images of each shard, by the hash function of the coordinator's partitions. */
export async function groupByShard(
  cluster: ShardCluster,
  { name, shardCount }: { name: string; shardCount: number },
  batches: readonly EncodedBatch[],
): Promise<ImageRow[][]> {
  const images = batches.flatMap((batch) => getKeyIds(batch.keys).map((id, row) => ({ id, batch, row })));
  const groups = Array.from({ length: shardCount }, (): ImageRow[] => []);
  if (images.length === 0) return groups;
  const [{ shards }] = await cluster.query<{ shards: number[] }>(
    COORDINATOR,
    `SELECT array_agg(shard ORDER BY position) AS shards
      FROM unnest($1::int[]) WITH ORDINALITY image(id, position), generate_series(0, $2 - 1) shard
      WHERE satisfies_hash_partition('kolmo_coordinator.${name}'::regclass, $2, shard, id)`,
    [images.map(({ id }) => id), shardCount],
  );
  images.forEach((image, index) => groups[shards[index]].push(image));
  return groups;
}

function formatRow({ batch: { keys, sketches, copyCodes }, row }: ImageRow): object {
  const sketch = getSketch(sketches, row);
  const formatField = ({ offset, dimensions }: SketchField): string =>
    `[${sketch.subarray(offset, offset + dimensions).join()}]`;
  const code = copyCodes && packCode(copyCodes.subarray(2 * row));
  return {
    id: keys[row * KEY_WORDS],
    code: code ? String(code) : null,
    hash: formatHash(keys, row),
    sketch: Buffer.from(sketch.buffer, sketch.byteOffset, sketch.length).toString('hex'),
    embedding: formatField(FIELDS.embedding),
    counts: formatField(FIELDS.counts),
  };
}

async function insertRows(
  client: pg.ClientBase,
  name: string,
  images: readonly ImageRow[],
  born: number,
): Promise<void> {
  for (const batch of splitIntoBatches(images, ROWS_PER_INSERT)) {
    await client.query(
      `INSERT INTO kolmo_shard.${name} SELECT id, $2, ${LIVE}, code, hash, decode(sketch, 'hex'), embedding, counts
        FROM json_to_recordset($1) AS image(id int, code bigint, hash bytea, sketch text, embedding halfvec, counts halfvec)
        ORDER BY id ON CONFLICT DO NOTHING`,
      [JSON.stringify(batch.map(formatRow)), born],
    );
  }
}

/** A part of the bulk load. Repeating it changes nothing, even after the load has ended. */
export async function loadRows(
  client: pg.ClientBase,
  name: string,
  images: readonly ImageRow[],
): Promise<void> {
  const { rowCount } = await client.query(
    'SELECT FROM kolmo_shard.index_state WHERE name = $1 AND is_loading FOR SHARE',
    [name],
  );
  if (rowCount === 1) await insertRows(client, name, images, 0);
}

export interface ShardWrite {
  /** The write holds every change after `baseRevision` and up to `revision`. */
  readonly baseRevision: number;
  readonly revision: number;
  readonly images: readonly ImageRow[];
  /** They may be other shards'. */
  readonly removedIds: readonly number[];
}

/** Does nothing if another process has already brought the shard to `revision`. */
export async function applyWrite(
  client: pg.ClientBase,
  name: string,
  { baseRevision, revision, images, removedIds }: ShardWrite,
): Promise<ShardState> {
  const [state] = (
    await client.query<ShardState>(
      `SELECT ${STATE_COLUMNS} FROM kolmo_shard.index_state WHERE name = $1 FOR UPDATE`,
      [name],
    )
  ).rows;
  if (!state || state.revision < baseRevision) throw createOutdatedError('A shard lacks recent writes.');
  if (state.revision >= revision) return state;
  // Not `revision`: other shards may stop at a lower one, whose readers must see the changes up to it.
  const firstRevision = state.revision + 1;
  const endRows = async (ids: readonly number[]): Promise<number> => {
    if (ids.length === 0) return 0;
    const statement = `UPDATE kolmo_shard.${name} SET died = $2 WHERE id = ANY ($1::int[]) AND died = ${LIVE}`;
    return (await client.query(statement, [ids, firstRevision])).rowCount!;
  };
  const removedCount = await endRows(removedIds);
  const replacedCount = await endRows(images.map(({ batch, row }) => batch.keys[row * KEY_WORDS]));
  await insertRows(client, name, images, firstRevision);
  const { rows } = await client.query<ShardState>(
    `UPDATE kolmo_shard.index_state SET revision = $2, size = size + $3, change_count = change_count + $4
      WHERE name = $1 RETURNING ${STATE_COLUMNS}`,
    [name, revision, images.length - replacedCount - removedCount, images.length + removedCount],
  );
  return rows[0];
}
