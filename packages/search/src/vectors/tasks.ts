/** The worker tasks that fit and apply the codebook of a vector set. */
import { unpackByteTable, type ByteTable } from '@kolmo/core';
import { computeMean, getRows, scale, stackRows, subtract } from '@kolmo/core/math';
import { toDirection, unpackFloats, type VectorMetric } from '@kolmo/distance';
import * as partitioned from '@kolmo/index/partitioned';
import { principalAxes } from '../algebra/principal.js';
import { Workspace } from '../algebra/workspace.js';

/** How many values of the sample the principal axes are fitted to. */
const MAX_AXIS_SAMPLE_VALUES = 2 ** 21;
const MIN_AXIS_SAMPLE_SIZE = 128;

interface VectorTask {
  readonly metric: VectorMetric;
  readonly vectors: ByteTable;
}

/** The point whose Euclidean distances to other such points are in the order of `metric`. */
export function toPoint(metric: VectorMetric, vector: Uint8Array): Float32Array {
  return metric === 'cosine' ? toDirection(unpackFloats(vector)) : unpackFloats(vector);
}

function unpackPoints({ metric, vectors }: VectorTask): Float32Array[] {
  return unpackByteTable(vectors).map((vector) => toPoint(metric, vector));
}

export function fitCodebook(task: VectorTask & { partitionCount: number }): partitioned.Codebook {
  const sample = unpackPoints(task);
  const dimensions = sample[0].length;
  const rows = sample.slice(0, Math.max(MIN_AXIS_SAMPLE_SIZE, MAX_AXIS_SAMPLE_VALUES / dimensions));
  const mean = computeMean(rows, dimensions);
  const centred = subtract(stackRows(rows, dimensions), mean);
  // Squares of the values must not overflow or vanish as 32-bit floats.
  scale(centred.values, 1 / centred.values.reduce((max, value) => Math.max(max, Math.abs(value)), 1e-30));
  const workspace = new Workspace();
  const directions = principalAxes(workspace, centred, Math.min(dimensions, partitioned.AXIS_COUNT), 2).map(
    ({ direction }) => direction,
  );
  // The index's bounds need axes that are orthonormal to the precision of a float, which takes two passes.
  const axes = workspace.orthonormalise(workspace.orthonormalise(stackRows(directions, dimensions)));
  return partitioned.fitCodebook(sample, { mean, axes: getRows(axes) }, task.partitionCount);
}

export function encodeVectors(task: VectorTask & { codebook: partitioned.Codebook }): Int8Array {
  return partitioned.encodeVectors(task.codebook, unpackPoints(task));
}
