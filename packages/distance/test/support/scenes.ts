import * as fc from 'fast-check';
import { parseMeasure, seededRandom, WORKING_SIZE, type Measure, type Raster } from '../../src/index.js';
import { resize } from '../../src/compression/pixel-buffer.js';

// Looking up a global is slow inside Jest.
const { sin, floor, round, sqrt, min, max } = Math;

export function paint(width: number, height: number, colour: (x: number, y: number) => number[]): Raster {
  const data = new Uint8ClampedArray(3 * width * height);
  for (let at = 0; at < width * height; at++) data.set(colour(at % width, floor(at / width)), 3 * at);
  return { width, height, data: new Uint8Array(data.buffer) };
}

/** Something like a photo: two grounds, waves in each channel, and grain. */
export function scene(seed: number, width = 48, height = 40): Raster {
  const random = seededRandom(seed);
  const [horizon, grain] = [random() * height, 2 + 20 * random()];
  const channels = [0, 1, 2].map(() => Array.from({ length: 5 }, random));
  return paint(width, height, (x, y) => {
    const noise = grain * (random() - 0.5);
    return channels.map(
      ([sky, ground, depth, across, down]) =>
        40 + 175 * (y < horizon ? sky : ground) + 40 * depth * sin(0.5 * (across * x + down * y)) + noise,
    );
  });
}

export const seeds = fc.integer({ min: 0, max: 2 ** 31 - 1 });

export function scenes(longestSide: number) {
  const side = fc.integer({ min: 1, max: longestSide });
  return fc.tuple(seeds, side, side).map((settings) => scene(...settings));
}

/** The feature of a picture under any measure; one that reads no pixels gets a stand-in made from them. */
export function featureOf({ feature }: Measure, raster: Raster): Uint8Array {
  if (feature.input === 'raster') {
    const { size } = feature;
    const scale =
      size === 'native' || size === 'screen' ? 1 : WORKING_SIZE / sqrt(raster.width * raster.height);
    const side = (length: number) =>
      typeof size === 'number' ? size : min(5000, max(1, round(length * scale)));
    const { width, height, data } = resize(
      { ...raster, channels: 3 },
      side(raster.width),
      side(raster.height),
    );
    return feature.extract({ width, height, data });
  }
  const digest = resize({ ...raster, channels: 3 }, 4, 4).data;
  if (feature.input === 'vector') return feature.extract(Float32Array.from(digest));
  return feature.extract(Buffer.from(digest).toString('hex'));
}

/** Every distance among the features, a query a row. */
export async function table(measure: Measure, features: Uint8Array[]): Promise<number[][]> {
  const scanner = await measure.open(features, measure.fit?.(features));
  return features.map((query) => [...scanner.distances(query, Uint32Array.from(features.keys()))]);
}

export function pictureTable(spec: string, rasters: Raster[]): Promise<number[][]> {
  const measure = parseMeasure(spec);
  return table(
    measure,
    rasters.map((raster) => featureOf(measure, raster)),
  );
}

export function vectorFeatures(measure: Measure, vectors: number[][]): Uint8Array[] {
  const { feature } = measure;
  if (feature.input !== 'vector') throw new Error(`${measure.spec} reads no vectors`);
  return vectors.map((vector) => feature.extract(Float32Array.from(vector)));
}

export async function vectorTable(spec: string, vectors: number[][]): Promise<number[][]> {
  const measure = parseMeasure(spec);
  return table(measure, vectorFeatures(measure, vectors));
}
