/** How often a reframed photo is found to be a copy, and how often a variant is taken for one. */
import { seededRandom } from '@kolmo/distance';
import { listImages, type Source } from '@kolmo/imaging';
import { dataset, onAllCores } from '../common/harness.js';
import { checkFloor, markdownTable } from '../common/table.js';
import { findKolmoGroups } from '../duplicates/methods.js';
import { createReframedCopy, REFRAMING_NAMES } from '../duplicates/reframings.js';
import { createVariantPair, VARIANT_KINDS } from '../duplicates/variants.js';
import { samplePhotos } from './keepers.js';

const MIN_REFRAMED_RECALL = 0.93;
const MAX_FALSE_COPY_SHARE = 0.05;
const VARIANT_PAIR_COUNTS = { photo: 100, form: 20 };

/** For each pair, whether one scan of all the pairs and the `distractors` puts its two images in one group. */
async function findGroupedPairs(
  pairs: readonly Source[][],
  distractors: readonly Source[] = [],
): Promise<boolean[]> {
  const groups = await findKolmoGroups([...pairs.flat(), ...distractors]);
  const groupIndices = new Map(groups.flatMap((group, index) => group.map((member) => [member, index])));
  return pairs.map(
    (_, pair) => groupIndices.has(2 * pair) && groupIndices.get(2 * pair) === groupIndices.get(2 * pair + 1),
  );
}

/** Each photo of caltech-sample gets one reframed copy, and both hide among corel-5k. */
export async function createReframingTable(): Promise<string> {
  const [originals, distractors] = await Promise.all(
    ['caltech-sample', 'corel-5k'].map(async (name) => (await listImages(dataset(name))).files),
  );
  const getName = (index: number): (typeof REFRAMING_NAMES)[number] =>
    REFRAMING_NAMES[index % REFRAMING_NAMES.length];
  const pairs = await onAllCores(originals, async ({ path }, index) => [
    { path },
    { bytes: await createReframedCopy(path, getName(index), seededRandom(index + 1)) },
  ]);
  const isGrouped = await findGroupedPairs(
    pairs,
    distractors.map(({ path }) => ({ path })),
  );
  const rows = REFRAMING_NAMES.map((name) => {
    const results = isGrouped.filter((_, index) => getName(index) === name);
    const recall = results.filter(Boolean).length / results.length;
    checkFloor(`the recall of copies that are ${name}`, recall, MIN_REFRAMED_RECALL);
    return [name, recall.toFixed(3)];
  });
  return markdownTable(['copy', 'recall'], rows);
}

export async function createVariantTable(): Promise<string> {
  const paths = await samplePhotos();
  const rows: string[][] = [];
  for (const kind of VARIANT_KINDS) {
    const count = VARIANT_PAIR_COUNTS[kind.includes('form') ? 'form' : 'photo'];
    const selected = Array.from(
      { length: count },
      (_, index) => paths[Math.floor((index * paths.length) / count)],
    );
    const pairs = await onAllCores(selected, async (path, index) =>
      (await createVariantPair(path, kind, seededRandom(index + 1))).map((bytes) => ({ bytes })),
    );
    const falseCount = (await findGroupedPairs(pairs)).filter(Boolean).length;
    checkFloor(
      `the share of pairs kept apart where ${kind}`,
      1 - falseCount / count,
      1 - MAX_FALSE_COPY_SHARE,
    );
    rows.push([kind, String(count), String(falseCount)]);
  }
  return markdownTable(['variant', 'pairs', 'taken for copies'], rows);
}
