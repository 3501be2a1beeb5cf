/**
 * Each photo of one set gets one edited copy, and both hide among the photos of another set. Recall is the share
 * of copies that are reported together with their original. Precision is over every pair that is reported
 * together, so a group of four counts as six pairs.
 */
import { seededRandom } from '@kolmo/distance';
import { listImages, type FoundFile, type Source } from '@kolmo/imaging';
import { EDIT_NAMES, editedCopy, type EditName } from '../duplicates/edits.js';
import { KNOWN_COPIES } from '../duplicates/known-copies.js';
import { findKolmoGroups, phashPairs } from '../duplicates/methods.js';
import { dataset, onAllCores } from '../common/harness.js';

export interface DuplicateQuality {
  method: string;
  recall: number;
  /** Leaves out the pairs of files that were the same picture before any edit: see known-copies.ts. */
  precision: number;
  /** Counts those as mistakes too. */
  strictPrecision: number;
  byEdit: Record<string, number>;
  /** The originals of the pairs that count against `precision`. */
  mistakes: [string, string][];
}

interface Specimen {
  readonly source: Source;
  /** The key of the file that it is, or was made from. */
  readonly origin: string;
  readonly edit?: EditName;
}

async function filesOf(name: string): Promise<FoundFile[]> {
  return (await listImages(dataset(name))).files;
}

function score(
  method: string,
  groups: readonly number[][],
  specimens: readonly Specimen[],
): DuplicateQuality {
  const pairs = groups.flatMap((group) =>
    group.flatMap((a, at) => group.slice(0, at).map((b) => [specimens[a], specimens[b]])),
  );
  const right = pairs.filter(([a, b]) => a.origin === b.origin);
  const found = new Set(right.flat());
  const mistakes = pairs
    .map(([a, b]): [string, string] => [a.origin, b.origin])
    .filter(([a, b]) => a !== b && !KNOWN_COPIES.some((keys) => keys.includes(a) && keys.includes(b)));
  const recall = (names: readonly EditName[]): number => {
    const copies = specimens.filter(({ edit }) => edit && names.includes(edit));
    return copies.filter((copy) => found.has(copy)).length / copies.length;
  };
  return {
    method,
    recall: recall(EDIT_NAMES),
    precision: right.length / (right.length + mistakes.length),
    strictPrecision: right.length / pairs.length,
    byEdit: Object.fromEntries(EDIT_NAMES.map((name) => [name, recall([name])])),
    mistakes,
  };
}

/** Kolmo's scores, then those of sharp-phash. */
export async function duplicateQuality(
  edited = 'caltech-sample',
  others = ['corel-5k'],
): Promise<DuplicateQuality[]> {
  const originals = await filesOf(edited);
  const copies = await onAllCores(originals, async ({ key, path }, at): Promise<Specimen> => {
    const edit = EDIT_NAMES[at % EDIT_NAMES.length];
    return { source: { bytes: await editedCopy(path, edit, seededRandom(at + 1)) }, origin: key, edit };
  });
  const untouched = [originals, ...(await Promise.all(others.map(filesOf)))].flat();
  const specimens = [...untouched.map(({ key, path }) => ({ source: { path }, origin: key })), ...copies];
  const sources = specimens.map(({ source }) => source);
  return [
    score('Kolmo', await findKolmoGroups(sources), specimens),
    score('sharp-phash', await phashPairs(sources), specimens),
  ];
}

/** How many groups are found among tiles that are all distinct. */
export async function textureGroups(): Promise<number> {
  return (await findKolmoGroups((await filesOf('vistex-54')).map(({ path }) => ({ path })))).length;
}
