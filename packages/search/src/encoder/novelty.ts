/**
 * How unlike the collection an image is. The embedding cannot tell, since it scales every view to unit length and drops
 * the directions that the sample lacks. An image's profile has exactly what was dropped, and its novelty is the logarithm
 * of the profile's squared Mahalanobis distance, less the sample's median. It is 0 for the typical half of the sample.
 */
import { computeMean, dot, getRows, subtract, type Matrix } from '@kolmo/core/math';
import type { Workspace } from '../algebra/workspace.js';
import type { Affine } from './views.js';

export interface NoveltyModel extends Affine {
  readonly medianSquare: number;
}

/** Added to the variance of every value of a profile. A small sample gets more, as if it had `priorVariance` once. */
const RIDGE = { min: 0.004, priorVariance: 0.5 };

/** Subtracts `mean` in place. A view that an image lacks counts as typical. */
function centreProfiles(profiles: Matrix, mean: Float32Array): Matrix {
  const { values } = subtract(profiles, mean);
  for (let index = 0; index < values.length; index++) values[index] ||= 0;
  return profiles;
}

function computeSquares(workspace: Workspace, centred: Matrix, axes: Matrix): Float32Array {
  return Float32Array.from(getRows(workspace.dots(centred, axes)), (row) => dot(row, row));
}

export function fitNovelty(workspace: Workspace, profiles: Matrix): NoveltyModel {
  const { rows, columns } = profiles;
  const mean = computeMean(
    getRows(profiles).filter((profile) => !profile.includes(NaN)),
    columns,
  );
  const centred = centreProfiles({ ...profiles, values: profiles.values.slice() }, mean);
  const axes = workspace.whiten(workspace.scatter(centred), RIDGE.min * rows + RIDGE.priorVariance);
  const squares = computeSquares(workspace, centred, axes).sort();
  // The squares of a sample add up to at most the number of columns. In a tiny sample they are all but 0.
  return { mean, axes, medianSquare: Math.max(squares[rows >> 1] ?? 0, 2 / (rows + 1)) };
}

/** The novelty of each row of `profiles`, which it overwrites. */
export function computeNovelties(
  workspace: Workspace,
  profiles: Matrix,
  { mean, axes, medianSquare }: NoveltyModel,
): Float32Array {
  const squares = computeSquares(workspace, centreProfiles(profiles, mean), axes);
  return squares.map((square) => Math.max(0, Math.log(square / medianSquare)));
}
