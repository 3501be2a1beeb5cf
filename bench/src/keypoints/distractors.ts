/** Worker tasks that describe images: real ones, and synthetic ones that fill a collection beyond the public sets. */
import { packByteTable, type ByteTable } from '@kolmo/core';
import { seededRandom, type Raster } from '@kolmo/distance';
import { keypointFeature } from '@kolmo/distance/keypoints';
import sharp from 'sharp';
import { decodeRaster } from './queries.js';

const SIDE = 208;

/** Shrinks, turns, stretches and ripples the photo, which repeats by reflection, and may invert it. */
function distortPhoto({ width, height, data }: Raster, seed: number): Raster {
  const random = seededRandom(seed);
  const [angle, stretch, sign] = [
    2 * Math.PI * random(),
    2 ** (1.6 * random() - 0.8),
    random() < 0.5 ? 0 : 255,
  ];
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  const [rippleX, rippleY] = [0, 1].map(() => {
    const [period, phase] = [8 + 12 * random(), 7 * random()];
    return Float32Array.from({ length: SIDE }, (_, index) => 0.5 * period * Math.sin(phase + index / period));
  });
  const reflect = (value: number, size: number): number =>
    Math.abs(((value + 200 * size) % (2 * size)) - size);
  const output = new Uint8Array(3 * SIDE * SIDE);
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    const column = pixel % SIDE;
    const row = Math.floor(pixel / SIDE);
    const u = (column + rippleX[row]) * stretch;
    const v = (row + rippleY[column]) / stretch;
    const x = reflect(cosine * u - sine * v, width - 1.01);
    const y = reflect(sine * u + cosine * v, height - 1.01);
    const offset = 3 * (Math.floor(y) * width + Math.floor(x)) + 1;
    const share = x - Math.floor(x);
    const upper = data[offset] + share * (data[offset + 3] - data[offset]);
    const lower =
      data[offset + 3 * width] + share * (data[offset + 3 * width + 3] - data[offset + 3 * width]);
    output[3 * pixel] =
      output[3 * pixel + 1] =
      output[3 * pixel + 2] =
        Math.abs(sign - upper - (y - Math.floor(y)) * (lower - upper));
  }
  return { width: SIDE, height: SIDE, data: output };
}

/** For each path, the feature of its photo, then those of `distortionCount` distortions of it. */
export async function describePhotos(task: {
  paths: string[];
  distortionCount: number;
  seed: number;
}): Promise<ByteTable> {
  const features: Uint8Array[] = [];
  for (const path of task.paths) {
    const photo = await decodeRaster(sharp(path));
    features.push(keypointFeature.extract(photo));
    for (let count = 0; count < task.distortionCount; count++)
      features.push(keypointFeature.extract(distortPhoto(photo, task.seed + features.length)));
  }
  return packByteTable(features);
}
