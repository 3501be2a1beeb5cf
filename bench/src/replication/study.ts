import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure } from '@kolmo/distance';
import {
  evaluate,
  type EvaluationImage,
  type FinishedMeasure,
  type Protocol,
  type Report,
} from '@kolmo/evaluation';
import { EvaluationRanker, type FeatureLoader } from '@kolmo/search';

/** One table of a paper, run again. */
export interface Study {
  readonly title: string;
  /** What the paper did, and what differs here. */
  readonly differences: string;
  /** `rank` is the rank of a query's one relevant image. */
  readonly metric: 'P@20' | 'mAP' | 'rank';
  readonly publishedChance?: number;
  readonly rows: readonly StudyRow[];
  /** That the first row's measure is better than the second's, by their names. */
  readonly claims: readonly (readonly [better: string, worse: string])[];
  open(): Promise<Data>;
}

export interface StudyRow {
  readonly name: string;
  readonly measure: string;
  readonly published?: number;
  /** In place of the study's own protocol. */
  readonly protocol?: Protocol;
}

export interface Data {
  readonly images: readonly EvaluationImage[];
  readonly load: FeatureLoader;
  readonly protocol: Protocol;
  close?(): Promise<void>;
}

export interface Settings {
  readonly workerPool: WorkerPool;
  /** Multiplies the number of queries. */
  readonly scale: number;
  /** A folder that keeps each finished measure, so that an interrupted run goes on where it stopped. */
  readonly resume?: string;
}

/** The row that every study has, as the baseline of its claims. */
export const RANDOM: StudyRow = { name: 'a random order', measure: 'random' };

/** One report for each row, by its name. Rows with the same protocol score the same queries. */
export async function runStudy(
  study: Study,
  { workerPool, scale, resume }: Settings,
): Promise<Map<string, Report>> {
  const finished = resume === undefined ? [] : await readFinished(resume);
  const keep = (outcome: FinishedMeasure): Promise<void> | undefined =>
    resume === undefined
      ? undefined
      : writeFile(
          join(resume, `${outcome.setup.slice(0, 16)}-${encodeURIComponent(outcome.summary.measure)}.json`),
          JSON.stringify(outcome),
        );
  const data = await study.open();
  const reports = new Map<string, Report>();
  try {
    for (const row of [...study.rows, RANDOM]) {
      const protocol = row.protocol ?? data.protocol;
      const sample = Math.max(2, Math.round(scale * (protocol.sample ?? data.images.length)));
      const report = await evaluate({
        ranker: new EvaluationRanker(workerPool, data.load),
        images: data.images,
        measures: [parseMeasure(row.measure)],
        protocol: { ...protocol, sample },
        cutoffs: [20],
        exact: true,
        finished,
        onMeasure: keep,
      });
      reports.set(row.name, report);
      console.error(`${study.title}: ${row.measure}, ${report.summary.measures[0].seconds.toFixed(1)} s`);
    }
  } finally {
    await data.close?.();
  }
  return reports;
}

async function readFinished(folder: string): Promise<FinishedMeasure[]> {
  await mkdir(folder, { recursive: true });
  const texts = await Promise.all(
    (await readdir(folder)).map((name) => readFile(join(folder, name), 'utf8')),
  );
  return texts.map((text) => JSON.parse(text) as FinishedMeasure);
}
