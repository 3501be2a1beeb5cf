/** Decides whether new content under a known file name is an edit of the stored image, or a different image. */
import { APPEARANCE, computeMiniatureDistance, SHAPE, signatureValues, type Span } from '@kolmo/distance';

export interface ContentFeatures {
  readonly signature?: Uint8Array | null;
  readonly miniature?: Uint8Array | null;
}

/** Accepts recompression, resizing, tone and colour changes, right-angle rotations, mirroring and moderate crops. */
const MAX_MINIATURE_DISTANCE = 0.25;

/** Root-mean-square differences of the signature's moments. These accept no rotation and only slight crops. */
const MAX_MOMENT_DIFFERENCES = [
  [SHAPE, 1],
  [APPEARANCE, 0.8],
] as const;

function computeRmsDifference(x: Int8Array, y: Int8Array, { offset, cells }: Span): number {
  let sum = 0;
  for (let index = offset; index < offset + cells; index++) sum += (x[index] - y[index]) ** 2;
  return Math.sqrt(sum / cells);
}

/** Compares miniatures, or signatures if the stored image has no miniature yet. */
export function isEdit(before: ContentFeatures, after: ContentFeatures): boolean {
  if (before.miniature && after.miniature)
    return computeMiniatureDistance(before.miniature, after.miniature) <= MAX_MINIATURE_DISTANCE;
  if (!before.signature || !after.signature) return false;
  const [x, y] = [signatureValues(before.signature), signatureValues(after.signature)];
  return MAX_MOMENT_DIFFERENCES.every(([span, max]) => computeRmsDifference(x, y, span) <= max);
}

export function detectEdits(pairs: readonly (readonly [ContentFeatures, ContentFeatures])[]): boolean[] {
  return pairs.map(([before, after]) => isEdit(before, after));
}
