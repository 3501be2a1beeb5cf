/** The linear algebra of a diffusion. All matrices stay in one kernel's memory, since copying them would take longer. */
import { padLength, type Matrix } from '@kolmo/core/math';
import { Kernel } from '@kolmo/distance';
import type { VectorList } from '@kolmo/index';
import { getNeighbourScratchLength } from '../algebra/workspace.js';
import { wasm, type Exports } from '../generated/walks.js';

export interface GraphOptions {
  /** At most 16. */
  readonly neighbourCount: number;
  /** How many of a node's nearest neighbours set the scale of its edges. */
  readonly scaleNeighbourCount: number;
  /** The lower bound of a scale, as a squared distance. */
  readonly minSquare: number;
  /** How fast edges fade beyond that scale. */
  readonly sharpness: number;
  /** The factor of an edge that only one of its ends has chosen. */
  readonly oneSidedFactor: number;
  /** Added to each degree for each node, so that a node with only faint edges stays apart. */
  readonly background: number;
  readonly alpha: number;
}

/** Rows in the kernel's memory, in fixed point. */
export interface Nodes {
  readonly size: number;
  /** The padded `size`, which is the stride of the square matrices. */
  readonly stride: number;
  readonly length: number;
  readonly values: number;
  readonly steps: number;
}

/** A matrix of floats in the kernel's memory, with a column for each node. */
export interface NodeMatrix {
  readonly nodes: Nodes;
  readonly address: number;
}

const MAX_INT16 = 32767;

export class WalkKernel {
  readonly #kernel = new Kernel<Exports>(wasm);

  /** Frees what `work` loaded and computed when it returns. */
  scoped<Result>(work: () => Result): Result {
    return this.#kernel.scoped(work);
  }

  /** A `VectorList` is scaled to unit length. All of its `values` are copied. */
  loadNodes(vectors: Matrix | VectorList): Nodes {
    const kernel = this.#kernel;
    const [size, columns] =
      'offsets' in vectors ? [vectors.offsets.length, vectors.dimensions] : [vectors.rows, vectors.columns];
    const [stride, length] = [Math.ceil(size / 16) * 16, padLength(columns)];
    const [values, steps] = [kernel.allocate(2 * stride * length), kernel.zeroed(4 * stride)];
    const source = kernel.put(vectors.values);
    if ('offsets' in vectors)
      kernel.exports.fixByteRows(source, kernel.put(vectors.offsets), size, columns, length, values, steps);
    else kernel.exports.fixFloatRows(source, size, length, values, steps);
    return { size, stride, length, values, steps };
  }

  /** The dot products of the first `rowCount` nodes with all. */
  multiplyNodes(nodes: Nodes, rowCount = nodes.size): NodeMatrix {
    const { values, steps, stride, length } = nodes;
    const paddedCount = Math.ceil(rowCount / 4) * 4;
    const address = this.#kernel.allocate(4 * paddedCount * stride);
    this.#kernel.exports.multiplyRows(values, steps, paddedCount, stride, length, address);
    return { nodes, address };
  }

  /** A positive multiple of (I − αS)⁻¹, good to about four digits. S is the neighbour graph's normalised edge weights. */
  computeWalks({ nodes, address: products }: NodeMatrix, options: GraphOptions): NodeMatrix {
    const kernel = this.#kernel;
    const { listNeighbours, weighEdges, listEdges, normaliseEdges, invertSystem } = kernel.exports;
    const { size, stride } = nodes;
    const { minSquare, sharpness, oneSidedFactor, background, alpha } = options;
    const count = Math.min(options.neighbourCount, size - 1);
    const [neighbours, weights] = [kernel.allocate(4 * size * count), kernel.allocate(4 * size * count)];
    const [edgeCounts, degrees] = [kernel.zeroed(4 * size), kernel.zeroed(4 * size)];
    const edges = kernel.allocate(8 * size * size);
    if (count > 0) {
      const scratch = kernel.allocate(4 * getNeighbourScratchLength(stride));
      const scaleCount = Math.min(count, options.scaleNeighbourCount);
      listNeighbours(products, size, stride, count, scratch, neighbours, weights);
      weighEdges(neighbours, weights, size, count, scaleCount, minSquare, sharpness, scratch);
      const isListed = kernel.zeroed(size * size);
      listEdges(neighbours, weights, size, count, oneSidedFactor, isListed, edges, edgeCounts, degrees);
      normaliseEdges(edges, edgeCounts, degrees, size, background * size, alpha);
    }
    const unit = Math.floor(0.99 * MAX_INT16 * Math.sqrt(1 - alpha));
    const address = kernel.zeroed(4 * stride * stride);
    invertSystem(edges, edgeCounts, size, stride, unit, kernel.zeroed(64 * stride), address);
    return { nodes, address };
  }

  /** A view, which the next call of another method may detach. */
  viewRow({ nodes: { size, stride }, address }: NodeMatrix, row: number): Float32Array {
    return this.#kernel.view(Float32Array, address + 4 * row * stride, size);
  }

  /** The component of `vector` in the direction of each row of a square matrix, as a view like that of `viewRow`. */
  projectOntoRows({ nodes: { size, stride }, address }: NodeMatrix, vector: Float32Array): Float32Array {
    const kernel = this.#kernel;
    const [input, output] = [kernel.zeroed(4 * stride), kernel.allocate(4 * size)];
    kernel.view(Float32Array, input, size).set(vector);
    kernel.exports.projectOntoRows(address, size, stride, input, output);
    return kernel.view(Float32Array, output, size);
  }
}
