import { padLength, getRow, createMatrix, type Matrix } from '@kolmo/core/math';
import { Kernel } from '@kolmo/distance';
import { wasm, type Exports } from '../generated/algebra.js';

/** A matrix in the kernel's memory, in fixed point with one step size a row. Rows of padding have step 0. */
export interface FixedPointMatrix {
  readonly rows: number;
  readonly columns: number;
  readonly values: number;
  readonly steps: number;
}

/** For each row, `count` other rows from the nearest on, and the squared distances to them. */
export interface Neighbours {
  readonly count: number;
  readonly rows: Int32Array;
  readonly squares: Float32Array;
}

/** The norm of a row in fixed point, in steps. */
const FIXED_POINT_NORM = 32767;

export function getNeighbourScratchLength(stride: number): number {
  return 2 * stride + 272;
}

/** SIMD matrix work on a memory of its own, which lives as long as this object. */
export class Workspace {
  readonly #kernel = new Kernel<Exports>(wasm);

  /** Copies a matrix into the kernel's memory, for several products. */
  loadMatrix(matrix: Matrix | FixedPointMatrix): FixedPointMatrix {
    if ('steps' in matrix) return matrix;
    return this.loadRows(matrix.rows, matrix.columns, (row, values) => values.set(getRow(matrix, row)));
  }

  /** Loads the rows that `write` fills in one by one, minus `mean`, so that they never all exist as floats. */
  loadRows(
    rows: number,
    columns: number,
    write: (row: number, values: Float32Array) => void,
    mean?: Float32Array,
  ): FixedPointMatrix {
    const kernel = this.#kernel;
    const fixed = this.#allocate(rows, columns);
    const stride = padLength(columns);
    kernel.scoped(() => {
      const [address, meanAddress] = [kernel.zeroed(stride * 4), kernel.zeroed(stride * 4)];
      if (mean) kernel.view(Float32Array, meanAddress, columns).set(mean);
      const values = kernel.view(Float32Array, address, columns);
      const steps = kernel.view(Float32Array, fixed.steps, padLength(rows)).fill(0);
      for (let row = 0; row < rows; row++) {
        write(row, values);
        if (mean) kernel.exports.subtract(address, meanAddress, stride);
        steps[row] = kernel.exports.fix(address, stride, fixed.values + row * stride * 2);
      }
    });
    return fixed;
  }

  loadColumns(matrix: Matrix | FixedPointMatrix): FixedPointMatrix {
    const kernel = this.#kernel;
    const transposed = this.#allocate(matrix.columns, matrix.rows);
    kernel.scoped(() => {
      const { values, steps, rows, columns } = this.loadMatrix(matrix);
      const scratch = kernel.allocate(8 * padLength(rows) * 4);
      kernel.exports.transpose(
        values,
        steps,
        padLength(rows),
        padLength(columns),
        scratch,
        transposed.values,
        transposed.steps,
      );
    });
    return transposed;
  }

  /** The Euclidean norm of each row. */
  readNorms({ rows, steps }: FixedPointMatrix): Float32Array {
    return this.#kernel.view(Float32Array, steps, rows).map((step) => step * FIXED_POINT_NORM);
  }

  /** Frees what `work` loaded when it returns. */
  scoped<Result>(work: () => Result): Result {
    return this.#kernel.scoped(work);
  }

  /** The dot product of each row of `left` with each row of `right`, good to about five digits. */
  dots(left: Matrix | FixedPointMatrix, right: Matrix | FixedPointMatrix): Matrix {
    const kernel = this.#kernel;
    return kernel.scoped(() => {
      const a = this.loadMatrix(left);
      const b = right === left ? a : this.loadMatrix(right);
      const product = createMatrix(a.rows, b.rows);
      const { stride } = product;
      const aRows = Math.ceil(a.rows / 4) * 4;
      const out = kernel.allocate(aRows * stride * 4);
      kernel.exports.multiply(
        a.values,
        a.steps,
        aRows,
        b.values,
        b.steps,
        stride,
        padLength(a.columns),
        out,
        stride,
      );
      product.values.set(kernel.view(Float32Array, out, aRows * stride));
      return product;
    });
  }

