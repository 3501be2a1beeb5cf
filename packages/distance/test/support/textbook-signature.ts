// The signature as its definition reads, a pixel at a time and in doubles.
import type { Raster } from '../../src/index.js';

const { abs, ceil, floor, max, min, round, sqrt, SQRT2, SQRT1_2 } = Math;

type Plane = { width: number; height: number; at(x: number, y: number): number };

function plane(width: number, height: number, value: (x: number, y: number) => number): Plane {
  const values = Array.from({ length: width * height }, (_, at) => value(at % width, floor(at / width)));
  const clamp = (at: number, size: number) => max(0, min(size - 1, at));
  return { width, height, at: (x, y) => values[clamp(y, height) * width + clamp(x, width)] };
}

/** Three levels of Y, Co and Cg, in sixteenths. */
function pyramid({ width, height, data }: Raster): Plane[][] {
  const mix = (r: number, g: number, b: number) =>
    plane(width, height, (x, y) =>
      [r, g, b].reduce((sum, w, c) => sum + w * data[(y * width + x) * 3 + c], 0),
    );
  const halve = ({ width, height, at }: Plane) =>
    plane(ceil(width / 2), ceil(height / 2), (x, y) =>
      floor(
        (at(2 * x, 2 * y) + at(2 * x + 1, 2 * y) + at(2 * x, 2 * y + 1) + at(2 * x + 1, 2 * y + 1) + 2) / 4,
      ),
    );
  const full = [mix(4, 8, 4), mix(8, 0, -8), mix(-4, 8, -4)];
  return [full, full.map(halve), full.map(halve).map(halve)];
}

function everyPixel<Value>({ width, height }: Plane, value: (x: number, y: number) => Value): Value[] {
  return Array.from({ length: width * height }, (_, at) => value(at % width, floor(at / width)));
}

const reached = (value: number, limits: number[]) =>
  limits.filter((limit) => value >= round(16 * limit)).length;
const bucket = (value: number, limits: number[]) =>
  limits.length + (value < 0 ? -1 : 1) * reached(abs(value), limits);
const residual = ({ at }: Plane, x: number, y: number) => at(x, y) - floor((at(x - 1, y) + at(x, y - 1)) / 2);
const slope = ({ at }: Plane, x: number, y: number) => [
  at(x + 1, y) - at(x - 1, y),
  at(x, y + 1) - at(x, y - 1),
];
const strength = ([a, b]: number[]) => max(abs(a), abs(b)) + round((3 / 8) * min(abs(a), abs(b)));

function direction([across, down]: number[]): number {
  const [x, y] = [abs(across), abs(down)];
  const [shallow, steep] = [6518 / 32768, 21895 / 32768];
  const sector = [
    y > round(x * shallow),
    y > round(x * steep),
    round(y * steep) > x,
    round(y * shallow) > x,
  ].filter(Boolean).length;
  return (across < 0 === down < 0 ? sector : 8 - sector) % 8;
}

const RING = [
  [-1, -1],
  [0, -1],
  [1, -1],
  [1, 0],
  [1, 1],
  [0, 1],
  [-1, 1],
  [-1, 0],
];

