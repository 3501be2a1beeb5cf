import type { Interval } from '../significance/bootstrap.js';
import type { McNemar } from '../significance/mcnemar.js';
import type { RankTest } from '../significance/rank-test.js';
import type { Relevance, ViewRecord } from './setup.js';

/**
 * An evaluation's outcome as plain JSON. `summary` is small and the rest grows with the queries. Ids and names
 * occur in `images` alone: everything else names an image by its position there.
 */
export interface Report {
  summary: Summary;
  /** In order of content hash. */
  images: ReportImage[];
  /** One for each of `summary.measures`. */
  scores: QueryScores[];
}

export interface ReportImage {
  id: number;
  name: string;
  hash: string;
  /** Its labels, or under query groups the names of its groups. */
  classes: string[];
}

export interface Summary {
  images: number;
  classes: number;
  queries: number;
  /** The images that were ranked. */
  gallery: number;
  leftOut: {
    /** Images with no label, which are never queries. */
    unlabelled: number;
    /** Would-be queries to which no other image is relevant. */
    nothingRelevant: number;
  };
  duplicates: {
    /** Images whose content equals that of an earlier one. */
    copies: number;
    /** Sets of equal files whose labels differ. */
    conflicting: number;
    /** Sets of equal files or edited copies, each of which a split kept on one side. */
    copySets?: number;
  };
  groundTruth: {
    relevance: Relevance['relevance'];
    minGrade?: number;
    origins: Record<string, number>;
    fingerprint: string;
  };
  protocol: ProtocolRecord;
  /** Absent for a table of vectors. */
  view?: ViewRecord;
  cutoffs: number[];
  /** What a random order scores on average, by metric name: each P@k, and mAP. */
  chance: Record<string, number>;
  measures: MeasureSummary[];
  comparisons: MeasureComparison[];
  /** What a reader must know to trust the figures. */
  notes: string[];
}

export interface ProtocolRecord {
  includeQuery: boolean;
  excludeGroup: boolean;
  excludeCopies: boolean;
  split: boolean;
  half: 'tuning' | 'test' | null;
  /** The queries that there were before any were sampled. */
  eligibleQueries: number;
  seed: number;
}

export interface MeasureSummary {
  measure: string;
  /** The kind and version of the features that it compared. */
  version: string;
  /** By cut-off. */
  precision: Record<string, number>;
  map: number;
  seconds: number;
  /** Whether the exact scan was scored, or else a query's path through a shortlist. */
  exact: boolean;
  /** By the names that `metricsAt` gives. */
  metrics: Record<string, Interval>;
  /** The share of neighbours in the rankings whose order only the content hash decided. */
  tieShare: number;
  /** Queries that got no results, and so scored zero. */
  unanswered: number;
  rankTest: RankTest;
  /** Interpolated precision at recall 0, 0.1, … 1. */
  precisionRecall: number[];
  /** Precision at 1, 2, … results. */
  precisionCurve: number[];
  /** Where the 1st, 2nd, … relevant image stands, over the queries that found so many. */
  relevantRanks: { mean: number; least: number; greatest: number; queries: number }[];
  /** In order of name. `metrics` holds each P@k, and mAP. */
  byClass: { name: string; queries: number; metrics: Record<string, number> }[];
  confusion: Confusion;
}

/** The classes of the top `k` results for the queries of each class. Cells that would be zero are left out. */
export interface Confusion {
  k: number;
  classes: string[];
  /** `query` and `result` are positions in `classes`; a result with no class has null. A row's shares sum to 1. */
  cells: { query: number; result: number | null; share: number }[];
}

/** One measure's outcome query by query. Each list has one entry a query. */
export interface QueryScores {
  measure: string;
  /** The fingerprint of the ground truth. */
  groundTruth: string;
  /** Positions in `Report.images`. */
  queries: number[];
  /** Names each query by its content, so that the queries of two runs can be paired. */
  keys: string[];
  /** How many images are relevant. */
  relevant: number[];
  metrics: Record<string, number[]>;
  /** The first results, as positions in `Report.images`. */
  top: number[][];
  /** The ranks, from 1, of the relevant ones among `top`. */
  hits: number[][];
}

/** All of one measure's outcome. Hand it back to `evaluate` to resume without scoring that measure again. */
export interface FinishedMeasure {
  /** The fingerprint of the ground truth, queries and options. One that differs is scored again. */
  setup: string;
  summary: MeasureSummary;
  scores: QueryScores;
}

/** Measure `a` against measure `b` under one metric, on the queries that both answered. */
export interface MeasureComparison {
  a: string;
  b: string;
  metric: string;
  queries: number;
  /** a − b. */
  difference: Interval;
  /** Two-sided, from the paired randomisation test. */
  p: number;
  /** After Holm's correction for the other comparisons under this metric. */
  adjustedP: number;
  significant: boolean;
  /** Queries on which `a` scores above, as much as, and below `b`. */
  wins: number;
  ties: number;
  losses: number;
  /** For P@k only. */
  mcnemar?: McNemar;
}
