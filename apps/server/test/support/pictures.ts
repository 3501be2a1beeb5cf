import { hash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { seededRandom } from '@kolmo/distance';

const SIDE = 24;
const GROUNDS = [
  [200, 40, 40],
  [40, 180, 60],
  [50, 60, 210],
];

/** A small PPM. Those with the same `seed % 3` look alike, and all have the same size in bytes. */
export function picture(seed: number): Buffer {
  const random = seededRandom(seed + 1);
  const ground = GROUNDS[seed % GROUNDS.length];
  const pixels = Buffer.alloc(SIDE * SIDE * 3).map((_, at) => ground[at % 3] + (random() - 0.5) * 60);
  return Buffer.concat([Buffer.from(`P6\n${SIDE} ${SIDE}\n255\n`), pixels]);
}

/** The picture of `seed`, brighter by `level` steps. */
export function createEditedImage(seed: number, level = 1): Buffer {
  const bytes = picture(seed);
  for (let index = bytes.length - SIDE * SIDE * 3; index < bytes.length; index++) bytes[index] += level;
  return bytes;
}

export function base64(seed: number): string {
  return picture(seed).toString('base64');
}

/** Writes files below a folder and gives its path. A number is the seed of a picture. */
export async function writeFiles(
  folder: string,
  files: Record<string, number | string | Buffer>,
): Promise<string> {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), typeof content === 'number' ? picture(content) : content);
  }
  return folder;
}

/** `count` pictures in the folders red, green and blue, by key. */
export function colours(count: number, firstSeed = 0): Record<string, number> {
  const seeds = Array.from({ length: count }, (_, at) => firstSeed + at);
  return Object.fromEntries(seeds.map((seed) => [`${['red', 'green', 'blue'][seed % 3]}/${seed}.ppm`, seed]));
}

export function toReceivedFile(bytes: Buffer) {
  return { content: { bytes }, hash: hash('sha256', bytes) };
}
