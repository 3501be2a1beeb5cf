import type { NamedJudgement } from './qrels.js';

export interface LabelRow {
  line: number;
  /** The image as the file names it. `matchLabels` finds its key. */
  file: string;
  labels: string[];
  group?: string;
  /** From a `query` column of yes and no: whether the image is a query of its group. */
  query?: boolean;
  /** Set for a file per image: its path without the extension, and whether it covers all files with that stem. */
  sidecar?: { stem: string; isShared: boolean };
}

export interface JudgementRow extends NamedJudgement {
  line: number;
}

/** A file holds labels or judgements, so one of the two lists is empty. */
export interface LabelFile {
  rows: LabelRow[];
  judgements: JudgementRow[];
  notes: string[];
}
