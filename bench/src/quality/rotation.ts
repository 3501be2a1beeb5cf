/** What `auto` loses when the images of a collection have no upright. */
import type { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import { listImages } from '@kolmo/imaging';
import sharp from 'sharp';
import { dataset, onAllCores } from '../common/harness.js';
import { analyseSet } from '../common/sets.js';
import { checkFloor, markdownTable } from '../common/table.js';
import { orientImage } from './copies.js';
import { scoreSet } from './ranking.js';

const MAX_LOSS = 0.03;

export async function createRotationTable(workerPool: WorkerPool): Promise<string> {
  const { files } = await listImages(dataset('vistex-54'));
  const random = seededRandom(1);
  const orientations = files.map(() => Math.floor(8 * random()));
  const rows: string[][] = [];
  for (const isGrey of [false, true]) {
    const measureMap = async (isRotated: boolean): Promise<number> => {
      const edited = await onAllCores(files, async ({ key, path }, index) => {
        const image = orientImage(sharp(path).greyscale(isGrey), isRotated ? orientations[index] : 0);
        return { key, source: { bytes: await image.png({ compressionLevel: 0 }).toBuffer() } };
      });
      return (await scoreSet(workerPool, await analyseSet(edited), 'auto')).mAP;
    };
    const [upright, rotated] = [await measureMap(false), await measureMap(true)];
    const title = `vistex-54${isGrey ? ' in grey' : ''}`;
    checkFloor(`mAP on rotated ${title}`, rotated, upright - MAX_LOSS);
    rows.push([title, ...[upright, rotated, upright - rotated].map((value) => value.toFixed(3))]);
  }
  return markdownTable(['set', 'mAP as it is', 'rotated or mirrored', 'loss'], rows);
}
