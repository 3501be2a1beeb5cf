export { openQueryScorer, type ScoredQuery, type QueryScorer } from './scoring/query-scorer.js';
export {
  compareFamily,
  compareScores,
  SIGNIFICANCE_LEVEL,
  type DetailedComparison,
  type ComparisonOutcome,
  type PairedQuery,
} from './scoring/compare.js';
export { estimateSeconds } from './scoring/estimate.js';
export { evaluate, type Evaluation, type EvaluationProgress } from './scoring/evaluate.js';
export { metricsAt } from './metrics/metrics.js';
export { RECALL_LEVELS } from './metrics/precision-recall.js';
export { prepareEvaluation, type PlanSummary } from './plan/plan.js';
export { renderReport, REPORT_FORMATS, type ReportFormat } from './render/formats.js';
export { beatenBy, describeProtocol, formatP } from './render/layout.js';
export { renderQrels, trecFileName } from './render/trec.js';
export type * from './model/ranker.js';
export type * from './model/report.js';
export * from './model/setup.js';
export type { Interval } from './significance/bootstrap.js';
export type { McNemar } from './significance/mcnemar.js';
export type { RankTest } from './significance/rank-test.js';
export { describeView, toViewRecord } from './model/view.js';
export { convertRowsToImages } from './model/vector-rows.js';
