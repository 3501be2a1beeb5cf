/**
 * The first stage of the projection. A view is a group of a signature's values that says one kind of thing about an
 * image. Each is reduced to its own principal axes, partly whitened, and brought to a fixed length, so that no view
 * dominates another whatever the collection shows.
 */
import { addScaled, createMatrix, dot, getRow, scale, stackRows, type Matrix } from '@kolmo/core/math';
import { SIGNATURE_LENGTH, signatureValues, STREAMS, type Span, type SparseMap } from '@kolmo/distance';
import { FIELDS } from '@kolmo/index';
import { principalAxes, type Axis } from '../algebra/principal.js';
import type { FixedPointMatrix, Workspace } from '../algebra/workspace.js';
import { getViewInput, isPresent, VIEWS, type ViewInput, type ViewName } from './view-table.js';

/** Subtracts `mean`, then takes the dot product with each of the `axes`. */
export interface Affine<Axes = Matrix> {
  readonly mean: Float32Array;
  readonly axes: Axes;
}

/** Its axes are unit vectors. */
export interface FittedView<Axes = Matrix> extends Affine<Axes> {
  readonly view: ViewName;
  /** Its length among the joined views. */
  readonly weight: number;
  /** The sample's variance along each axis. */
  readonly variances: Float32Array;
  /** The factor of each axis, under which the sample's rows come out about one long. */
  readonly axisScales: Float32Array;
  /** The sample's mean squared distance from `mean`. */
  readonly totalVariance: number;
  /** How many leading axes the profile uses. They are so few that the sample fits them no better than other images. */
  readonly profileAxisCount: number;
}

/**
 * An axis is scaled by its variance to the power −`exponent`, of which 0.5 would whiten the view fully. The minor axes of a
 * small sample are mostly noise, so a sample of `halfSize` images gets half of that exponent.
 */
const WHITENING = { exponent: 0.32, halfSize: 60 };

/** A vector whose norm in a view is below this carries little information, and is not scaled to unit length. */
const MIN_VIEW_NORM = 0.2;

const PROFILE_AXES = { max: 16, imagesPerAxis: 50 };

export function unpackSignatures(signatures: readonly Uint8Array[]): Int8Array[] {
  const values = new Int8Array(signatures.length * SIGNATURE_LENGTH);
  return signatures.map((signature, index) =>
    signatureValues(signature, values.subarray(index * SIGNATURE_LENGTH, (index + 1) * SIGNATURE_LENGTH)),
  );
}

function getInputLength(input: ViewInput): number {
  return 'outputLength' in input ? input.outputLength : input.reduce((sum, { cells }) => sum + cells, 0);
}

function readSpans(signature: Int8Array, spans: readonly Span[], destination: Float32Array): void {
  let destinationOffset = 0;
  for (const { offset, cells } of spans) {
    destination.set(signature.subarray(offset, offset + cells), destinationOffset);
    destinationOffset += cells;
  }
}

function applySparseMap(
  signature: Int8Array,
  { sources, targets, factors }: SparseMap,
  destination: Float32Array,
): void {
  destination.fill(0);
  for (let index = 0; index < sources.length; index++)
    destination[targets[index]] += factors[index] * signature[sources[index]];
}

function readInput(signature: Int8Array, input: ViewInput, destination: Float32Array): void {
  if ('outputLength' in input) applySparseMap(signature, input, destination);
  else readSpans(signature, input, destination);
}

function loadCentred(
  workspace: Workspace,
  signatures: readonly Int8Array[],
  input: ViewInput,
  mean: Float32Array,
): FixedPointMatrix {
  return workspace.loadRows(
    signatures.length,
    mean.length,
    (row, values) => readInput(signatures[row], input, values),
    mean,
  );
}

function fitAxes(
  workspace: Workspace,
  sample: readonly Int8Array[],
  input: ViewInput,
  count: number,
): Affine<Axis[]> & { totalVariance: number } {
  const values = new Float32Array(getInputLength(input));
  const mean = new Float32Array(values.length);
  for (const signature of sample) {
    readInput(signature, input, values);
    addScaled(mean, values, 1);
  }
  // In this order, the mean of a constant is exact.
  mean.forEach((sum, index) => (mean[index] = sum / Math.max(1, sample.length)));
  const centred = loadCentred(workspace, sample, input, mean);
  const norms = workspace.readNorms(centred);
  const totalVariance = dot(norms, norms) / Math.max(1, sample.length);
  return { mean, totalVariance, axes: principalAxes(workspace, centred, Math.min(count, mean.length), 1) };
}

/** So few axes are found well enough from this many images. */
const COUNTS_SAMPLE = 512;

/** The roots of all counts lie within about this distance of their mean. */
const COUNTS_RADIUS = 380;

