/** The plain ways to do Kolmo's work. Each gives its time. */
import { WORKING_SIZE } from '@kolmo/distance';
import { listImages, type FoundFile } from '@kolmo/imaging';
import { deflateRaw } from 'pako';
import sharp from 'sharp';
import { dataset, medianTime, onAllCores, timed } from './harness.js';

const PAPER_SIDE = 64;

/** Decodes each file and shrinks it to the working size, on every core. */
export function sharpAlone(files: readonly FoundFile[]): Promise<number> {
  // Its cache would hand back the pictures of the run before.
  sharp.cache(false);
  return timed(() =>
    onAllCores(files, async ({ path }) => {
      await sharp(path).resize(WORKING_SIZE, WORKING_SIZE, { fit: 'fill' }).raw().toBuffer();
    }),
  );
}

/** One query among corel-1000 by equation 4 of the first paper: two joins compressed for each image, c(x) known beforehand. */
export async function pakoScan(): Promise<number> {
  const { files } = await listImages(dataset('corel-1000'));
  const pictures = await Promise.all(
    files.map(({ path }) => sharp(path).resize(PAPER_SIDE, PAPER_SIDE, { fit: 'fill' }).raw().toBuffer()),
  );
  const length = (...parts: Buffer[]): number => deflateRaw(Buffer.concat(parts)).length;
  const lengths = pictures.map((picture) => length(picture));
  return medianTime(3, (query) => {
    const [x, cx] = [pictures[query], lengths[query]];
    const distances = pictures.map(
      (y, at) => Math.max(length(x, y) - lengths[at], length(y, x) - cx) / Math.max(cx, lengths[at]),
    );
    return distances.sort((a, b) => a - b);
  });
}
