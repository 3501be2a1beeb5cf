import { argMax, computeMean, getRow, getRows, stackRows } from '@kolmo/core/math';
import { selectVectors, type ListedVectors } from '@kolmo/index';
import { Workspace } from '@kolmo/search/algebra';

/** The candidates are the first images in hash order, which is a random sample. */
const MAX_CANDIDATES = 20_000;

/** Farthest-point traversal (Gonzalez): it starts at the most typical image, and adds the one least like those chosen. */
export function traverseFarthest({ ids, vectors, count }: ListedVectors & { count: number }): number[] {
  const workspace = new Workspace();
  const candidates = selectVectors(vectors, [...ids.subarray(0, MAX_CANDIDATES).keys()]);
  const loaded = workspace.loadMatrix(candidates);
  const computeCosines = (vector: Float32Array): Float32Array =>
    getRow(workspace.dots(stackRows([vector], candidates.columns), loaded), 0);
  const distances = new Float32Array(candidates.rows).fill(Infinity);
  const chosenIds: number[] = [];
  let row = argMax(computeCosines(computeMean(getRows(candidates), candidates.columns)));
  for (; chosenIds.length < Math.min(count, candidates.rows); row = argMax(distances)) {
    chosenIds.push(ids[row]);
    computeCosines(getRow(candidates, row)).forEach(
      (cosine, other) => (distances[other] = Math.min(distances[other], 1 - cosine)),
    );
    distances[row] = -Infinity;
  }
  return chosenIds;
}
