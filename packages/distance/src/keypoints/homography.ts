/** Projective maps of the plane, as 3×3 matrices by rows, and their weighted least-squares fits. */

export type Homography = readonly number[];

export type Point = { readonly x: number; readonly y: number };

export interface PointPair {
  readonly from: Point;
  readonly to: Point;
  readonly weight: number;
}

/** The value is the number of parameters. */
export const MODELS = { similarity: 4, affine: 6, projective: 8 } as const;
export type Model = (typeof MODELS)[keyof typeof MODELS];

export function mapPoint(h: Homography, { x, y }: Point): Point {
  const w = h[6] * x + h[7] * y + h[8];
  return { x: (h[0] * x + h[1] * y + h[2]) / w, y: (h[3] * x + h[4] * y + h[5]) / w };
}

/** Applies `second` after `first`. */
export function composeHomographies(first: Homography, second: Homography): Homography {
  return first.map((_, index) => {
    const [row, column] = [index - (index % 3), index % 3];
    return (
      second[row] * first[column] + second[row + 1] * first[column + 3] + second[row + 2] * first[column + 6]
    );
  });
}

export function invertHomography([a, b, c, d, e, f, g, h, i]: Homography): Homography {
  const adjugate = [
    e * i - f * h,
    c * h - b * i,
    b * f - c * e,
    f * g - d * i,
    a * i - c * g,
    c * d - a * f,
    d * h - e * g,
    b * g - a * h,
    a * e - b * d,
  ];
  const determinant = a * adjugate[0] + b * adjugate[3] + c * adjugate[6];
  return adjugate.map((value) => value / determinant);
}

export function createScaling(x: number, y: number, offsetX = 0, offsetY = 0): Homography {
  return [x, 0, offsetX, 0, y, offsetY, 0, 0, 1];
}

function getCentroid(pairs: readonly PointPair[], side: 'from' | 'to'): Point {
  let [x, y] = [0, 0];
  for (const pair of pairs) {
    x += pair[side].x;
    y += pair[side].y;
  }
  return { x: x / pairs.length, y: y / pairs.length };
}

/** Gauss–Jordan elimination of normal equations: `size` rows of `size + 1` values, of which the upper triangle is set. */
export function solveNormalEquations(system: number[], size: number): number[] {
  const stride = size + 1;
  for (let row = 1; row < size; row++)
    for (let column = 0; column < row; column++)
      system[row * stride + column] = system[column * stride + row];
  for (let pivot = 0; pivot < size; pivot++) {
    for (let row = 0; row < size; row++) {
      if (row === pivot) continue;
      const factor = system[row * stride + pivot] / system[pivot * stride + pivot];
      for (let column = pivot; column < stride; column++)
        system[row * stride + column] -= factor * system[pivot * stride + column];
    }
  }
  return Array.from({ length: size }, (_, row) => system[row * stride + size] / system[row * stride + row]);
}

/** It has NaN or infinite values if the pairs do not determine the model. */
export function fitHomography(pairs: readonly PointPair[], model: Model): Homography {
  const [fromCentre, toCentre] = [getCentroid(pairs, 'from'), getCentroid(pairs, 'to')];
  const system = new Array<number>(model * (model + 1)).fill(0.5).fill(0);
  const addEquation = (coefficients: number[], value: number, weight: number): void => {
    for (let row = 0; row < model; row++) {
      const factor = weight * coefficients[row];
      if (factor === 0) continue;
      const start = row * (model + 1);
      for (let column = row; column < model; column++)
        system[start + column] += factor * coefficients[column];
      system[start + model] += factor * value;
    }
  };
  for (const { from, to, weight } of pairs) {
    const x = from.x - fromCentre.x;
    const y = from.y - fromCentre.y;
    const u = to.x - toCentre.x;
    const v = to.y - toCentre.y;
    const isSimilarity = model === MODELS.similarity;
    addEquation(isSimilarity ? [x, -y, 1, 0] : [x, y, 1, 0, 0, 0, -u * x, -u * y], u, weight);
    addEquation(isSimilarity ? [y, x, 0, 1] : [0, 0, 0, x, y, 1, -v * x, -v * y], v, weight);
  }
  const p = solveNormalEquations(system, model);
  const centred =
    model === MODELS.similarity
      ? [p[0], -p[1], p[2], p[1], p[0], p[3], 0, 0, 1]
      : [...p.slice(0, 6), p[6] ?? 0, p[7] ?? 0, 1];
  return [
    createScaling(1, 1, -fromCentre.x, -fromCentre.y),
    centred,
    createScaling(1, 1, toCentre.x, toCentre.y),
  ].reduce(composeHomographies);
}
