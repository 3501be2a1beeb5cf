import { KolmoError, TimeSlicer } from '@kolmo/core';
import type { Measure } from '@kolmo/distance';
import { createQueryScorer, type ScoredQuery, type QueryScorer, type RankedSetup } from './query-scorer.js';
import { mean } from '../util/collections.js';
import { compareFamily, pairsToCompare } from './compare.js';
import { estimateSeconds } from './estimate.js';
import { chanceAveragePrecision, chancePrecision } from '../metrics/chance.js';
import { headlineMetrics } from '../metrics/metrics.js';
import { writeNotes } from './notes.js';
import { listImages, makePlan, type Plan } from '../plan/plan.js';
import type { MeasureComparison, FinishedMeasure, Report } from '../model/report.js';
import { ScoreAccumulator } from './score-accumulator.js';

export interface Evaluation extends RankedSetup {
  readonly measures: readonly Measure[];
  /** Outcomes that `onMeasure` gave earlier. Those of this setup are not scored again. */
  readonly finished?: readonly FinishedMeasure[];
  /**
   * Called, and awaited, before the clock starts for a measure that will need nearly all of these images. A host
   * that extracts features on demand does it here, so that a measure's time does not depend on what was cached.
   */
  readonly prepare?: (measure: Measure, ids: readonly number[]) => Promise<void>;
  /** Yields a measure's scored queries in order, for a host that distributes them among its processes. */
  readonly distributeQueries?: (measure: Measure, scoreQueries: QueryScorer) => AsyncIterable<ScoredQuery>;
  /** Called, and awaited, after each measure that is scored. */
  readonly onMeasure?: (finished: FinishedMeasure) => unknown;
  /** Called about ten times a second, and at the start and end of each measure. It counts queries of all measures. */
  readonly onProgress?: (done: number, total: number, progress: EvaluationProgress) => void;
}

export interface EvaluationProgress {
  /** The finished measures and, last, the current one. `metrics` holds each P@k and mAP over `queries` so far. */
  measures: { measure: string; queries: number; metrics: Record<string, number> }[];
  secondsLeft: number;
}

const PROGRESS_INTERVAL_MS = 100;

/** Scores the rankings of `evaluation.ranker` under each measure, and compares the measures. */
export async function evaluate(evaluation: Evaluation): Promise<Report> {
  const { ranker, signal, onProgress } = evaluation;
  const measures = [...new Map(evaluation.measures.map((measure) => [measure.spec, measure])).values()];
  if (measures.length === 0) throw new KolmoError('INVALID_OPTION', 'Name at least one measure to evaluate.');
  const timeSlicer = new TimeSlicer(signal);
  const plan = await makePlan(evaluation, timeSlicer);
  const { gallery, queries, cutoffs } = plan.outline;
  const findFinished = (measure: Measure): FinishedMeasure | undefined =>
    evaluation.finished?.find(
      ({ setup, summary }) =>
        setup === plan.fingerprint &&
        summary.measure === measure.spec &&
        summary.version === measure.feature.key,
    );
  const estimateMeasureSeconds = (subset: Measure[]): number =>
    estimateSeconds({ measures: subset, gallery, queries, exact: plan.exact, countPairs: ranker.countPairs });

  const finished: FinishedMeasure[] = [];
  const progress: EvaluationProgress['measures'] = [];
  let scoreQueries: QueryScorer | undefined;

  const scoreMeasure = async (measure: Measure): Promise<FinishedMeasure> => {
    const accumulator = new ScoreAccumulator(plan, measure.spec);
    const laterMeasureSeconds = estimateMeasureSeconds(
      measures.slice(finished.length + 1).filter((other) => !findFinished(other)),
    );
    let firstResultAt = 0;
    let reportedAt = 0;
    const reportProgress = (): void => {
      reportedAt = performance.now();
      // Rankings come in batches, so the rate says little until some time has passed.
      const elapsed = (reportedAt - firstResultAt) / 1000;
      const totalSeconds =
        accumulator.count > 0 && elapsed > 1
          ? (elapsed * queries) / accumulator.count
          : estimateMeasureSeconds([measure]);
      onProgress?.(finished.length * queries + accumulator.count, measures.length * queries, {
        measures: [
          ...progress,
          { measure: measure.spec, queries: accumulator.count, metrics: accumulator.getMeans() },
        ],
        secondsLeft: totalSeconds * (1 - accumulator.count / queries) + laterMeasureSeconds,
      });
    };
    reportProgress();
    scoreQueries ??= await createQueryScorer(plan, evaluation, timeSlicer);
    if (queries * ranker.countPairs(measure, gallery, plan.exact) >= gallery)
      await evaluation.prepare?.(measure, await timeSlicer.map(plan.gallery.items, ({ image }) => image.id));
    const start = performance.now();
    for await (const scoredQuery of evaluation.distributeQueries?.(measure, scoreQueries) ??
      scoreQueries(measure, 0, queries)) {
      firstResultAt ||= performance.now();
      accumulator.add(scoredQuery);
      if (accumulator.count === queries || performance.now() - reportedAt > PROGRESS_INTERVAL_MS)
        reportProgress();
      if (timeSlicer.isExpired) await timeSlicer.yieldToEventLoop();
    }
    const exact = ranker.isExact(measure, gallery, plan.exact);
    const summary = await accumulator.summarise(
      { version: measure.feature.key, seconds: Math.round(performance.now() - start) / 1000, exact },
      timeSlicer,
    );
    const outcome = { setup: plan.fingerprint, summary, scores: accumulator.scores };
    await evaluation.onMeasure?.(outcome);
    return outcome;
  };

  for (const measure of measures) {
    const outcome = findFinished(measure) ?? (await scoreMeasure(measure));
    finished.push(outcome);
    const means = headlineMetrics(cutoffs).map((name): [string, number] => [
      name,
      outcome.summary.metrics[name].mean,
    ]);
    progress.push({ measure: measure.spec, queries, metrics: Object.fromEntries(means) });
  }
  return assembleReport(plan, finished, !!evaluation.protocol?.distractors, timeSlicer);
}

async function assembleReport(
  plan: Plan,
  finished: FinishedMeasure[],
  distractors: boolean,
  timeSlicer: TimeSlicer,
): Promise<Report> {
  const { outline } = plan;
  const measures = finished.map(({ summary }) => summary);
  const scores = finished.map((outcome) => outcome.scores);
  const family = pairsToCompare(scores);
  const comparisons: MeasureComparison[] = [];
  for (const metric of headlineMetrics(outline.cutoffs)) {
    comparisons.push(...(await compareFamily(family, metric, outline.protocol.seed, timeSlicer)));
  }
  const chance = await computeChanceLevels(plan, scores[0].relevant, timeSlicer);
  return {
    summary: { ...outline, chance, measures, comparisons, notes: writeNotes(outline, measures, distractors) },
    images: await listImages(plan, timeSlicer),
    scores,
  };
}

async function computeChanceLevels(
  plan: Plan,
  relevant: readonly number[],
  timeSlicer: TimeSlicer,
): Promise<Record<string, number>> {
  const candidates = await timeSlicer.map(plan.queries, (query) => plan.gallery.candidates(query));
  const levels: Record<string, number> = {};
  await timeSlicer.forEach(plan.outline.cutoffs, (k) => {
    levels[`P@${k}`] = mean(candidates.map((count, query) => chancePrecision(relevant[query], count, k)));
  });
  levels.mAP = mean(
    await timeSlicer.map(candidates, (count, query) => chanceAveragePrecision(relevant[query], count)),
  );
  return levels;
}
