/** Two ways to find copies. Each gives the positions of the sources that it says belong together. */
import { createRequire } from 'node:module';
import { copyMeasure, type FileInfo, findDuplicates } from '@kolmo/analysis';
import { WorkerPool } from '@kolmo/core/workers';
import type { Measure } from '@kolmo/distance';
import { Analyser, type Analysis, type Source } from '@kolmo/imaging';
import type { FeatureLoader } from '@kolmo/search';
import { onAllCores } from '../common/harness.js';

// Its types declare default exports, which its CommonJS files do not have.
const require = createRequire(import.meta.url);
const phash = require('sharp-phash') as (image: string | Uint8Array) => Promise<string>;
const hashDistance = require('sharp-phash/distance') as (a: string, b: string) => number;

export interface Fingerprinted extends FileInfo {
  readonly hash: string;
  readonly features: readonly Uint8Array[];
}

/** Each group starts with its keeper. `loadOther` gives detail images and fidelity profiles; without it, only equal bytes form groups. */
export async function findGroups(
  workerPool: WorkerPool,
  files: readonly Fingerprinted[],
  loadOther: FeatureLoader = (_, ids) => Promise.resolve(ids.map(() => null)),
): Promise<number[][]> {
  const { groups } = await findDuplicates({
    workerPool,
    entries: files.map(({ hash }, index) => ({ id: index + 1, hash })),
    load: (measure, ids, background) =>
      measure === copyMeasure
        ? Promise.resolve(ids.map((id) => files[id - 1].features[0]))
        : loadOther(measure, ids, background),
    inspectFiles: (ids) => Promise.resolve(ids.map((id) => files[id - 1])),
  });
  return groups.map((group) => group.map(({ id }) => id - 1));
}

export async function findKolmoGroups(sources: readonly Source[]): Promise<number[][]> {
  const [analyser, workerPool] = [new Analyser(), new WorkerPool()];
  const analyse = async (selected: readonly Source[], measure: Measure): Promise<Analysis[]> =>
    (await analyser.analyseAll(selected, [measure])).map((file) => {
      if ('reason' in file) throw new Error(file.reason);
      return file;
    });
  try {
    return await findGroups(workerPool, await analyse(sources, copyMeasure), async (measure, ids) => {
      const files = await analyse(
        ids.map((id) => sources[id - 1]),
        measure,
      );
      return files.map(({ features }) => features[0]);
    });
  } finally {
    await Promise.all([analyser.close(), workerPool.close()]);
  }
}

/** The examples of sharp-phash take hashes that differ in fewer bits than this for one picture. */
const SAME_BELOW = 5;

export async function phashPairs(sources: readonly Source[]): Promise<number[][]> {
  const hashes = await onAllCores(sources, (source) => phash('path' in source ? source.path : source.bytes));
  const pairs: number[][] = [];
  for (let a = 0; a < hashes.length; a++) {
    for (let b = 0; b < a; b++) if (hashDistance(hashes[a], hashes[b]) < SAME_BELOW) pairs.push([a, b]);
  }
  return pairs;
}
