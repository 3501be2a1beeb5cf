/** Any number of distinct pictures with the statistics of photos. This module also runs on worker threads. */
import { hash } from 'node:crypto';
import { seededRandom, WORKING_SIZE, type Raster, type RasterFeature } from '@kolmo/distance';
import type { Analysis } from '@kolmo/imaging';
import { signatureMeasure } from '@kolmo/search';
import sharp from 'sharp';

export const SOURCE_SIDE = 256;
export const SOURCE_BYTES = 3 * SOURCE_SIDE ** 2;

/** Pictures are numbered. `sources` holds square photos end to end. */
export interface MixTask {
  readonly sources: Uint8Array;
  readonly first: number;
  readonly count: number;
}

/** Where each column and each row of a crop lies in `sources`. It spans half to all of a photo, and may be mirrored. */
function crop(photo: number, random: () => number, width: number, height: number): [number[], number[]] {
  const axis = (length: number, step: number): number[] => {
    const span = SOURCE_SIDE * (0.5 + random() / 2);
    const start = random() * (SOURCE_SIDE - span);
    return Array.from({ length }, (_, at) => step * Math.floor(start + (at * span) / length));
  };
  const columns = axis(width, 3);
  const rows = axis(height, 3 * SOURCE_SIDE).map((row) => photo * SOURCE_BYTES + row);
  return [random() < 0.5 ? columns : columns.reverse(), rows];
}

/** A crop of one photo that fades into a crop of another along a line, with a gain for each colour. */
export function mix(sources: Uint8Array, number: number, width: number, height: number): Raster {
  const random = seededRandom(number);
  const [[columns, rows], [otherColumns, otherRows]] = [0, 1].map(() =>
    crop(Math.floor((random() * sources.length) / SOURCE_BYTES), random, width, height),
  );
  const [angle, middle] = [2 * Math.PI * random(), 2 * random() - 1];
  const [across, down] = [(4 * Math.cos(angle)) / width, (4 * Math.sin(angle)) / height];
  const gains = [0, 1, 2].map(() => 0.75 + random() / 2);
  const data = new Uint8ClampedArray(3 * width * height);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const share = Math.min(1, Math.max(0, middle + across * (x - width / 2) + down * (y - height / 2)));
      const one = rows[y] + columns[x];
      const other = otherRows[y] + otherColumns[x];
      for (let colour = 0; colour < 3; colour++) {
        const base = sources[one + colour];
        data[to++] = gains[colour] * (base + share * (sources[other + colour] - base));
      }
    }
  }
  return { width, height, data: new Uint8Array(data.buffer) };
}

/** What an import would learn of the pictures, without making files. */
export function analyses({ sources, first, count }: MixTask): Analysis[] {
  return Array.from({ length: count }, (_, at) => {
    const { data, ...size } = mix(sources, first + at, WORKING_SIZE, WORKING_SIZE);
    const signature = (signatureMeasure.feature as RasterFeature).extract({ data, ...size });
    const facts = { ...size, byteSize: data.length, format: 'ppm', notes: [] };
    return { ...facts, hash: hash('sha256', signature), features: [signature] };
  });
}

export async function jpegs({ sources, first, count }: MixTask): Promise<Buffer[]> {
  const files: Buffer[] = [];
  for (let number = first; number < first + count; number++) {
    const { data, width, height } = mix(sources, number, 256, 192);
    const encoder = sharp(data, { raw: { width, height, channels: 3 } });
    files.push(await encoder.jpeg({ quality: 85, optimiseCoding: false }).toBuffer());
  }
  return files;
}
