/** Pairs of keypoints with similar codes. */
import { RECORD_BYTES, type KeypointFrame, type KeypointSet } from './format.js';
import { getKernel } from './kernel.js';

/** Of 128 bits. */
const MAX_CODE_DISTANCE = 36;
const NEIGHBOUR_COUNT = 3;
/** A further neighbour counts only if it is at most this many bits further than the nearest. */
const MAX_DISTANCE_GAP = 6;

export interface Correspondence {
  /** The example's keypoint. In a mirrored correspondence, its x is negated and its angle reflected. */
  readonly from: KeypointFrame;
  readonly to: KeypointFrame;
  readonly distance: number;
  /** How many bits further the next neighbour is. A repeated pattern has a small margin. */
  readonly margin: number;
  /** The rotation from `from` to `to`. */
  readonly cosine: number;
  readonly sine: number;
}

/** The direct correspondences and the mirrored ones, each in the order of the target's keypoints. */
export function findCorrespondences(example: KeypointSet, target: KeypointSet): Correspondence[][] {
  const kernel = getKernel();
  const targetCount = target.frames.length;
  const neighbours = kernel.scoped(() => {
    const output = kernel.allocate(4 * NEIGHBOUR_COUNT * targetCount);
    const [examples, targets] = [kernel.put(example.records), kernel.put(target.records)];
    kernel.exports.match(
      examples,
      example.frames.length,
      targets,
      targetCount,
      RECORD_BYTES,
      MAX_CODE_DISTANCE,
      output,
    );
    return kernel.view(Int32Array, output, NEIGHBOUR_COUNT * targetCount).slice();
  });
  const lists: Correspondence[][] = [[], []];
  target.frames.forEach((to, index) => {
    const first = NEIGHBOUR_COUNT * index;
    for (let rank = 0; rank < NEIGHBOUR_COUNT && neighbours[first + rank] >= 0; rank++) {
      const entry = neighbours[first + rank];
      const distance = entry >> 16;
      if (distance > (neighbours[first] >> 16) + MAX_DISTANCE_GAP) break;
      const frame = example.frames[(entry & 0xffff) >> 1];
      const from =
        entry & 1 ? { x: -frame.x, y: frame.y, scale: frame.scale, angle: Math.PI - frame.angle } : frame;
      const margin =
        Math.min(neighbours[first + (rank === 0 ? 1 : 0)] >>> 16, MAX_CODE_DISTANCE + 2) - distance;
      const rotation = to.angle - from.angle;
      lists[entry & 1].push({
        from,
        to,
        distance,
        margin,
        cosine: Math.cos(rotation),
        sine: Math.sin(rotation),
      });
    }
  });
  return lists;
}
