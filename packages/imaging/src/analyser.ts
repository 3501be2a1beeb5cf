import { availableParallelism } from 'node:os';
import { KolmoError } from '@kolmo/core';
import {
  type Analysis,
  type AnalysisTask,
  type Refusal,
  type Request,
  sameFile,
  type Source,
} from './base/analysis.js';
import { DecoderPool } from './decoder-pool.js';
import { DecoderDeath } from './decoder.js';
import type { Extractor } from './base/extractor.js';
import { checkRegion } from './base/region.js';
import { checkView, type View } from './base/view.js';

type Outcome = Analysis | Refusal;
type Hashes = (string | undefined)[];

export interface AnalyserOptions {
  /** How many files are decoded at once. */
  threads?: number;
  /** Runs the decoders at a low priority in the operating system. */
  background?: boolean;
}

/** Enough files to make a message cheap, and few enough that another caller's task does not wait long. */
const MAX_BATCH_FILES = 16;

/**
 * Reads, hashes and decodes files and extracts their features, in processes that start on first use. When one
 * dies, each of its files is tried again alone, and only a file that kills that process too is refused.
 */
export class Analyser {
  readonly background: boolean;
  private readonly threads: number;
  private readonly pool: DecoderPool;

  constructor({ threads = availableParallelism(), background = false }: AnalyserOptions = {}) {
    this.threads = threads;
    this.background = background;
    this.pool = new DecoderPool(threads, background);
  }

  /** Rejects with the code of a `Refusal`. */
  async analyse(source: Source, measures: readonly Extractor[], view?: View): Promise<Analysis> {
    return accepted((await this.analyseAll([source], measures, view))[0]);
  }

  /**
   * The fast path for any number of sources. Put the regions of one file in a row, and it is decoded once.
   * `onProgress` hears how many more sources are done.
   */
  async analyseAll(
    sources: readonly Source[],
    measures: readonly Extractor[],
    view?: View,
    onProgress?: (count: number) => void,
  ): Promise<Outcome[]> {
    const task = checkedTask(sources, measures, view);
    const results = new Array<Outcome>(sources.length);
    let next = 0;
    const feed = async (): Promise<void> => {
      while (next < sources.length) {
        const start = next;
        next = this.batchEnd(sources, start);
        const batch = await this.analyseBatch({ ...task, sources: sources.slice(start, next) });
        batch.forEach((result, index) => (results[start + index] = detached(result)));
        onProgress?.(batch.length);
      }
    };
    // Two batches a decoder keep each busy, and leave room in the queue for other callers.
    await Promise.all(Array.from({ length: 2 * this.threads }, feed)).finally(() => (next = sources.length));
    return results;
  }

  /** A WebP of the whole image or region that fits in a square of this side. */
  async thumbnail(source: Source, side: number, view?: View): Promise<Uint8Array> {
    checkedTask([source], [], view);
    const task = { source, side, view };
    return (await this.pool.run(task).catch(onDeath(() => this.pool.runAlone(task)))) as Uint8Array;
  }

  /** The hash that each file's analysis would have, or nothing where it cannot be read. */
  async hashes(paths: readonly string[]): Promise<Hashes> {
    return (await this.pool.run({ paths }).catch(onDeath(() => this.hashEachAlone(paths)))) as Hashes;
  }

  /** The number of pages of a file: 1 if it is no stack or no image, and undefined if it cannot be read. */
  async countPages(path: string): Promise<number | undefined> {
    const task = { stackPath: path };
    const retry = (): Promise<number> => this.alone(task, () => 1);
    return (await this.pool.run(task).catch(onDeath(retry))) as number | undefined;
  }

  /** Rejects all work, waiting or under way. */
  close(): Promise<void> {
    return this.pool.close();
  }

  /** Batches get smaller toward the end, so that the decoders finish together. */
  private batchEnd(sources: readonly Source[], start: number): number {
    const length = Math.min(MAX_BATCH_FILES, Math.ceil((sources.length - start) / (4 * this.threads)));
    return fileEnd(sources, start + length);
  }

  private async analyseBatch(task: AnalysisTask): Promise<Outcome[]> {
    return (await this.pool.run(task).catch(onDeath(() => this.analyseEachAlone(task)))) as Outcome[];
  }

  private async analyseEachAlone(task: AnalysisTask): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    while (outcomes.length < task.sources.length) {
      const start = outcomes.length;
      const sources = task.sources.slice(start, fileEnd(task.sources, start + 1));
      const refuse = ({ code, message }: KolmoError): Outcome[] =>
        sources.map(() => ({ code, reason: message }));
      outcomes.push(...(await this.alone({ ...task, sources }, refuse)));
    }
    return outcomes;
  }

  private async hashEachAlone(paths: readonly string[]): Promise<Hashes> {
    const hashes: Hashes = [];
    for (const path of paths)
      hashes.push(...(await this.alone<Hashes>({ paths: [path] }, () => [undefined])));
    return hashes;
  }

  /** The answer of a process that does nothing else, or what `refuse` makes of its death. */
  private async alone<Answer>(request: Request, refuse: (error: KolmoError) => Answer): Promise<Answer> {
    try {
      return (await this.pool.runAlone(request)) as Answer;
    } catch (error) {
      if (!(error instanceof KolmoError)) throw error;
      return refuse(error);
    }
  }
}

/** The first position from `end` on that does not part the regions of one file. */
function fileEnd(sources: readonly Source[], end: number): number {
  while (end < sources.length && sameFile(sources[end], sources[end - 1])) end++;
  return end;
}

function onDeath<Result>(retry: () => Promise<Result>): (error: unknown) => Promise<Result> {
  return (error) => {
    if (error instanceof DecoderDeath) return retry();
    throw error;
  };
}

/** Features arrive as views of their whole message, which one that is kept would hold in memory. */
function detached(outcome: Outcome): Outcome {
  if ('reason' in outcome) return outcome;
  return { ...outcome, features: outcome.features.map((bytes) => new Uint8Array(bytes)) };
}

function checkedTask(sources: readonly Source[], measures: readonly Extractor[], view?: View): AnalysisTask {
  checkView(view);
  for (const { region } of sources) if (region) checkRegion(region);
  const needy = measures.find(({ feature }) => feature.input === 'vector');
  if (needy) {
    throw new KolmoError(
      'NEEDS_VECTORS',
      `Measure "${needy.spec}" compares imported vectors, which an image alone does not give. Use an image that has one.`,
    );
  }
  return { sources, specs: measures.map(({ spec }) => spec), view };
}

function accepted(result: Outcome): Analysis {
  if ('reason' in result) throw new KolmoError(result.code, result.reason);
  return result;
}