/** The symbols of each stream. */
export function symbolStreams(raster: Raster): number[][] {
  const levels = pyramid(raster);
  const [Y, Co, Cg] = levels[0];
  const coarse = (x: number, y: number) =>
    (floor(Y.at(x, y) / 1024) * 7 + bucket(Co.at(x, y), [4, 14, 36])) * 7 + bucket(Cg.at(x, y), [3, 9, 24]);
  const change = (x: number, y: number) =>
    abs(Y.at(x, y) - Y.at(x, y - 1)) + abs(Y.at(x, y) - Y.at(x - 1, y));
  const digits = (...values: number[]) => values.reduce((symbol, digit) => symbol * 5 + digit);
  return [
    everyPixel(
      Y,
      (x, y) =>
        (floor(Y.at(x, y) / 512) * 9 + bucket(Co.at(x, y), [3, 10, 22, 45])) * 9 +
        bucket(Cg.at(x, y), [2, 6, 14, 30]),
    ),
    everyPixel(Y, (x, y) => reached(change(x, y), [6, 24]) * 196 + coarse(x, y)),
    everyPixel(Y, (x, y) => floor((3 * y) / Y.height) * 196 + coarse(x, y)),
    ...levels.flatMap(([Y, Co, Cg]) => [
      everyPixel(Y, (x, y) => {
        const [west, northWest, north] = [Y.at(x - 1, y), Y.at(x - 1, y - 1), Y.at(x, y - 1)];
        const steps = [Y.at(x + 1, y - 1) - north, north - northWest, northWest - west, residual(Y, x, y)];
        return digits(...steps.map((step) => bucket(step, [3, 12])));
      }),
      everyPixel(Y, (x, y) =>
        digits(
          bucket(residual(Y, x, y), [3, 12]),
          bucket(residual(Co, x, y), [1, 4]),
          bucket(residual(Cg, x, y), [0.7, 2.5]),
        ),
      ),
      everyPixel(
        Y,
        (x, y) => direction(slope(Y, x, y)) * 7 + reached(strength(slope(Y, x, y)), [2, 5, 10, 20, 40, 80]),
      ),
      everyPixel(Y, (x, y) =>
        RING.reduce(
          (bits, [dx, dy], bit) => bits + (Y.at(x + dx, y + dy) >= Y.at(x, y) + 16 ? 2 ** bit : 0),
          0,
        ),
      ),
    ]),
  ];
}

/** How far a vector points into each of eight directions, less `aside` times its part across them. */
function eightWays([x, y]: number[], aside: number, turn = (value: number) => value): number[] {
  const [u, v] = [turn((x + y) * SQRT1_2), turn((y - x) * SQRT1_2)];
  const axes = [
    [x, y],
    [u, v],
    [y, x],
    [v, u],
  ];
  return [1, -1].flatMap((sign) => axes.map(([along, across]) => max(0, sign * along - aside * abs(across))));
}

function meanOf(vectors: number[][], weights = vectors.map(() => 1)): number[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  return vectors[0].map(
    (_, k) => vectors.reduce((sum, vector, at) => sum + weights[at] * vector[k], 0) / total,
  );
}

function cellEnergies([Y, Co, Cg]: Plane[], side: number, column: number, row: number): number[] {
  const pixels = Array.from({ length: side * side }, (_, at) => {
    const [x, y] = [column * side + (at % side), min(Y.height - 1, row * side + floor(at / side))];
    const spot =
      2 * Y.at(x, y) - floor((Y.at(x - 1, y) + Y.at(x + 1, y) + Y.at(x, y - 1) + Y.at(x, y + 1)) / 2);
    return [
      ...eightWays(slope(Y, x, y), 1, round),
      max(0, spot),
      max(0, -spot),
      strength(slope(Co, x, y)),
      strength(slope(Cg, x, y)),
    ];
  });
  return meanOf(pixels).map((energy) => energy / 16);
}

/** A symmetric matrix to a power, by two-sided Jacobi rotations. */
function power(matrix: number[][], exponent: number): number[][] {
  const a = matrix.map((row) => [...row]);
  const v = a.map((row, i) => row.map((_, j) => (i === j ? 1 : 0)) as number[]);
  for (let sweep = 0; sweep < 10; sweep++) {
    for (let p = 0; p < a.length; p++) {
      for (let q = 0; q < p; q++) {
        if (abs(a[p][q]) < 1e-14) continue;
        const ratio = (a[q][q] - a[p][p]) / (2 * a[p][q]);
        const t = (ratio < 0 ? -1 : 1) / (abs(ratio) + sqrt(ratio * ratio + 1));
        const [c, s] = [1 / sqrt(t * t + 1), t / sqrt(t * t + 1)];
        for (const row of [...a, ...v]) [row[p], row[q]] = [c * row[p] - s * row[q], s * row[p] + c * row[q]];
        [a[p], a[q]] = [a[p].map((x, k) => c * x - s * a[q][k]), a[p].map((x, k) => s * x + c * a[q][k])];
      }
    }
  }
  const raised = a.map((row, k) => row[k] ** exponent);
  return v.map((left) =>
    v.map((right) => raised.reduce((sum, value, k) => sum + left[k] * value * right[k], 0)),
  );
}

