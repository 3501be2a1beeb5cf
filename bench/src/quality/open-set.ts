/** How well `auto` and the classifier know what they do not know. */
import { classifyExamples, suggestLabels, trainLabelModel, type Classes } from '@kolmo/analysis';
import type { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import { SearchIndex, signatureMeasure, type Example } from '@kolmo/search';
import { range } from '../common/harness.js';
import { publicSet, type LabelledImage } from '../common/sets.js';
import { checkFloor, markdownTable } from '../common/table.js';

const SETS = [
  { name: 'corel-1000', domain: 'photos' },
  { name: 'corel-5k/images', domain: 'photos' },
  { name: 'caltech-sample', domain: 'photos' },
  { name: 'holidays', domain: 'photos', hasTinyClasses: true },
  { name: 'uc-merced', domain: 'aerial' },
  { name: 'vistex-54', domain: 'textures' },
];
type SetInfo = (typeof SETS)[number];

/** One in this many images stays out of the index, and is uploaded. One in this many classes is left unlabelled. */
const ONE_IN = 5;
const MAX_UPLOAD_COUNT = 300;
const FOREIGN_COUNT_PER_SET = 100;
const HIGH_CONFIDENCE = 0.9;
const NOISE_SHARE = 0.05;

interface SplitSet {
  readonly index: SearchIndex;
  readonly stored: LabelledImage[];
  readonly uploads: LabelledImage[];
  /** The ids of each class's stored images. */
  readonly classes: number[][];
  readonly labels: string[];
}

const splitSets = new Map<string, Promise<SplitSet>>();

function openSplitSet(workerPool: WorkerPool, name: string): Promise<SplitSet> {
  return splitSets.getOrInsertComputed(name, async () => {
    const { images, load } = await publicSet(name);
    const stored = images.filter(({ id }) => id % ONE_IN !== 0);
    const byLabel = Map.groupBy(stored, ({ labels }) => labels[0]);
    const labels = [...byLabel.keys()].sort();
    return {
      index: await SearchIndex.open({ workerPool, load, entries: stored }),
      stored,
      uploads: images.filter(({ id }) => id % ONE_IN === 0).slice(0, MAX_UPLOAD_COUNT),
      classes: labels.map((label) => byLabel.get(label)!.map(({ id }) => id)),
      labels,
    };
  });
}

function toUpload({ hash, signature }: LabelledImage): Example {
  return { hash, feature: () => Promise.resolve(signature) };
}

/** Images of the other sets whose domain is, or is not, that of `own`. */
async function listForeignImages(own: SetInfo, hasSameDomain: boolean): Promise<Example[]> {
  const examples: Example[] = [];
  for (const { name, domain } of SETS) {
    if (name !== own.name && (domain === own.domain) === hasSameDomain)
      examples.push(...(await publicSet(name)).images.slice(0, FOREIGN_COUNT_PER_SET).map(toUpload));
  }
  return examples;
}

function computeShare<Item>(
  items: readonly Item[],
  predicate: (item: Item, index: number) => boolean,
): number {
  return items.filter(predicate).length / items.length;
}

function formatRow(title: string, shares: readonly number[]): string[] {
  return [title, ...shares.map((share) => (Number.isNaN(share) ? '' : share.toFixed(3)))];
}

function getTitle({ name }: Pick<SetInfo, 'name'>): string {
  return name.split('/')[0];
}

export async function createVerdictTable(workerPool: WorkerPool): Promise<string> {
  const rows: string[][] = [];
  for (const set of SETS) {
    const { index, stored, uploads } = await openSplitSet(workerPool, set.name);
    const measureWeakShare = async (examples: readonly Example[]): Promise<number> => {
      const pages = await Promise.all(
        examples.map((example) => index.search({ like: [example], measure: signatureMeasure, first: 1 })),
      );
      return computeShare(pages, ({ matches }) => matches[0].verdict === 'WEAK');
    };
    const shares = [
      1 - (await measureWeakShare(stored.slice(-MAX_UPLOAD_COUNT))),
      1 - (await measureWeakShare(uploads.map(toUpload))),
      await measureWeakShare(await listForeignImages(set, false)),
      await measureWeakShare(await listForeignImages(set, true)),
    ];
    checkFloor(`own images of ${set.name} that are not weak`, Math.min(shares[0], shares[1]), 0.85);
    checkFloor(`foreign images that are weak in ${set.name}`, shares[2], 0.9);
    rows.push(formatRow(getTitle(set), shares));
  }
  return markdownTable(
    ['collection', 'stored: not weak', 'uploaded: not weak', 'other domain: weak', 'other photos: weak'],
    rows,
  );
}

/** The columns of `createOpenSetTable`, with the classes of `fold` left out. */
async function measureOpenSet(
  split: SplitSet,
  foreign: readonly Example[],
  fold: number,
  labelCount: number,
): Promise<number[]> {
  const { index, uploads, labels } = split;
  const isLeftOut = (label: number): boolean => label % ONE_IN === fold;
  const classes = split.classes.map((ids, label) =>
    isLeftOut(label) ? [] : ids.slice(0, Math.min(labelCount, ids.length >> 1)),
  );
  const trueLabels = new Map(split.classes.flatMap((ids, label) => ids.map((id) => [id, label])));
  const { suggestions } = await suggestLabels(index, classes);
  const { true: leftOut = [], false: known = [] } = Object.groupBy(
    suggestions,
    ({ id }) => `${isLeftOut(trueLabels.get(id)!)}`,
  );
  const isRight = ({ id, label }: { id: number; label: number }): boolean => trueLabels.get(id) === label;
  const snapshot = index.getSnapshot();
  const model = await trainLabelModel(snapshot, classes);
  const knownUploads = uploads.filter((image) => !isLeftOut(labels.indexOf(image.labels[0])));
  const answers = await classifyExamples(snapshot, model, knownUploads.map(toUpload));
  return [
    computeShare(known, isRight),
    computeShare(known, (suggestion) => isRight(suggestion) && !suggestion.isUnknown),
    computeShare(answers, ({ label = -1 }, position) => labels[label] === knownUploads[position].labels[0]),
    computeShare(leftOut, ({ isUnknown }) => isUnknown),
    computeShare(await classifyExamples(snapshot, model, foreign), ({ label }) => label === undefined),
    computeShare(
      suggestions.filter(({ confidence }) => confidence >= HIGH_CONFIDENCE),
      isRight,
    ),
    computeShare(known, ({ confidence }) => confidence >= HIGH_CONFIDENCE),
  ];
}

export async function createOpenSetTable(workerPool: WorkerPool): Promise<string> {
  const rows: string[][] = [];
  for (const set of SETS.filter(({ hasTinyClasses }) => !hasTinyClasses)) {
    const split = await openSplitSet(workerPool, set.name);
    const foreign = await listForeignImages(set, false);
    for (const labelCount of split.classes[0].length > 40 ? [10, 30] : [6]) {
      const folds = await Promise.all(
        range(ONE_IN).map((fold) => measureOpenSet(split, foreign, fold, labelCount)),
      );
      const means = folds[0].map((_, column) =>
        folds.reduce((sum, shares) => sum + shares[column] / ONE_IN, 0),
      );
      const [closedAccuracy, namedShare, , leftOutShare, foreignShare, confidentAccuracy] = means;
      const title = `${getTitle(set)}, ${labelCount}`;
      checkFloor(`the accuracy of confident suggestions on ${title}`, confidentAccuracy, 0.9);
      checkFloor(`foreign images that are unknown on ${title}`, foreignShare, 0.95);
      if (set.domain !== 'photos' && closedAccuracy >= 0.9) {
        checkFloor(`known images named rightly on ${title}`, namedShare, 0.85);
        checkFloor(`left-out classes that are unknown on ${title}`, leftOutShare, 0.7);
      }
      rows.push(formatRow(title, means));
    }
  }
  return markdownTable(
    [
      'set, labels a class',
      'closed-set accuracy',
      'stored: named rightly',
      'uploaded: named rightly',
      'left out: unknown',
      'other domain: unknown',
      'accuracy at 0.9',
      'known images at 0.9',
    ],
    rows,
  );
}

/** The number of wrong labels in `classes`, and the recall and precision of the doubts about them. */
async function measureDoubts(
  { index, classes: trueClasses }: SplitSet,
  classes: Classes,
  suggestedIds?: number[],
): Promise<string[]> {
  const wrongIds = new Set(
    classes.flatMap((ids, label) => ids.filter((id) => !trueClasses[label].includes(id))),
  );
  const { doubts } = await suggestLabels(index, classes, { suggestedIds });
  const foundCount = doubts.filter(({ id }) => wrongIds.has(id)).length;
  return formatRow(`${wrongIds.size} of ${classes.flat().length.toLocaleString('en')}`, [
    foundCount / wrongIds.size,
    foundCount / doubts.length,
  ]);
}

export async function createDoubtTable(workerPool: WorkerPool): Promise<string> {
  const rows: string[][] = [];
  for (const name of ['corel-1000', 'uc-merced', 'vistex-54']) {
    const split = await openSplitSet(workerPool, name);
    const classCount = split.classes.length;
    const random = seededRandom(1);
    const noisy = split.classes.map((): number[] => []);
    split.classes.forEach((ids, label) => {
      for (const id of ids) {
        const shift = random() < NOISE_SHARE ? 1 + Math.floor(random() * (classCount - 1)) : 0;
        noisy[(label + shift) % classCount].push(id);
      }
    });
    const randomCells = await measureDoubts(split, noisy);
    checkFloor(`the recall of random wrong labels on ${name}`, Number(randomCells[1]), 0.85);
    rows.push([name, 'random', ...randomCells]);

    // The first class has no label, so each of its images gets a wrong one.
    const accepted = split.classes.map((ids, label) =>
      label === 0 ? [] : ids.slice(0, Math.min(10, ids.length >> 1)),
    );
    const { suggestions } = await suggestLabels(split.index, accepted);
    for (const { id, label } of suggestions) accepted[label].push(id);
    const acceptedCells = await measureDoubts(
      split,
      accepted,
      suggestions.map(({ id }) => id),
    );
    checkFloor(`the recall of wrong accepted labels on ${name}`, Number(acceptedCells[1]), 0.6);
    rows.push([name, 'accepted suggestions', ...acceptedCells]);
  }
  return markdownTable(['set', 'noise', 'wrong labels', 'recall', 'precision'], rows);
}
