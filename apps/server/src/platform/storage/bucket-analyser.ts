import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { KolmoError, splitIntoBatches } from '@kolmo/core';
import {
  Analyser,
  splitPage,
  type AnalyserOptions,
  type Analysis,
  type Extractor,
  type Refusal,
  type Source,
  type View,
} from '@kolmo/imaging';
import pMap from 'p-map';
import { isBucketUrl } from '../common/location.js';
import { SPOOL_SUFFIX } from '../files/spool.js';

/** The objects of a batch are downloaded concurrently, while the batch before it is decoded. */
const OBJECTS_PER_BATCH = 16;
const CONCURRENT_BATCHES = 2;

function getPath(source: Source): string {
  return 'path' in source ? source.path : '';
}

/** Groups the indices of `paths` by file, so that the pages and regions of an object share its download. */
function groupByFile(paths: readonly string[]): Map<string, number[]> {
  return Map.groupBy(paths.keys(), (index) => splitPage(paths[index]).filePath);
}

/**
 * An `Analyser` whose paths may also be `s3://` URLs. It streams each object to a temporary file, so that the decoders
 * read it as any other and its bytes are never in this process's memory.
 */
export class BucketAnalyser extends Analyser {
  readonly #spoolDirectory: string;

  constructor(spoolDirectory: string, options?: AnalyserOptions) {
    super(options);
    this.#spoolDirectory = spoolDirectory;
  }

  override analyseAll(
    sources: readonly Source[],
    measures: readonly Extractor[],
    view?: View,
    onProgress?: (count: number) => void,
  ): Promise<(Analysis | Refusal)[]> {
    return this.#mapLocalSources(
      sources,
      (localSources) => super.analyseAll(localSources, measures, view, onProgress),
      ({ code, message }) => ({ code, reason: message }),
    );
  }

  override async thumbnail(source: Source, side: number, view?: View): Promise<Uint8Array> {
    const [webp] = await this.#mapLocalSources(
      [source],
      async ([localSource]) => [await super.thumbnail(localSource, side, view)],
      (error) => {
        throw error;
      },
    );
    return webp;
  }

  override hashes(paths: readonly string[]): Promise<(string | undefined)[]> {
    return this.#mapLocalSources(
      paths.map((path) => ({ path })),
      (localSources) => super.hashes(localSources.map(getPath)),
      () => undefined,
    );
  }

  override async countPages(path: string): Promise<number | undefined> {
    const [count] = await this.#mapLocalSources(
      [{ path }],
      async ([localSource]) => [await super.countPages(getPath(localSource))],
      () => undefined,
    );
    return count;
  }

  /** Returns the results of `processSources` in the order of `sources`. `onUnreadable` gives that of an unreadable object. */
  async #mapLocalSources<Result>(
    sources: readonly Source[],
    processSources: (localSources: readonly Source[]) => Promise<Result[]>,
    onUnreadable: (error: KolmoError) => Result,
  ): Promise<Result[]> {
    const paths = sources.map(getPath);
    if (!paths.some(isBucketUrl)) return processSources(sources);
    const { downloadObject } = await import('./source-buckets.js');
    await mkdir(this.#spoolDirectory, { recursive: true, mode: 0o700 });
    const results = new Array<Result>(sources.length);
    const copyPaths = new Map<string, string>();

    const fetchFile = async ([filePath, indices]: [string, number[]]): Promise<[number, Source][]> => {
      if (!isBucketUrl(filePath)) return indices.map((index) => [index, sources[index]]);
      const copyPath = join(this.#spoolDirectory, randomUUID() + SPOOL_SUFFIX);
      copyPaths.set(filePath, copyPath);
      try {
        await downloadObject(filePath, copyPath);
      } catch (error) {
        if (!(error instanceof KolmoError) || error.code === 'STORAGE_UNAVAILABLE') throw error;
        for (const index of indices) results[index] = onUnreadable(error);
        return [];
      }
      return indices.map((index) => [
        index,
        { ...sources[index], path: copyPath + paths[index].slice(filePath.length) },
      ]);
    };
    const processBatch = async (files: [string, number[]][]): Promise<void> => {
      const downloads = files.map(fetchFile);
      try {
        const fetched = (await Promise.all(downloads)).flat();
        if (fetched.length === 0) return;
        const batchResults = await processSources(fetched.map(([, source]) => source));
        fetched.forEach(([index], position) => (results[index] = batchResults[position]));
      } finally {
        await Promise.allSettled(downloads);
        const copies = files.flatMap(([filePath]) => copyPaths.get(filePath) ?? []);
        await Promise.all(copies.map((copyPath) => rm(copyPath, { force: true })));
      }
    };
    await pMap(splitIntoBatches([...groupByFile(paths)], OBJECTS_PER_BATCH), processBatch, {
      concurrency: CONCURRENT_BATCHES,
    });
    return results;
  }
}
