/** Whether `auto` puts a grey, rotated or mirrored copy first, and calls it a copy. */
import type { WorkerPool } from '@kolmo/core/workers';
import { SearchIndex, signatureMeasure } from '@kolmo/search';
import { join } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import { dataset, onAllCores } from '../common/harness.js';
import { analyseSet, publicSet } from '../common/sets.js';
import { checkFloor, markdownTable } from '../common/table.js';

const SETS = ['corel-1000', 'caltech-sample', 'holidays', 'uc-merced', 'vistex-54'];
const COPY_COUNT = 100;

const EDITS: Record<string, (image: Sharp, seed: number) => Sharp> = {
  grey: (image) => image.greyscale(),
  'rotated or mirrored': (image, seed) => orientImage(image, 1 + (seed % 7)),
  both: (image, seed) => orientImage(image.greyscale(), 1 + (seed % 7)),
};

/** `orientation` is from 0 to 7: a number of right angles, plus 4 for a mirror. */
export function orientImage(image: Sharp, orientation: number): Sharp {
  return image.rotate(90 * (orientation % 4)).flop(orientation >= 4);
}

export async function createCopyTable(workerPool: WorkerPool): Promise<string> {
  const rows: string[][] = [];
  for (const name of SETS) {
    const { images, load } = await publicSet(name);
    const index = await SearchIndex.open({ workerPool, load, entries: images });
    const originals = images.slice(-COPY_COUNT);
    const cells: string[] = [];
    for (const [editName, edit] of Object.entries(EDITS)) {
      const files = await onAllCores(originals, async (original, seed) => ({
        key: original.name,
        source: {
          bytes: await edit(sharp(join(dataset(name), original.name)), seed)
            .jpeg({ quality: 80 })
            .toBuffer(),
        },
      }));
      const isFound = await onAllCores((await analyseSet(files)).images, async (copy) => {
        const example = { hash: copy.hash, feature: () => Promise.resolve(copy.signature) };
        const { matches } = await index.search({ like: [example], measure: signatureMeasure, first: 1 });
        const original = originals.find((image) => image.name === copy.name)!;
        return matches[0].verdict === 'COPY' && images[matches[0].id - 1].hash === original.hash;
      });
      const share = isFound.filter(Boolean).length / COPY_COUNT;
      checkFloor(`copies (${editName}) at rank 1 in ${name}`, share, 0.95);
      cells.push(share.toFixed(2));
    }
    const hasFalseCopy = await onAllCores(images, async (image) => {
      const { matches } = await index.search({
        like: [image],
        measure: signatureMeasure,
        first: 1,
        minScore: 0.95,
      });
      return matches.some(
        ({ id }) => images[id - 1].labels[0] !== image.labels[0] && images[id - 1].hash !== image.hash,
      );
    });
    rows.push([
      name,
      ...cells,
      `${hasFalseCopy.filter(Boolean).length} of ${images.length.toLocaleString('en')}`,
    ]);
  }
  return markdownTable(['set', ...Object.keys(EDITS), 'images with a `COPY` in another class'], rows);
}
