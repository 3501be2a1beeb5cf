/**
 * Writes `src/keypoints/basis.ts`, the axes whose signs make a keypoint's code. No photo goes into it: the axes
 * decorrelate the histograms of seeded images of overlapping shapes, the "dead leaves" model (Lee, Mumford and Huang).
 * Other axes change every code, so raise the version in `src/keypoints/features.ts` with them.
 *
 * Usage, after a build: node scripts/write-keypoint-basis.ts
 */
import { writeFile } from 'node:fs/promises';
import sharp from 'sharp';
import { seededRandom } from '../dist/base/random.js';
import { detectKeypoints, HISTOGRAM_LENGTH } from '../dist/keypoints/detect.js';
import { HALF_KEY_BITS } from '../dist/keypoints/format.js';

const IMAGE_COUNT = 6;
const SIDE = 768;
/** Each half of a code mixes this many principal axes. */
const AXIS_COUNT = 24;
/** Half-way whitening: the first axes would otherwise decide every bit, and full whitening amplifies noise. */
const WHITENING_EXPONENT = 0.25;

type Vector = number[];

const random = seededRandom(1);
const scale = (vector: Vector, factor: number): Vector => vector.map((value) => value * factor);
const add = (a: Vector, b: Vector): Vector => a.map((value, index) => value + b[index]);
const normalise = (vector: Vector): Vector => scale(vector, 1 / Math.sqrt(dot(vector, vector)));

function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

function createRandomVectors(count: number, length: number): Vector[] {
  return Array.from({ length: count }, () => Array.from({ length }, () => random() - 0.5));
}

function orthonormalise(vectors: Vector[]): Vector[] {
  const axes: Vector[] = [];
  for (const vector of vectors)
    axes.push(normalise(axes.reduce((rest, axis) => add(rest, scale(axis, -dot(rest, axis))), vector)));
  return axes;
}

/** Ellipses whose radii have the density r⁻³, which makes the image look alike at every scale. */
async function sampleHistograms(): Promise<Vector[]> {
  const shapes = Array.from({ length: 12_000 }, () => {
    const radius = Math.min(SIDE / 6, 5 / Math.sqrt(random()));
    const position = `translate(${SIDE * random()} ${SIDE * random()}) rotate(${180 * random()})`;
    const stretch = 1 + 2 * random();
    return `<ellipse transform="${position}" rx="${radius * stretch}" ry="${radius / stretch}" fill="hsl(0,0%,${100 * random()}%)"/>`;
  });
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${SIDE}" height="${SIDE}">${shapes.join('')}</svg>`;
  const data = await sharp(Buffer.from(svg)).flatten({ background: 'grey' }).raw().toBuffer();
  const options = { maxCount: 2000, rankPenalty: 3, minPixels: 0, minPeakRatio: 1 };
  const { frames, histograms } = detectKeypoints({ width: SIDE, height: SIDE, data }, options);
  return frames.map((_, index) => [
    ...histograms.subarray(HISTOGRAM_LENGTH * index, HISTOGRAM_LENGTH * (index + 1)),
  ]);
}

/** The part of a histogram that mirroring multiplies by `parity`. Mirroring reverses the cell rows and the directions. */
function projectParity(vector: Vector, parity: number): Vector {
  return vector.map((value, index) => (value + parity * vector[((index ^ 96) & 120) | (-index & 7)]) / 2);
}

/** The key's bits take the first principal axes, which noise flips least. The others take random rotations. */
function createAxes(samples: Vector[]): Vector[] {
  const columns = samples[0].map((_, index) => samples.map((sample) => sample[index]));
  const covariance = columns.map((a) => columns.map((b) => dot(a, b)));
  const multiply = (vector: Vector): Vector => covariance.map((row) => dot(row, vector));
  let principal = createRandomVectors(AXIS_COUNT, HISTOGRAM_LENGTH);
  for (let iteration = 0; iteration < 100; iteration++) principal = orthonormalise(principal.map(multiply));
  const whitened = principal.map((axis) => scale(axis, dot(axis, multiply(axis)) ** -WHITENING_EXPONENT));
  const axes = principal.slice(0, HALF_KEY_BITS);
  while (axes.length < 64)
    for (const weights of orthonormalise(createRandomVectors(AXIS_COUNT, AXIS_COUNT)))
      axes.push(normalise(whitened.map((axis, index) => scale(axis, weights[index])).reduce(add)));
  return axes.slice(0, 64);
}

const histograms: Vector[] = [];
for (let image = 0; image < IMAGE_COUNT; image++) histograms.push(...(await sampleHistograms()));
const mean = projectParity(scale(histograms.reduce(add), 1 / histograms.length), 1);
const centred = histograms.map((histogram) => add(histogram, scale(mean, -1)));
const exactAxes = [1, -1].flatMap((parity) =>
  createAxes(centred.map((sample) => projectParity(sample, parity))),
);
const gain = 127 / Math.max(...exactAxes.flat().map(Math.abs));
const axes = exactAxes.map((axis) =>
  axis.map((value) => Math.sign(value) * Math.round(gain * Math.abs(value))),
);

await writeFile(
  new URL('../src/keypoints/basis.ts', import.meta.url),
  `/** Written by \`scripts/write-keypoint-basis.ts\`, which describes the method. */

/** 128 axes of 128 int8 values, in base64. */
export const BASIS: string =
  '${Buffer.from(Int8Array.from(axes.flat()).buffer).toString('base64')}';

/** What centres the projection onto each axis. */
// prettier-ignore
export const OFFSETS = Int32Array.of(${axes.map((axis) => Math.round(-dot(axis, mean))).join(', ')});
`,
);