  /** The matrix product. */
  multiply(left: Matrix | FixedPointMatrix, right: Matrix | FixedPointMatrix): Matrix {
    return this.scoped(() => this.dots(left, this.loadColumns(right)));
  }

  /** The sums of products of each pair of columns. */
  scatter(matrix: Matrix): Matrix {
    return this.scoped(() => {
      const columns = this.loadColumns(matrix);
      return this.dots(columns, columns);
    });
  }

  /** Up to 16 nearest neighbours of vectors, given all their dot products. Of equally near ones the earlier counts. */
  neighbours({ rows: size, stride, values }: Matrix, requestedCount: number): Neighbours {
    const kernel = this.#kernel;
    const count = Math.max(0, Math.min(requestedCount, size - 1));
    return kernel.scoped(() => {
      const [rows, squares] = [kernel.allocate(size * count * 4), kernel.allocate(size * count * 4)];
      if (count > 0)
        kernel.exports.findNeighbours(
          kernel.put(values),
          size,
          stride,
          count,
          kernel.allocate(4 * getNeighbourScratchLength(stride)),
          rows,
          squares,
        );
      return {
        count,
        rows: kernel.view(Int32Array, rows, size * count).slice(),
        squares: kernel.view(Float32Array, squares, size * count).slice(),
      };
    });
  }

  /** L × `matrix`, with L the Laplacian of the graph whose edges are `neighbours`, with one of `weights` each. */
  multiplyByLaplacian(
    matrix: Matrix,
    { count, rows: neighbours }: Neighbours,
    weights: Float32Array,
  ): Matrix {
    const { rows, columns, stride, values } = matrix;
    const kernel = this.#kernel;
    return this.#rewrite(createMatrix(rows, columns), (output) =>
      kernel.exports.addLaplacianProduct(
        kernel.put(values),
        rows,
        stride,
        count,
        kernel.put(neighbours),
        kernel.put(weights),
        output,
      ),
    );
  }

  /** Orthonormal rows with the same span. A row that earlier ones span becomes zero. */
  orthonormalise(matrix: Matrix): Matrix {
    const { rows, stride } = matrix;
    return this.#rewrite(matrix, (values) => this.#kernel.exports.orthonormalise(values, rows, stride));
  }

  /** The eigenvectors of a positive semidefinite matrix in any order, each as long as the root of its eigenvalue. */
  decompose(matrix: Matrix, ridge: number): Matrix {
    const { rows, stride } = matrix;
    const kernel = this.#kernel;
    return this.#rewrite(matrix, (values) =>
      kernel.exports.decompose(values, rows, stride, ridge, kernel.allocate(rows * 4)),
    );
  }

  /** The W with W (matrix + ridge × I) Wᵀ = I, so that WᵀW is the inverse. */
  whiten(matrix: Matrix, ridge: number): Matrix {
    const { rows, stride } = matrix;
    const kernel = this.#kernel;
    return this.#rewrite(createMatrix(rows, rows), (out) =>
      kernel.exports.whiten(kernel.put(matrix.values), rows, stride, ridge, out),
    );
  }

  #allocate(rows: number, columns: number): FixedPointMatrix {
    const values = this.#kernel.allocate(padLength(rows) * padLength(columns) * 2);
    return { rows, columns, values, steps: this.#kernel.allocate(padLength(rows) * 4) };
  }

  #rewrite(matrix: Matrix, work: (address: number) => void): Matrix {
    return this.#kernel.scoped(() => {
      const address = this.#kernel.put(matrix.values);
      work(address);
      return { ...matrix, values: this.#kernel.view(Float32Array, address, matrix.values.length).slice() };
    });
  }
}

let threadWorkspace: Workspace | undefined;

/** Runs `work` on this thread's workspace, whose memory is reused by every call. */
export function withWorkspace<Result>(work: (workspace: Workspace) => Result): Result {
  const workspace = (threadWorkspace ??= new Workspace());
  return workspace.scoped(() => work(workspace));
}
