/** The statements that read one revision of an index through the coordinator. All literals in them are numbers. */
import { KolmoError, splitIntoSubarrays } from '@kolmo/core';
import type pg from 'pg';
import type { FieldName } from '../model/sketch.js';
import type { CodeRequest } from '../model/vector-index.js';
import { COORDINATOR, createOutdatedError, type ShardCluster } from './cluster.js';
import { buildRecordAggregate, formatIntArray, packCode, parseRecords, type Records } from './records.js';
import { getBucketExpressions } from './schema.js';

/** Bounds the size of a statement and of its result. */
const IDS_PER_STATEMENT = 50_000;

/** Ends the wait for a shard that accepts connections and does not answer. */
const STATEMENT_TIMEOUT = '5min';

/** Bounds a lookup among very many images with nearly one copy code. */
const MAX_CODES_PER_SHARD = 2048;

/** The ids of `within`, or else all, without `excludedIds`. Neither list has duplicates. */
export interface Selection {
  readonly within?: Uint32Array;
  readonly excludedIds: Uint32Array;
}

export interface TableVersion {
  readonly name: string;
  readonly shardCount: number;
  readonly bucketBits: number;
  readonly revision: number;
}

export class TableSnapshot {
  readonly #isVisible: string;

  /** `onOutdated` is called when a shard turns out to lack data of `version`. */
  constructor(
    private readonly cluster: ShardCluster,
    readonly version: TableVersion,
    private readonly onOutdated: () => void,
  ) {
    this.#isVisible = `born <= ${version.revision} AND died > ${version.revision}`;
  }

  /** In any order. */
  async readRecords({ within, excludedIds }: Selection, withSketches: boolean): Promise<Records> {
    const aggregate = buildRecordAggregate(withSketches);
    const table = `kolmo_coordinator.${this.version.name}`;
    const conditions = this.#buildConditions({ within, excludedIds });
    const chunks: Buffer[] = [];
    if (within) {
      for (const condition of conditions)
        chunks.push(await this.#readChunk(`SELECT ${aggregate} FROM ${table} WHERE ${condition}`));
      return parseRecords(chunks, withSketches);
    }
    for (let shard = 0; shard < this.version.shardCount; shard++) {
      for (let lastId = 0, count = IDS_PER_STATEMENT; count === IDS_PER_STATEMENT;) {
        const [page] = await this.#read<{ records: Buffer; count: number; lastId: number }>(
          `SELECT ${aggregate}, count(*)::int, max(id) AS "lastId" FROM (SELECT id, hash${withSketches ? ', sketch' : ''}
            FROM ${table}_${shard} WHERE ${conditions[0]} AND id > ${lastId} ORDER BY id LIMIT ${IDS_PER_STATEMENT}) page`,
        );
        chunks.push(page.records);
        ({ count, lastId } = page);
      }
    }
    return parseRecords(chunks, withSketches);
  }