function pool(cells: { channels: number[]; amplitude: number }[], exponent: number): number[] {
  const weights = cells.map(({ amplitude }) => amplitude ** 2);
  const mean = meanOf(
    cells.map(({ channels }) => channels),
    weights,
  );
  const rows = cells.map(({ channels }) => [...channels.map((value, k) => value - 0.7 * mean[k]), 1]);
  const products = rows[0].map((_, i) =>
    meanOf(
      rows.map((row) => row.map((value) => value * row[i])),
      weights,
    ),
  );
  const trace = products.reduce((sum, row, i) => sum + row[i], 0);
  const raised = power(
    products.map((row, i) => row.map((value, j) => value / trace + (i === j ? 2e-6 : 0))),
    exponent,
  );
  const norm = sqrt(raised.flat().reduce((sum, value) => sum + value * value, 0));
  return raised
    .flatMap((row, i) => row.slice(i).map((value, j) => (value * (j > 0 ? SQRT2 : 1)) / norm))
    .map((value) => (254 * value) / (abs(value) + 1));
}

const position = (cell: number, cells: number) => (2 * cell + 1) / cells - 1;
const undirected = (energies: number[]) => [0, 1, 2, 3].map((k) => energies[k] + energies[k + 4]);

/** The appearance moments, then the shape moments, before rounding. */
export function moments(raster: Raster): number[] {
  const levels = pyramid(raster);
  const [Y, Co, Cg] = levels[2];
  const cells = everyPixel(Y, (column, row) => ({
    energies: levels.map((planes, level) => cellEnergies(planes, 4 >> level, column, row)),
    x: position(column, Y.width),
    y: position(row, Y.height),
    colour: [Y, Co, Cg].map(({ at }) => at(column, row) / 16),
  }));
  const appearance = cells.map(({ energies: [fine, middle, broad], x, y, colour: [luma, orange, green] }) => {
    const roots = (values: number[], weight: number) => values.map((value) => weight * sqrt(value));
    const t = 1 - (2 * luma) / 255;
    const cosine = t * (1.5 - 0.5 * t * t);
    const channels = [
      ...[
        ...roots(fine.slice(0, 10), 0.5),
        ...roots(fine.slice(10), 0.66),
        ...roots(middle.slice(0, 10), 0.5),
      ],
      ...[...roots([...undirected(broad), broad[8], broad[9]], 0.5), ...roots(broad.slice(10), 0.66)],
      ...[1.3 * cosine, 0.65 * (2 * cosine ** 2 - 1), 0.43 * (4 * cosine ** 3 - 3 * cosine)],
      ...eightWays([(2 * orange) / (abs(orange) + 24), (2 * green) / (abs(green) + 14)], 0.5),
      ...[y, x * x + y * y],
    ];
    return { channels, amplitude: (1 + 0.16 * (x * x + y * y)) ** -2 };
  });
  const tent = (apart: number, count: number) => max(0, 1 - (abs(apart) * min(count, 16)) / 2);
  const edges = Array.from({ length: 256 }, (_, at) => {
    const weights = cells.map(
      ({ x, y }) => tent(x - position(at % 16, 16), Y.width) * tent(y - position(at >> 4, 16), Y.height),
    );
    const mean = meanOf(
      cells.map(({ energies }) => undirected(energies[0])),
      weights,
    );
    return mean.map((edge) => sqrt((1.25 * edge) / sqrt(8 + mean.reduce((sum, other) => sum + other))));
  });
  const shape = Array.from({ length: 144 }, (_, at) => {
    const [column, row] = [at % 12, floor(at / 12)];
    const [x, y] = [1.09 * position(column, 12), 1.09 * position(row, 12)];
    const around = [0, 2, 4].flatMap((down) =>
      [0, 2, 4].flatMap((across) => edges[(row + down) * 16 + column + across]),
    );
    return {
      channels: [...around, x, y, 1.4 * x * x, 1.4 * y * y],
      amplitude: (1 + 0.36 * (x * x + y * y)) ** -2,
    };
  });
  return [...pool(appearance, 0.25), ...pool(shape, 0.375)];
}
