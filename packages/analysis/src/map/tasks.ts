import { selectVectors, type VectorList } from '@kolmo/index';
import { fitPoints } from './fit.js';
import { placePoints } from './place.js';

/** `positions` index `vectors`. */
interface VectorSelection {
  readonly vectors: VectorList;
  readonly positions: Uint32Array;
}

export function fitLayout({ vectors, positions }: VectorSelection): Float32Array {
  return fitPoints(selectVectors(vectors, Array.from(positions)));
}

export function extendLayout(
  task: VectorSelection & {
    referencePositions: Uint32Array;
    referencePoints: Float32Array;
    pointCount?: number;
  },
): Float32Array {
  const [references, vectors] = [task.referencePositions, task.positions].map((positions) =>
    selectVectors(task.vectors, Array.from(positions)),
  );
  return placePoints(references, task.referencePoints, vectors, task.pointCount);
}
