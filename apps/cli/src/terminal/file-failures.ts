/** In a command that takes many image files, one that cannot be read does not stop the others. */
import { KolmoError } from '@kolmo/core';
import type { Skipped } from '@kolmo/imaging';
import { printSkipped } from './output.js';

/** The error codes whose cause is the file itself. */
const FILE_ERROR_CODES = ['INVALID_IMAGE', 'LIMIT_EXCEEDED', 'UNREADABLE_FILE', 'DECODER_CRASHED'];

export interface FileFailure extends Skipped {
  code: string;
}

export interface FileOutcomes<Result> {
  results: Result[];
  unreadable: FileFailure[];
}

/** Calls `processFile` for each of `paths`, `concurrency` at a time. Both lists keep the order of `paths`. */
export async function mapFiles<Result>(
  paths: readonly string[],
  concurrency: number,
  processFile: (path: string) => Promise<Result>,
): Promise<FileOutcomes<Result>> {
  const outcomes: FileOutcomes<Result> = { results: [], unreadable: [] };
  for (let start = 0; start < paths.length; start += concurrency) {
    const batch = paths.slice(start, start + concurrency);
    for (const [index, outcome] of (await Promise.allSettled(batch.map(processFile))).entries()) {
      const error: unknown = outcome.status === 'rejected' && outcome.reason;
      if (outcome.status === 'fulfilled') outcomes.results.push(outcome.value);
      else if (error instanceof KolmoError && FILE_ERROR_CODES.includes(error.code))
        outcomes.unreadable.push({ path: batch[index], reason: error.message, code: error.code });
      else throw error;
    }
  }
  return outcomes;
}

/** Throws the first of `failures`, if there is one. Without `json`, several are listed first. */
export function throwFirstFailure(failures: readonly FileFailure[], json?: boolean): void {
  if (failures.length === 0) return;
  if (failures.length > 1 && !json) printSkipped(failures, 'Could not read');
  const [{ code, path, reason }] = failures;
  throw new KolmoError(code, `${path}: ${reason}`);
}
