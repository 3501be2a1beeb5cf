/** Stores and reads each measure's evaluation outcome. */
import { KolmoError } from '@kolmo/core';
import { parseMeasure } from '@kolmo/distance';
import {
  metricsAt,
  type FinishedMeasure,
  type MeasureSummary,
  type QueryScores,
  type Report,
} from '@kolmo/evaluation';
import type { RunAnswer } from '../../generated/prisma/client.js';
import { records } from '../../platform/database/bulk.js';
import { sql, type Database, type Transaction } from '../../platform/database/database.js';
import { BATCH_SIZE, readImages, readNumbered } from './image-repository.js';
import type { Run } from './run.js';

export type Breakdown = Pick<MeasureSummary, 'byClass' | 'confusion'>;

/** A scored measure of a run. `position` is its index in the run's measures. */
export interface Result extends Omit<MeasureSummary, keyof Breakdown> {
  run: Run;
  position: number;
}

/** The metrics of a run, in the order in which an answer holds them. */
export function getMetricNames({ outline }: Run): string[] {
  return [...metricsAt(outline.cutoffs).keys()];
}

/** `write` runs each callback in its own transaction, fenced by the job's attempt number. */
export async function storeResult(
  run: Run,
  { setup, summary, scores }: FinishedMeasure,
  write: (callback: (tx: Transaction) => Promise<unknown>) => Promise<void>,
): Promise<void> {
  const where = { runId: run.id, measure: run.options.measures.indexOf(summary.measure) };
  await write(async (tx) => [
    await tx.runResult.deleteMany({ where }),
    await tx.runAnswer.deleteMany({ where }),
  ]);
  const columns = getMetricNames(run).map((name) => scores.metrics[name]);
  for (let first = 0; first < scores.queries.length; first += BATCH_SIZE) {
    const rows = scores.queries.slice(first, first + BATCH_SIZE).map((image, offset) => {
      const query = first + offset;
      const [key, relevant, top, hits] = [scores.keys, scores.relevant, scores.top, scores.hits].map(
        (column) => column[query],
      );
      return { query, image, key, relevant, top, hits, metrics: columns.map((column) => column[query]) };
    });
    await write(
      (
        tx,
      ) => tx.$executeRaw`INSERT INTO "RunAnswer" ("runId", measure, query, image, key, relevant, metrics, top, hits)
        SELECT ${where.runId}, ${where.measure}, r.*
        FROM ${records(rows, 'query int, image int, key text, relevant int, metrics float8[], top int[], hits int[]')}`,
    );
  }
  const { byClass, confusion, ...figures } = summary;
  const data = {
    ...where,
    setup,
    figures: JSON.stringify(figures),
    breakdown: JSON.stringify({ byClass, confusion }),
  };
  await write((tx) => tx.runResult.createMany({ data }));
}

/** The results of each run, in the order of its measures. */
export async function readResults(db: Database, runs: readonly Run[]): Promise<Result[][]> {
  const rows = await db.prisma.runResult.findMany({
    where: { runId: { in: runs.map(({ id }) => id) } },
    select: { runId: true, measure: true, figures: true },
    orderBy: { measure: 'asc' },
  });
  return runs.map((run) =>
    rows
      .filter(({ runId }) => runId === run.id)
      .map(({ measure, figures }) => ({ ...(JSON.parse(figures) as Result), run, position: measure })),
  );
}

/** Finds a measure by its name in the run, or by any equivalent spec. */
export function findResult(results: readonly Result[], measure: string): Result | undefined {
  const named = (spec: string): Result | undefined => results.find((result) => result.measure === spec);
  return named(measure) ?? named(parseMeasure(measure).spec);
}

export async function readBreakdowns(db: Database, results: readonly Result[]): Promise<Breakdown[]> {
  const requested = results.map(({ run, position }, index) => ({
    runId: run.id,
    measure: position,
    ordinal: index,
  }));
  const rows = await db.rows<{ breakdown: string }>(sql`SELECT breakdown
    FROM ${records(requested, '"runId" int, measure int, ordinal int')} JOIN "RunResult" USING ("runId", measure) ORDER BY ordinal`);
  return rows.map(({ breakdown }) => JSON.parse(breakdown) as Breakdown);
}

export async function readScores(db: Database, run: Run, position: number): Promise<QueryScores> {
  const answers = await readNumbered<RunAnswer>(
    db,
    run.outline.queries,
    (first, last) => sql`SELECT * FROM "RunAnswer"
      WHERE "runId" = ${run.id} AND measure = ${position} AND query BETWEEN ${first} AND ${last} ORDER BY query`,
  );
  return {
    measure: run.options.measures[position],
    groundTruth: run.outline.groundTruth.fingerprint,
    queries: answers.map(({ image }) => image),
    keys: answers.map(({ key }) => key),
    relevant: answers.map(({ relevant }) => relevant),
    metrics: Object.fromEntries(
      getMetricNames(run).map((name, column) => [name, answers.map(({ metrics }) => metrics[column])]),
    ),
    top: answers.map(({ top }) => top),
    hits: answers.map(({ hits }) => hits),
  };
}

export async function readFinished(db: Database, run: Run): Promise<FinishedMeasure[]> {
  const rows = await db.prisma.runResult.findMany({ where: { runId: run.id }, orderBy: { measure: 'asc' } });
  const finished: FinishedMeasure[] = [];
  for (const { setup, measure, figures, breakdown } of rows) {
    const summary = { ...(JSON.parse(figures) as MeasureSummary), ...(JSON.parse(breakdown) as Breakdown) };
    finished.push({ setup, summary, scores: await readScores(db, run, measure) });
  }
  return finished;
}

export async function readReport(db: Database, run: Run): Promise<Report> {
  if (!run.verdict)
    throw new KolmoError(
      'RUN_UNFINISHED',
      'This run has not scored all its measures. Wait for it, or retry it.',
    );
  const { chance, comparisons, notes } = run.verdict;
  const finished = await readFinished(db, run);
  return {
    summary: { ...run.outline, chance, measures: finished.map(({ summary }) => summary), comparisons, notes },
    images: (await readImages(db, run)).map(({ id, name, hash, classes }) => ({ id, name, hash, classes })),
    scores: finished.map(({ scores }) => scores),
  };
}
