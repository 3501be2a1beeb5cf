import { KolmoError } from '@kolmo/core';
import {
  toViewRecord,
  type EvaluationProgress,
  type PlanSummary,
  type Protocol,
  type Relevance,
  type Summary,
  type ViewRecord,
} from '@kolmo/evaluation';
import type { Prisma, Run as RunColumns } from '../../generated/prisma/client.js';
import { parseId } from '../../platform/common/text.js';
import type { Database } from '../../platform/database/database.js';
import type { Context } from '../../platform/graphql/context.js';
import { whereAccessible } from '../collections/lookup.js';
import { getView } from '../collections/view.js';

/** The caller's options. A repeat applies them to the current images and ground truth. */
export interface RunOptions {
  /** Each may be a sweep. A stored run has them expanded. */
  measures: string[];
  /** If omitted, the default cut-offs that fit the gallery. */
  cutoffs?: number[];
  relevance: Relevance['relevance'];
  minGrade?: number;
  protocol: Omit<Protocol, 'queries' | 'split' | 'copySets'> & { split?: number; queries?: string[] };
  seed?: number;
  exact?: boolean;
  depth?: number;
}

/** The input of a run's job. */
export interface RunInput {
  runId: number;
}

export type Verdict = Pick<Summary, 'chance' | 'comparisons' | 'notes'>;

export interface Run extends Pick<
  RunColumns,
  'id' | 'collectionId' | 'name' | 'seriesId' | 'view' | 'createdAt' | 'deletedAt'
> {
  jobId: number;
  options: RunOptions;
  outline: PlanSummary & { view: ViewRecord };
  progress: EvaluationProgress | null;
  /** Null until every measure has been scored. */
  verdict: Verdict | null;
}

/** Newest first. A run that is still being recorded is not among them. */
export async function readRuns(db: Database, where: Prisma.RunWhereInput, take?: number): Promise<Run[]> {
  const rows = await db.prisma.run.findMany({
    where: { jobId: { not: null }, deletedAt: null, ...where },
    omit: { truth: true },
    orderBy: { id: 'desc' },
    take,
  });
  return rows.map((row) => {
    // The column `view` is authoritative: not every stored outline has a view.
    const outline = { ...(row.outline as object), view: toViewRecord(getView(row)) };
    return { ...row, outline, verdict: JSON.parse(row.verdict ?? 'null') as unknown } as unknown as Run;
  });
}

export async function findRunByJob(db: Database, { runId }: RunInput): Promise<Run> {
  const [run] = await readRuns(db, { id: runId });
  if (!run) throw new KolmoError('UNKNOWN_RUN', 'This run has been deleted. Start a new one.');
  return run;
}

export async function requireRun(context: Context, id: string, where?: Prisma.RunWhereInput): Promise<Run> {
  const [run] = await readRuns(context.services.db, {
    ...where,
    id: parseId(id),
    collection: whereAccessible(context),
  });
  if (!run) throw new KolmoError('UNKNOWN_RUN', `There is no run "${id}". A collection's "runs" lists them.`);
  return run;
}
