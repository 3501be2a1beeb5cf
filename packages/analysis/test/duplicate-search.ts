/** A search for duplicates among files in memory. An image's id is its index. */
import { hash } from 'node:crypto';
import type { WorkerPool } from '@kolmo/core/workers';
import type { RasterFeature } from '@kolmo/distance';
import sharp from 'sharp';
import { squeezed } from '../../distance/test/support/copies.js';
import { copyMeasure, type DuplicateSearch } from '../src/index.js';

export async function createFile(name: string, image: Buffer | Promise<Buffer>) {
  const bytes = await image;
  const { width, height, format } = await sharp(bytes).metadata();
  const feature = (copyMeasure.feature as RasterFeature).extract(await squeezed(bytes)) as Uint8Array | null;
  return { name, hash: hash('sha256', bytes), width, height, format, byteSize: bytes.length, bytes, feature };
}
export type File = Awaited<ReturnType<typeof createFile>>;

/** A file called "deleted" is gone. `onDecode` receives each file that is decoded, with the measure's name. */
export function createSearch(
  workerPool: WorkerPool,
  files: File[],
  onDecode?: (file: File, measureName: string) => void,
): DuplicateSearch {
  return {
    workerPool,
    entries: files.map(({ hash }, id) => ({ id, hash })),
    load: (measure, ids) =>
      Promise.all(
        ids.map(async (id) => {
          const { bytes, width, height, feature } = files[id];
          if (measure === copyMeasure) return feature;
          onDecode?.(files[id], measure.name);
          const data = await sharp(bytes).toColourspace('srgb').removeAlpha().raw().toBuffer();
          return (measure.feature as RasterFeature).extract({ width, height, data });
        }),
      ),
    inspectFiles: async (ids) => ids.map((id) => (files[id].name === 'deleted' ? null : files[id])),
  };
}
