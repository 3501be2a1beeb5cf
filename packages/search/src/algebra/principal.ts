import { dot, stackRows, normalise, getRows, trace, createMatrix, type Matrix } from '@kolmo/core/math';
import { seededRandom } from '@kolmo/distance';
import type { FixedPointMatrix, Workspace } from './workspace.js';

/** A unit vector, and the variance of the data along it. */
export interface Axis {
  readonly direction: Float32Array;
  readonly variance: number;
}

/** The share of the total variance below which an axis is rounding error. */
const NOISE = 1e-6;

/**
 * Up to `count` principal axes of centred `data`, the largest first, by subspace iteration from a seeded start
 * (Halko, Martinsson and Tropp, 2011). More passes make the last axes truer.
 */
export function principalAxes(
  workspace: Workspace,
  data: Matrix | FixedPointMatrix,
  count: number,
  passes: number,
): Axis[] {
  const span = workspace.scoped(() => {
    const rows = workspace.loadMatrix(data);
    const columns = workspace.loadColumns(rows);
    const random = seededRandom(1);
    const start = createMatrix(Math.min(count, data.rows), data.rows);
    for (const row of getRows(start))
      for (let index = 0; index < row.length; index++) row[index] = random() - 0.5;
    let span = workspace.dots(start, columns);
    for (let pass = 0; pass < passes; pass++) {
      span = workspace.dots(workspace.orthonormalise(workspace.dots(span, rows)), columns);
    }
    return span;
  });
  const products = workspace.dots(span, span);
  const noise = NOISE * trace(products);
  const eigenpairs = getRows(workspace.decompose(products, noise))
    .map((vector) => ({ vector, squares: dot(vector, vector) - noise }))
    .filter(({ squares }) => squares > 4 * noise)
    .sort((a, b) => b.squares - a.squares);
  const directions = workspace.multiply(
    stackRows(
      eigenpairs.map(({ vector }) => vector),
      span.rows,
    ),
    span,
  );
  return getRows(directions).map((direction, axis) => ({
    direction: normalise(direction),
    variance: eigenpairs[axis].squares / data.rows,
  }));
}
