/** Reads the per-query results behind a run's metrics. */
import { KolmoError } from '@kolmo/core';
import {
  compareScores,
  describeView,
  type ComparisonOutcome,
  type DetailedComparison,
} from '@kolmo/evaluation';
import type { RunAnswer } from '../../generated/prisma/client.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';
import { getMetricNames, readScores, type Result } from './result-repository.js';
import type { Run } from './run.js';

export interface QueryResult extends RunAnswer {
  run: Run;
}

export interface AnswerQuery {
  metric: string;
  order: 'worst' | 'best';
  /** The query's class. */
  class?: string | null;
  /** With `class`, a cell of the confusion matrix. An empty name stands for results with no class. */
  found?: string | null;
  size: number;
  offset: number;
}

export function getMetricColumn(run: Run, metric: string): number {
  const names = getMetricNames(run);
  if (names.includes(metric)) return names.indexOf(metric);
  throw new KolmoError(
    'UNKNOWN_METRIC',
    `This run has no metric "${metric}". Use one of: ${names.join(', ')}.`,
  );
}

/** How many of an answer `a`'s first results count for a cell of the confusion matrix. */
function countResultsInCell(run: Run, row: string, column: string): Sql {
  const has = (name: string): Sql => sql`${name} = ANY (f.classes)`;
  const counts =
    column === ''
      ? sql`cardinality(f.classes) = 0`
      : column === row
        ? has(row)
        : sql`${has(column)} AND NOT ${has(row)}`;
  return sql`(SELECT count(*) FILTER (WHERE ${counts}) FROM "RunImage" f
    WHERE f."runId" = a."runId" AND f.position = ANY (a.top[1:${run.outline.cutoffs.at(-1)}::int]))`;
}

/** In the order of the metric or, for a cell, with the most results in it first. */
export async function readAnswerPage(
  db: Database,
  { run, position }: Result,
  { metric, order, class: row, found, size, offset }: AnswerQuery,
): Promise<{ nodes: QueryResult[]; totalCount: number }> {
  const score = sql`a.metrics[${getMetricColumn(run, metric) + 1}::int] * ${order === 'worst' ? 1 : -1}::int`;
  const inCell = row && typeof found === 'string' ? countResultsInCell(run, row, found) : sql`1`;
  const inRow = row
    ? sql`${row} = ANY ((SELECT classes FROM "RunImage" WHERE "runId" = a."runId" AND position = a.image)::text[])`
    : sql`true`;
  const [{ queries, totalCount }] = await db.rows<{ queries: number[] | null; totalCount: number }>(sql`
    WITH chosen AS MATERIALIZED (SELECT a.query, ${score} AS score, ${inCell} AS weight
      FROM "RunAnswer" a WHERE a."runId" = ${run.id} AND a.measure = ${position} AND ${inRow})
    SELECT (SELECT count(*)::int FROM chosen WHERE weight > 0) AS "totalCount",
      ARRAY(SELECT query FROM chosen WHERE weight > 0
        ORDER BY weight DESC, score, query LIMIT ${size} OFFSET ${offset}) AS queries`);
  const positions = (queries ?? []).map((query) => ({ run, measure: position, query }));
  return { nodes: await readAnswersAt(db, positions), totalCount };
}

/** Each position must refer to a measure that has been scored. */
export async function readAnswersAt(
  db: Database,
  positions: readonly { run: Run; measure: number; query: number }[],
): Promise<QueryResult[]> {
  const [runIds, measures, queries] = [
    positions.map(({ run }) => run.id),
    positions.map(({ measure }) => measure),
    positions.map(({ query }) => query),
  ];
  const rows = await db.rows<RunAnswer>(sql`SELECT a.*
    FROM unnest(${runIds}::int[], ${measures}::int[], ${queries}::int[]) WITH ORDINALITY AS p("runId", measure, query, ordinal)
    JOIN "RunAnswer" a USING ("runId", measure, query) ORDER BY p.ordinal`);
  return rows.map((row, index) => ({ ...row, run: positions[index].run }));
}

export interface AnswerPair {
  a: QueryResult;
  b: QueryResult;
  difference: number;
}

export interface RunComparison extends DetailedComparison {
  sameProtocol: boolean;
  pairs: AnswerPair[];
}

function getProtocol({ outline }: Run): string {
  const { includeQuery, excludeGroup, excludeCopies, split } = outline.protocol;
  return [
    outline.gallery,
    includeQuery,
    excludeGroup,
    excludeCopies,
    split && outline.protocol.seed,
    describeView(outline.view),
  ].join();
}

export async function compareResults(
  db: Database,
  a: Result,
  b: Result,
  options: { metric: string; outcome?: ComparisonOutcome; size: number; offset: number; signal: AbortSignal },
): Promise<RunComparison> {
  const { size, offset } = options;
  const comparison = await compareScores(
    await readScores(db, a.run, a.position),
    await readScores(db, b.run, b.position),
    { ...options, most: offset + size, seed: a.run.outline.protocol.seed },
  );
  const shown = comparison.mostDifferent.slice(offset);
  const answers = await readAnswersAt(
    db,
    shown.flatMap((pair) => [
      { run: a.run, measure: a.position, query: pair.a },
      { run: b.run, measure: b.position, query: pair.b },
    ]),
  );
  // Within a run the verdict is that of its table, which is corrected for the run's other comparisons.
  const corrected = (a.run.id === b.run.id ? a.run.verdict?.comparisons : undefined)?.find(
    (pair) =>
      pair.metric === options.metric &&
      [pair.a, pair.b].sort().join() === [a.measure, b.measure].sort().join(),
  );
  return {
    ...comparison,
    ...(corrected && { adjustedP: corrected.adjustedP, significant: corrected.significant }),
    sameProtocol: getProtocol(a.run) === getProtocol(b.run),
    pairs: shown.map(({ difference }, index) => ({
      a: answers[2 * index],
      b: answers[2 * index + 1],
      difference,
    })),
  };
}
