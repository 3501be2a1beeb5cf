/** A dense matrix. Rows and columns are padded with zeros to multiples of 8, as the SIMD kernels require. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  /** The padded length of a row. */
  readonly stride: number;
  readonly values: Float32Array;
}

export function padLength(count: number): number {
  return Math.ceil(count / 8) * 8;
}

export function createMatrix(rows: number, columns: number): Matrix {
  const stride = padLength(columns);
  return { rows, columns, stride, values: new Float32Array(padLength(rows) * stride) };
}

/** A view of one row. */
export function getRow({ values, stride, columns }: Matrix, row: number): Float32Array {
  return values.subarray(row * stride, row * stride + columns);
}

export function stackRows(rows: readonly ArrayLike<number>[], columns: number): Matrix {
  const matrix = createMatrix(rows.length, columns);
  rows.forEach((row, index) => matrix.values.set(row, index * matrix.stride));
  return matrix;
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

/** The position of the first of the largest values. */
export function argMax(values: Float32Array): number {
  let maxIndex = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[maxIndex]) maxIndex = index;
  return maxIndex;
}

export function scale(vector: Float32Array, factor: number): Float32Array {
  for (let index = 0; index < vector.length; index++) vector[index] *= factor;
  return vector;
}

/** Scales a vector to unit length in place. A zero vector stays. */
export function normalise(vector: Float32Array): Float32Array {
  return scale(vector, 1 / (Math.sqrt(dot(vector, vector)) || 1));
}

/** to += factor × from */
export function addScaled(to: Float32Array, from: Float32Array, factor: number): void {
  for (let index = 0; index < to.length; index++) to[index] += factor * from[index];
}

export function getRows(matrix: Matrix): Float32Array[] {
  return Array.from({ length: matrix.rows }, (_, row) => getRow(matrix, row));
}

export function computeMean(rows: readonly Float32Array[], columns: number): Float32Array {
  const mean = new Float32Array(columns);
  for (const row of rows) addScaled(mean, row, 1 / rows.length);
  return mean;
}

/** Subtracts `vector` from every row, in place. */
export function subtract(matrix: Matrix, vector: Float32Array): Matrix {
  for (const row of getRows(matrix)) addScaled(row, vector, -1);
  return matrix;
}

export function trace({ rows, stride, values }: Matrix): number {
  let sum = 0;
  for (let row = 0; row < rows; row++) sum += values[row * (stride + 1)];
  return sum;
}
