/** Groups the images that fit no label into candidates for new classes. */
import { addScaled, computeMean, dot, getRows, normalise } from '@kolmo/core/math';
import { selectVectors, type ListedVectors } from '@kolmo/index';
import { runKMeans } from './k-means.js';

const MAX_CLUSTER_COUNT = 60;

/** How many of a cluster's most typical members define its centre. */
const CENTRE_SAMPLE_SIZE = 256;

/** k-means splits a class into several clusters. Those whose centres have this cosine are joined again. */
const MIN_MERGE_COSINE = 0.55;

/** A member with a lower cosine to its cluster's centre is a stray. */
const MIN_MEMBER_COSINE = 0.6;
const MIN_CANDIDATE_SIZE = 3;

/** Lists of ids, the longest first. `positions` are those of the unknown images in `listed`. */
export function findNewClasses({ ids, vectors }: ListedVectors, positions: readonly number[]): Uint32Array[] {
  if (positions.length < MIN_CANDIDATE_SIZE) return [];
  const clusters = runKMeans({
    ids: Uint32Array.from(positions),
    vectors: { ...vectors, offsets: Uint32Array.from(positions, (position) => vectors.offsets[position]) },
    count: Math.min(MAX_CLUSTER_COUNT, Math.ceil(Math.sqrt(positions.length))),
  });
  const candidates: { centreSum: Float32Array; ids: number[] }[] = [];
  for (const cluster of clusters) {
    const readVectors = (memberPositions: ArrayLike<number>): Float32Array[] =>
      getRows(selectVectors(vectors, Array.from(memberPositions)));
    const centre = normalise(
      computeMean(readVectors(cluster.subarray(0, CENTRE_SAMPLE_SIZE)), vectors.dimensions),
    );
    const members = cluster.filter(
      (position) => dot(readVectors([position])[0], centre) >= MIN_MEMBER_COSINE,
    );
    let candidate = candidates.find(
      ({ centreSum }) => dot(normalise(centreSum.slice()), centre) >= MIN_MERGE_COSINE,
    );
    if (!candidate) candidates.push((candidate = { centreSum: new Float32Array(centre.length), ids: [] }));
    addScaled(candidate.centreSum, centre, members.length);
    for (const position of members) candidate.ids.push(ids[position]);
  }
  return candidates
    .filter((candidate) => candidate.ids.length >= MIN_CANDIDATE_SIZE)
    .sort((a, b) => b.ids.length - a.ids.length)
    .map((candidate) => Uint32Array.from(candidate.ids));
}
