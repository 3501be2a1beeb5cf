/** Builds and validates an evaluation from the collection's current state and the caller's options. */
import { KolmoError } from '@kolmo/core';
import { applySetMetric, parseSweep, type Measure } from '@kolmo/distance';
import {
  prepareEvaluation,
  type GroundTruth,
  type PlanSummary,
  type ReportImage,
  type Setup,
} from '@kolmo/evaluation';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Database } from '../../platform/database/database.js';
import { getView } from '../collections/view.js';
import { getMetric, requireVectors } from '../features/vector-repository.js';
import { createUnknownImageError } from '../images/repository.js';
import { readGroundTruth, type CollectionTruth } from '../labels/ground-truth-repository.js';
import type { RunOptions } from './run.js';

/** The API's default cut-off. */
export const DEFAULT_CUTOFF = 20;

/** The part of a setup that names images by id. */
export interface RunTruth {
  truth: GroundTruth;
  queries?: number[];
  /** Under a split: null until the run's job has found them. Absent where only equal files stay together. */
  copySets?: number[][] | null;
}

export interface Prepared {
  options: RunOptions;
  measures: Measure[];
  images: Setup['images'];
  truth: RunTruth;
  outline: PlanSummary;
  ordered: ReportImage[];
}

export function toSetup(
  options: RunOptions,
  images: Setup['images'],
  { truth, queries, copySets }: RunTruth,
): Setup {
  const { cutoffs, seed, exact, depth, protocol } = options;
  return {
    images,
    truth,
    protocol: { ...protocol, queries, copySets: copySets ?? undefined },
    cutoffs,
    seed,
    exact,
    depth,
  };
}

function parseMeasures(texts: readonly string[]): Measure[] {
  const bySpec = new Map<string, Measure>();
  checkLimit(texts.length, LIMITS.measuresPerRun, 'measures in a run');
  for (const text of texts) {
    for (const measure of parseSweep(text)) bySpec.set(measure.spec, measure);
    checkLimit(bySpec.size, LIMITS.measuresPerRun, 'measures in a run');
  }
  const measures = [...bySpec.values()];
  if (measures.length === 0) throw invalidInput('Name at least one measure to evaluate, such as "auto".');
  return measures;
}

/** A run records each metric, so that a later change of a set's metric does not alter it. */
async function applySetMetrics(
  db: Database,
  { id }: Collection,
  measures: readonly Measure[],
): Promise<Measure[]> {
  const bySpec = new Map<string, Measure>();
  for (const requested of measures) {
    const set = await requireVectors(db, id, requested);
    const measure = applySetMetric(requested, set && getMetric(set));
    bySpec.set(measure.spec, measure);
  }
  return [...bySpec.values()];
}

function chooseTruth(
  { groups, judgements, origins }: CollectionTruth,
  { relevance, minGrade }: RunOptions,
): GroundTruth {
  if (relevance === 'groups') return { relevance, groups, origins: origins.groups };
  if (relevance === 'judgements') return { relevance, judgements, minGrade, origins: origins.judgements };
  return { relevance, origins: origins.labels };
}

export async function prepareRun(
  db: Database,
  collection: Collection,
  input: RunOptions,
  signal: AbortSignal,
): Promise<Prepared> {
  const measures = await applySetMetrics(db, collection, parseMeasures(input.measures));
  if (input.minGrade !== undefined && input.relevance !== 'judgements')
    throw invalidInput('"minGrade" applies only to the relevance JUDGEMENTS. Leave it out.');

  const whole = await readGroundTruth(db, collection.id);
  const { images } = whole;
  const truth = {
    truth: chooseTruth(whole, input),
    queries: getImageIds(collection, images, input.protocol.queries),
    ...(input.protocol.split !== undefined && { copySets: null }),
  };
  return withFittingCutoffs({ ...input, measures: measures.map(({ spec }) => spec) }, async (options) => {
    const { outline, images: ordered } = await prepareEvaluation({
      ...toSetup(options, images, truth),
      view: getView(collection),
      signal,
    });
    return { options, measures, images, truth, outline, ordered };
  });
}

/** Calls `plan` again without cut-offs if the gallery is too small for `DEFAULT_CUTOFF`. */
export function withFittingCutoffs<Result>(
  options: RunOptions,
  plan: (options: RunOptions) => Promise<Result>,
): Promise<Result> {
  return plan(options).catch((error: unknown) => {
    const tooSmall = error instanceof KolmoError && error.code === 'INVALID_CUTOFF';
    if (tooSmall && options.cutoffs?.join() === String(DEFAULT_CUTOFF))
      return plan({ ...options, cutoffs: undefined });
    throw error;
  });
}

function getImageIds(collection: Collection, images: Setup['images'], keys?: string[]): number[] | undefined {
  if (!keys) return undefined;
  const ids = new Map(images.map(({ name, id }) => [name, id]));
  return keys.map((key) => {
    const id = ids.get(key.normalize());
    if (id === undefined) throw createUnknownImageError(collection, key);
    return id;
  });
}
