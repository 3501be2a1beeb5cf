import { pipeline } from 'node:stream/promises';
import { createTuning } from '@kolmo/analysis';
import { KolmoError } from '@kolmo/core';
import { WorkerPool } from '@kolmo/core/workers';
import { evaluate, renderQrels, renderReport, type Report, type Setup } from '@kolmo/evaluation';
import { EvaluationRanker } from '@kolmo/search';
import { printJson, printSkipped } from '../../terminal/output.js';
import { Progress } from '../../terminal/progress.js';
import type { EvalOptions } from './command.js';
import { checkMinimums } from './minimums.js';
import { prepareFolder, writeReports } from './reports.js';
import { openSubject, type Subject } from './subject.js';
import { TruthReader } from './truth.js';

export async function runEval(path: string, options: EvalOptions): Promise<void> {
  const { cutoffs, seed, exact, depth, format, out } = options;
  if (format === 'trec' && (options.measure?.length ?? 1) > 1) {
    throw new KolmoError(
      'INVALID_OPTION',
      'A TREC run holds one measure. Use --out DIR to get a file for each.',
    );
  }
  if (out !== undefined) await prepareFolder(out);
  const subject = await openSubject(path, options);
  try {
    printSkipped(subject.skipped);
    const reader = new TruthReader(subject, options);
    const { protocol, ...groundTruth } = await reader.read();
    const copySets = options.split === undefined ? undefined : await subject.findCopySets?.();
    const setup: Setup = {
      ...groundTruth,
      protocol: { ...protocol, copySets },
      cutoffs,
      seed,
      exact,
      depth,
      view: subject.view,
    };
    const report =
      format === 'qrels' && out === undefined && !options.min ? undefined : await score(subject, setup);
    if (options.json)
      printJson({
        ...report!.summary,
        skipped: subject.skipped,
        unusedRows: [...subject.unused, ...reader.unused],
      });
    else if (format === 'qrels')
      await pipeline(renderQrels(setup), process.stdout, { end: false }).catch(ignoreClosedPipe);
    else process.stdout.write(await renderReport(report!, format));
    if (out !== undefined) await writeReports(out, report!, setup);
    if (options.min) checkMinimums(report!.summary.measures, options.min);
  } finally {
    await subject.close();
  }
}

function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}

/** Each measure has a bar of its own, since one may be a thousand times slower than the next. */
async function score({ measures, load }: Subject, setup: Setup): Promise<Report> {
  const workerPool = new WorkerPool();
  const count = new Set(measures.map(({ spec }) => spec)).size;
  let bar: Progress | undefined;
  try {
    return await evaluate({
      ...setup,
      ranker: new EvaluationRanker(workerPool, load, createTuning),
      measures,
      onProgress(_, total, soFar) {
        const { measure, queries } = soFar.measures.at(-1)!;
        bar ??= new Progress(count > 1 ? `${measure} (${soFar.measures.length} of ${count})` : measure);
        bar.update(queries, total / count);
      },
      onMeasure() {
        bar?.stop();
        bar = undefined;
      },
    });
  } finally {
    bar?.stop();
    await workerPool.close();
  }
}
