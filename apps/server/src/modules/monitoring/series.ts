/** A series is a run and its repeats. Its id is that of the first run. */
import { KolmoError } from '@kolmo/core';
import { compareScores } from '@kolmo/evaluation';
import { LRUCache } from 'lru-cache';
import type { Database } from '../../platform/database/database.js';
import { getMetricColumn } from '../runs/answer-repository.js';
import { readResults, readScores, type Result } from '../runs/result-repository.js';
import { readRuns, type Run } from '../runs/run.js';

export interface SeriesPoint {
  result: Result;
  metric: string;
  /** The same measure in the series' previous finished run. */
  previous?: Result;
}

/** By run, measure, metric and previous run. Stored results never change. */
const drops = new LRUCache<string, boolean>({ max: 10_000 });

export function getSeriesId({ id, seriesId }: Run): number {
  return seriesId ?? id;
}

/** The newest first. */
export function readSeriesRuns(
  db: Database,
  seriesId: number,
  count: number,
  isFinished = false,
): Promise<Run[]> {
  return readRuns(
    db,
    { OR: [{ id: seriesId }, { seriesId }], verdict: isFinished ? { not: null } : undefined },
    count,
  );
}

/** Of the latest `count` finished runs, the oldest first. A run whose cut-offs lack `metric` is left out. */
export async function readSeriesPoints(
  db: Database,
  run: Run,
  metric: string,
  count: number,
): Promise<SeriesPoint[]> {
  getMetricColumn(run, metric);
  const runs = (await readSeriesRuns(db, getSeriesId(run), count + 1, true)).reverse();
  const results = (await readResults(db, runs)).map((list) =>
    list.filter(({ metrics }) => Object.hasOwn(metrics, metric)),
  );
  return results.flatMap((list, index) =>
    index < results.length - count
      ? []
      : list.map((result) => ({
          result,
          metric,
          previous: results[index - 1]?.find(({ measure }) => measure === result.measure),
        })),
  );
}

/** Whether the queries that both runs have score significantly less than before, by a paired randomisation test. */
export async function hasDropped(
  db: Database,
  { result, previous, metric }: SeriesPoint,
  signal: AbortSignal,
): Promise<boolean> {
  if (!previous) return false;
  const key = JSON.stringify([result.run.id, result.run.createdAt, result.position, metric, previous.run.id]);
  if (!drops.has(key)) {
    const [after, before] = await Promise.all(
      [result, previous].map(({ run, position }) => readScores(db, run, position)),
    );
    const comparison = await compareScores(after, before, {
      metric,
      seed: result.run.outline.protocol.seed,
      signal,
    }).catch((error: unknown) => {
      if (!(error instanceof KolmoError && error.code === 'NO_QUERIES')) throw error;
    });
    drops.set(key, Boolean(comparison?.significant && comparison.difference.mean < 0));
  }
  return drops.get(key)!;
}

/** The latest figures of each scheduled series. */
export async function readLatestScores(
  db: Database,
): Promise<{ series: number; measure: string; metric: string; value: number }[]> {
  const schedules = await db.prisma.runSchedule.findMany({
    where: { series: { deletedAt: null, collection: { deletedAt: null } } },
  });
  const runs = await Promise.all(schedules.map(({ seriesId }) => readSeriesRuns(db, seriesId, 1, true)));
  return (await readResults(db, runs.flat())).flat().flatMap(({ run, measure, metrics }) =>
    Object.entries(metrics).map(([metric, { mean }]) => ({
      series: getSeriesId(run),
      measure,
      metric,
      value: mean,
    })),
  );
}
