/**
 * The view that `auto:with=` adds: a vector set, treated like a view of the signature. The signed square root keeps a
 * few large activations from dominating, and whitening does the same for a few directions.
 */
import { computeMean, getRows, normalise, scale, stackRows, subtract, type Matrix } from '@kolmo/core/math';
import { unpackFloats } from '@kolmo/distance';
import { principalAxes } from '../algebra/principal.js';
import type { FixedPointMatrix, Workspace } from '../algebra/workspace.js';
import { joinColumns, type Affine } from './views.js';

/** Whitening along as many axes as there are vectors would make all of them equally far apart. */
const AXIS_COUNT = { min: 2, max: 160, vectorsPerAxis: 5 };

/** Added to each axis's variance, as a share of the first's, so that axes of noise are not magnified. */
const RIDGE = 1e-3;

/** The view's length, on the scale of the weights in `VIEWS`. */
const WEIGHT = 1.1;

/** The most values of the sample that the axes are fitted to. */
const MAX_SAMPLE_VALUES = 2 ** 24;

function toUnitRoots(vector: Uint8Array): Float32Array {
  return normalise(unpackFloats(vector).map((value) => Math.sign(value) * Math.sqrt(Math.abs(value))));
}

/** `sample` has 32-bit floats, and is empty for an image without a vector. Undefined if the vectors do not vary. */
export function fitVectorView(workspace: Workspace, sample: readonly Uint8Array[]): Affine | undefined {
  const present = sample.filter(({ length }) => length > 0);
  if (present.length === 0) return undefined;
  const dimensions = present[0].length / 4;
  const rows = present.slice(0, MAX_SAMPLE_VALUES / dimensions).map(toUnitRoots);
  const mean = computeMean(rows, dimensions);
  const centred = subtract(stackRows(rows, dimensions), mean);
  const { min, max, vectorsPerAxis } = AXIS_COUNT;
  const axisCount = Math.min(max, dimensions, Math.max(min, Math.floor(rows.length / vectorsPerAxis)));
  const axes = principalAxes(workspace, centred, axisCount, 1)
    .filter(({ variance }) => variance > 1e-10)
    .map(({ direction, variance }, _, [first]) =>
      scale(direction, (variance + RIDGE * first.variance) ** -0.5),
    );
  return axes.length > 0 ? { mean, axes: stackRows(axes, dimensions) } : undefined;
}

/** Appends the view of `vectors` to each row of `joined`. It is zero for an image without a vector. */
export function appendVectorView(
  workspace: Workspace,
  joined: Matrix,
  vectors: readonly Uint8Array[],
  view: Affine<Matrix | FixedPointMatrix> | undefined,
): Matrix {
  if (!view) return joined;
  const { mean, axes } = view;
  const rows = vectors.map((vector) => (vector.length === mean.byteLength ? toUnitRoots(vector) : mean));
  const projected = workspace.dots(subtract(stackRows(rows, mean.length), mean), axes);
  getRows(projected).forEach(normalise);
  return joinColumns(joined.rows, [joined, projected], [1, WEIGHT]);
}
