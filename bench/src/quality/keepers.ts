/** How often the original is the file to keep, against each kind of derivative. */
import { seededRandom } from '@kolmo/distance';
import { listImages } from '@kolmo/imaging';
import { createDerivative, DERIVATIVE_KINDS, type DerivativeKind } from '../duplicates/derivatives.js';
import { findKolmoGroups } from '../duplicates/methods.js';
import { dataset, onAllCores } from '../common/harness.js';
import { checkFloor, markdownTable } from '../common/table.js';

const DATASETS = ['corel-1000', 'caltech-sample', 'holidays', 'uc-merced', 'vgg-affine'];
const PHOTOS_PER_DATASET = 40;
const MIN_KEPT_FRACTION = 0.9;

async function sampleDataset(name: string): Promise<string[]> {
  const { files } = await listImages(dataset(name));
  const step = files.length / PHOTOS_PER_DATASET;
  return Array.from({ length: PHOTOS_PER_DATASET }, (_, index) => files[Math.floor(index * step)].path);
}

export async function samplePhotos(): Promise<string[]> {
  return (await Promise.all(DATASETS.map(sampleDataset))).flat();
}

async function countKeptOriginals(
  paths: readonly string[],
  kind: DerivativeKind,
): Promise<{ groupedCount: number; keptCount: number }> {
  const pairs = await onAllCores(paths, (path, index) =>
    createDerivative(path, kind, seededRandom(index + 1)),
  );
  // Originals have even indices, and each derivative follows its original.
  const sources = pairs.flatMap(({ original, derivative }) => [{ bytes: original }, { bytes: derivative }]);
  const isKept = (await findKolmoGroups(sources)).flatMap((group) =>
    group.filter((index) => index % 2 === 0 && group.includes(index + 1)).map(() => group[0] % 2 === 0),
  );
  return { groupedCount: isKept.length, keptCount: isKept.filter(Boolean).length };
}

export async function createKeeperTable(): Promise<string> {
  const paths = await samplePhotos();
  const rows: string[][] = [];
  for (const kind of DERIVATIVE_KINDS) {
    const { groupedCount, keptCount } = await countKeptOriginals(paths, kind);
    const keptFraction = keptCount / groupedCount;
    if (kind !== 'watermarked')
      checkFloor(`the share of originals kept against "${kind}"`, keptFraction, MIN_KEPT_FRACTION);
    rows.push([kind, String(groupedCount), keptFraction.toFixed(3)]);
  }
  return markdownTable(
    ['derivative', `grouped with the original, of ${paths.length}`, 'original kept'],
    rows,
  );
}