/** Plain principal axes: the distance between roots of counts (Hellinger's) follows `context` closely. */
export function fitCounts(workspace: Workspace, sample: readonly Int8Array[]): Affine {
  const { mean, axes } = fitAxes(
    workspace,
    sample.slice(0, COUNTS_SAMPLE),
    STREAMS,
    FIELDS.counts.dimensions,
  );
  return {
    mean,
    axes: stackRows(
      axes.map(({ direction }) => scale(direction, 1 / COUNTS_RADIUS)),
      mean.length,
    ),
  };
}

export function projectCounts(
  workspace: Workspace,
  signatures: readonly Int8Array[],
  { mean, axes }: Affine<FixedPointMatrix>,
): Matrix {
  return workspace.scoped(() => workspace.dots(loadCentred(workspace, signatures, STREAMS, mean), axes));
}

/** Undefined if too few signatures of `sample` have the view's values. */
export function fitView(
  workspace: Workspace,
  sample: readonly Int8Array[],
  view: ViewName,
): FittedView | undefined {
  const { weight, axisCount, presence } = VIEWS[view];
  const present = sample.filter((signature) => isPresent(signature, view));
  const share = present.length / sample.length;
  const strength = presence
    ? Math.min(1, (share - presence.minShare) / (presence.fullShare - presence.minShare))
    : 1;
  if (present.length === 0 || strength <= 0) return undefined;
  const { mean, totalVariance, axes } = fitAxes(workspace, present, getViewInput(view), axisCount);
  const variances = Float32Array.from(axes, ({ variance }) => variance);
  return {
    view,
    weight: weight * strength,
    mean,
    axes: stackRows(
      axes.map(({ direction }) => direction),
      mean.length,
    ),
    variances,
    axisScales: computeAxisScales(variances, present.length),
    totalVariance,
    profileAxisCount: Math.min(
      axes.length,
      PROFILE_AXES.max,
      Math.floor(present.length / PROFILE_AXES.imagesPerAxis),
    ),
  };
}

/** One row for each signature. */
export interface ViewVectors {
  /** Of at most unit length, and zero where the signature lacks the view. */
  readonly vectors: Matrix;
  /**
   * How far the image is from the sample's mean, as two logarithms: along the leading axes, and in all other directions.
   * They are NaN where the signature lacks the view.
   */
  readonly profiles: Matrix;
}

function computeAxisScales(variances: Float32Array, sampleSize: number): Float32Array {
  const exponent = (WHITENING.exponent * sampleSize) / (sampleSize + WHITENING.halfSize);
  const length = Math.sqrt(variances.reduce((sum, variance) => sum + variance ** (1 - 2 * exponent), 0));
  return variances.map((variance) => variance ** -exponent / length);
}

export function applyView(
  workspace: Workspace,
  signatures: readonly Int8Array[],
  fitted: FittedView<Matrix | FixedPointMatrix>,
): ViewVectors {
  const { view, mean, axes, variances, axisScales, totalVariance, profileAxisCount } = fitted;
  const [vectors, norms] = workspace.scoped(() => {
    const centred = loadCentred(workspace, signatures, getViewInput(view), mean);
    return [workspace.dots(centred, axes), workspace.readNorms(centred)] as const;
  });
  const profiles = createMatrix(signatures.length, 2);
  signatures.forEach((signature, row) => {
    const [vector, profile] = [getRow(vectors, row), getRow(profiles, row)];
    if (!isPresent(signature, view)) {
      vector.fill(0);
      profile.fill(NaN);
      return;
    }
    let [leading, residual] = [0, norms[row] ** 2];
    for (let axis = 0; axis < profileAxisCount; axis++) {
      leading += vector[axis] ** 2 / (variances[axis] + 1) / profileAxisCount;
      residual -= vector[axis] ** 2;
    }
    // The constants keep a distance near zero from having an extreme logarithm.
    profile.set([Math.log(leading + 0.3), Math.log(Math.max(0, residual) / (totalVariance + 1) + 0.01)]);
    for (let axis = 0; axis < vector.length; axis++) vector[axis] *= axisScales[axis];
    scale(vector, 1 / Math.max(MIN_VIEW_NORM, Math.sqrt(dot(vector, vector))));
  });
  return { vectors, profiles };
}

/** `matrices`, which have `rowCount` rows each, side by side and multiplied by their `weights`. */
export function joinColumns(
  rowCount: number,
  matrices: readonly Matrix[],
  weights?: readonly number[],
): Matrix {
  const joined = createMatrix(
    rowCount,
    matrices.reduce((sum, { columns }) => sum + columns, 0),
  );
  let firstColumn = 0;
  matrices.forEach(({ columns, stride, values }, index) => {
    const weight = weights?.[index] ?? 1;
    for (let row = 0; row < rowCount; row++) {
      const offset = row * joined.stride + firstColumn;
      for (let column = 0; column < columns; column++)
        joined.values[offset + column] = weight * values[row * stride + column];
    }
    firstColumn += columns;
  });
  return joined;
}
