import type { Skipped } from '@kolmo/imaging';
import { type FileOutcomes, throwFirstFailure } from '../terminal/file-failures.js';
import { formatScore, printJson, printSkipped, printTable } from '../terminal/output.js';

export interface FileClassification {
  path: string;
  label: string | null;
  confidence: number;
}

/** Prints the results, and then throws if a file could not be read. `skipped` lists unreadable examples. */
export function reportClassifications(
  { results, unreadable }: FileOutcomes<FileClassification>,
  skipped: readonly Skipped[],
  json?: boolean,
): void {
  if (json) {
    printJson({ results, unreadable, skipped });
  } else {
    printSkipped(skipped);
    const rows = results.map(({ path, label, confidence }) => [
      label ?? '(unknown)',
      formatScore(confidence),
      path,
    ]);
    if (rows.length > 0) printTable(['label', 'confidence', 'path'], rows);
  }
  throwFirstFailure(unreadable, json);
}