  async countIds(ids: Uint32Array): Promise<number> {
    let total = 0;
    for (const condition of this.#buildConditions({ within: ids, excludedIds: new Uint32Array() })) {
      const [{ count }] = await this.#read<{ count: number }>(
        `SELECT count(*)::int FROM kolmo_coordinator.${this.version.name} WHERE ${condition}`,
      );
      total += count;
    }
    return total;
  }

  /** Each shard's first `limit` images in hash order whose hash exceeds `afterHash`, a `bytea` literal. */
  async readFirstKeys(afterHash: string, limit: number): Promise<Records> {
    const union = this.#unionShards(
      (table) => `SELECT id, hash FROM ${table} WHERE ${this.#isVisible} AND hash > E'\\${afterHash}'::bytea
        ORDER BY hash, id LIMIT ${limit}`,
    );
    return parseRecords(
      [await this.#readChunk(`SELECT ${buildRecordAggregate(false)} FROM ${union}`)],
      false,
    );
  }

  /** Each shard's `limit` images of `selection` that are nearest to `vector`, by its HNSW graph or by a scan. */
  async readNearest(
    {
      field,
      vector,
      limit,
      useGraph,
    }: { field: FieldName; vector: number[]; limit: number; useGraph: boolean },
    selection: Selection,
  ): Promise<Records> {
    const distance = `${field} <-> '[${vector.join()}]'::halfvec`;
    // pgvector uses a graph only to order by the bare operator.
    const [sortKey, order] = useGraph ? [distance, '4'] : [`(${distance}) + 0`, '4, hash, id'];
    const chunks: Buffer[] = [];
    for (const condition of this.#buildConditions(selection)) {
      const union = this.#unionShards(
        (table) => `SELECT id, hash, sketch, ${sortKey} AS distance FROM ${table} WHERE ${condition}
          ORDER BY ${order} LIMIT ${limit}`,
      );
      // With an unused column, the planner would query the shards one after the other.
      chunks.push(await this.#readChunk(`SELECT ${buildRecordAggregate(true)}, min(distance) FROM ${union}`));
    }
    return parseRecords(chunks, true);
  }

  async findCodes({ codes, buckets, maxDistance }: CodeRequest): Promise<Map<number, number>> {
    const distances = codes.map((words) => `bit_count((code # '${packCode(words)}'::bigint)::bit(64))`);
    const isInBucket = getBucketExpressions(this.version.bucketBits).map(
      (expression, word) => `${expression} = ANY (${formatIntArray(buckets[word])})`,
    );
    const union = this.#unionShards(
      (table) => `SELECT id, code FROM ${table} WHERE ${this.#isVisible} AND (${isInBucket.join(' OR ')})
        AND (${distances.map((distance) => `${distance} <= ${maxDistance}`).join(' OR ')}) LIMIT ${MAX_CODES_PER_SHARD}`,
    );
    const rows = await this.#read<{ id: number; distance: number }>(
      `SELECT id, least(${distances.join(', ')})::int AS distance FROM ${union}`,
    );
    return new Map(rows.map(({ id, distance }) => [id, distance]));
  }

  /** One condition per statement. */
  #buildConditions({ within, excludedIds }: Selection): string[] {
    const exclusion = excludedIds.length > 0 ? ` AND id <> ALL (${formatIntArray(excludedIds)})` : '';
    if (!within) return [this.#isVisible + exclusion];
    return [...splitIntoSubarrays(within, IDS_PER_STATEMENT)].map(
      (ids) => `${this.#isVisible}${exclusion} AND id = ANY (${formatIntArray(ids)})`,
    );
  }

  /** postgres_fdw pushes ORDER BY and LIMIT down only from a subquery on a single partition. */
  #unionShards(buildSubquery: (table: string, shard: number) => string): string {
    const { name, shardCount } = this.version;
    const subqueries = Array.from({ length: shardCount }, (_, shard) =>
      buildSubquery(`kolmo_coordinator.${name}_${shard}`, shard),
    );
    return `((${subqueries.join(') UNION ALL (')})) shards`;
  }

  async #readChunk(statement: string): Promise<Buffer> {
    return (await this.#read<{ records: Buffer }>(statement))[0].records;
  }

  /** The same transaction checks that every shard has this revision, which one that lost its last commits has not. */
  async #read<Row extends object>(statement: string): Promise<Row[]> {
    const { name, revision, shardCount } = this.version;
    const currentShards = this.#unionShards(
      (_, shard) => `SELECT FROM kolmo_coordinator.index_state_${shard}
        WHERE name = '${name}' AND shard = ${shard} AND revision >= ${revision}`,
    );
    const text = `SET LOCAL statement_timeout = '${STATEMENT_TIMEOUT}'; SELECT FROM ${currentShards}; ${statement}`;
    try {
      const results = await this.cluster.withClient(COORDINATOR, (client) => client.query(text));
      const [, check, { rows }] = results as unknown as pg.QueryResult<Row>[];
      if (check.rowCount !== shardCount) throw createOutdatedError('A shard lacks recent writes.');
      return rows;
    } catch (error) {
      if (error instanceof KolmoError && error.code === 'SHARD_OUTDATED') this.onOutdated();
      throw error;
    }
  }
}
