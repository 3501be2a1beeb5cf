/** FAISS and usearch on 32-bit vectors, each at its fastest setting that reaches the recall. */
import { execFile } from 'node:child_process';
import { open } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { requireSetting, scratchFolder } from '../common/harness.js';
import { cached } from './cache.js';
import { DIMENSIONS } from './mixed-vectors.js';
import type { Search } from './pgvector.js';
import { describeRecall, RECALL, TOP, type Result } from './recall.js';

// Its ES module does not find its own native code.
const { Index, MetricKind, ScalarKind } = createRequire(import.meta.url)(
  'usearch',
) as typeof import('usearch');

const FAISS_SCRIPT = fileURLToPath(new URL('../../src/scale/faiss_peer.py', import.meta.url));
const USEARCH_EXPANSIONS = [32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048];
const CHUNK_LENGTH = 10_000 * DIMENSIONS;

export type NamedResult = Result & { readonly name: string };

/** The fastest that reaches the recall, or else the one with the highest recall. */
export function selectBest<Item extends Result>(results: readonly Item[]): Item {
  const getShortfall = ({ recall }: Result): number => Math.max(0, RECALL - recall);
  return results.toSorted((a, b) => getShortfall(a) - getShortfall(b) || a.milliseconds - b.milliseconds)[0];
}

/** For each of `lotCounts`, `truths` has each query's exact top among the rows of a lower lot. The first must admit all. */
export async function runFaiss(
  arrays: { vectors: Float32Array; queries: Float32Array; lots: Uint16Array },
  lotCounts: readonly number[],
): Promise<{ truths: number[][][]; result: NamedResult }> {
  const python = requireSetting('KOLMO_FAISS_PYTHON', 'a Python that has faiss');
  const directory = await scratchFolder();
  try {
    for (const [name, array] of Object.entries(arrays)) {
      await using file = await open(join(directory.path, name), 'w');
      for (let start = 0; start < array.length; start += CHUNK_LENGTH)
        await file.appendFile(array.subarray(start, start + CHUNK_LENGTH));
    }
    const settings = JSON.stringify({ dimensions: DIMENSIONS, top: TOP, recall: RECALL, lotCounts });
    const { stdout } = await promisify(execFile)(python, [FAISS_SCRIPT, directory.path, settings], {
      maxBuffer: Infinity,
    });
    const { truths, results } = JSON.parse(stdout) as { truths: number[][][]; results: NamedResult[] };
    const best = selectBest(results);
    return { truths, result: { ...best, name: describeRecall(best.name, best) } };
  } finally {
    await directory.remove();
  }
}

export async function runUsearch(
  vectors: Float32Array,
  measure: (search: Search<Float32Array>) => Promise<Result>,
): Promise<NamedResult> {
  const createIndex = (): InstanceType<typeof Index> =>
    new Index(DIMENSIONS, MetricKind.L2sq, ScalarKind.F16, 16, 128, TOP);
  // Its build is not timed, and takes longer than the rest of the benchmark.
  const path = await cached(
    `usearch ${vectors.length} ${crc32(vectors.subarray(-CHUNK_LENGTH))}`,
    (newPath) => {
      const built = createIndex();
      for (let start = 0; start < vectors.length; start += CHUNK_LENGTH) {
        const chunk = vectors.slice(start, start + CHUNK_LENGTH);
        const keys = new BigUint64Array(chunk.length / DIMENSIONS).map((_, row) =>
          BigInt(start / DIMENSIONS + row),
        );
        built.add(keys, chunk, 0);
      }
      return Promise.resolve(built.save(newPath));
    },
  );
  const index = createIndex();
  index.load(path);
  for (let step = 0; ; step++) {
    // The binding fixes the expansion when the index is built, but a search for more results expands as far.
    const expansion = USEARCH_EXPANSIONS[step];
    const result = await measure((query) =>
      Array.from(index.search(query.slice(), expansion, 1).keys.subarray(0, TOP), Number),
    );
    if (result.recall >= RECALL || step === USEARCH_EXPANSIONS.length - 1)
      return { ...result, name: describeRecall(`usearch HNSW, expansion ${expansion}`, result) };
  }
}
