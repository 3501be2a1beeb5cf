/** How many seeded spoiled and foreign images an audit finds in each public set, and how many clean ones it flags. */
import { findIssues, fitBounds, scoreOutliers, type ImageIssue } from '@kolmo/analysis/audit';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import {
  Analyser,
  decodeInspection,
  inspectionMeasure,
  listImages,
  type Analysis,
  type Source,
} from '@kolmo/imaging';
import { SearchIndex, signatureMeasure } from '@kolmo/search';
import sharp, { type Sharp } from 'sharp';
import { dataset, onAllCores, range } from '../common/harness.js';
import { checkFloor, markdownTable } from '../common/table.js';

/** Each set, with the set that its foreign images come from. */
const SETS = {
  'corel-1000': 'vistex-54',
  'corel-5k': 'uc-merced',
  'caltech-sample': 'vistex-54',
  holidays: 'caltech-sample',
  'uc-merced': 'corel-1000',
  'vistex-54': 'holidays',
};
const [CLEAN_COUNT, SPOILED_COUNT, FOREIGN_COUNT] = [800, 20, 16];
const FLOORS = { recall: 0.9, maxFalseShare: 0.03, auroc: 0.95 };

type Spoiler = (
  image: Sharp,
  width: number,
  between: (low: number, high: number) => number,
) => Sharp | Promise<Sharp>;

const SPOILERS: Record<ImageIssue, Spoiler> = {
  BLURRY: (image, width, between) => image.blur(width * between(0.007, 0.015)),
  DARK: (image, _, between) => image.linear(between(0.08, 0.28), 0),
  BRIGHT: (image, _, between) => image.linear(between(1.2, 2.5), between(110, 160)),
  LOW_INFORMATION: (image, _, between) => image.linear(between(0, 0.04), between(60, 190)),
  ODD_SIZE: (image, width, between) =>
    between(0, 1) < 0.7
      ? image.resize(Math.round(width * 2 ** (between(1.6, 2.3) * Math.sign(between(-2, 1)))))
      : image.resize(width, Math.round(width / between(4, 6)), { fit: 'cover' }),
};
const ISSUES = Object.keys(SPOILERS) as ImageIssue[];

async function samplePaths(set: string, count: number, seed: number): Promise<string[]> {
  const random = seededRandom(seed);
  const ranked = (await listImages(dataset(set))).files.map(({ path }) => ({ path, rank: random() }));
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, count)
    .map(({ path }) => path);
}

async function spoilImage(path: string, issue: ImageIssue, seed: number): Promise<Source> {
  const random = seededRandom(seed);
  const image = await SPOILERS[issue](
    sharp(path),
    (await sharp(path).metadata()).width,
    (low, high) => low + (high - low) * random(),
  );
  return { bytes: await image.jpeg({ quality: 90 }).toBuffer() };
}

/** The AUROC of the foreign images, and that if every image had the same size. */
async function computeOutlierAurocs(
  workerPool: WorkerPool,
  clean: Analysis[],
  foreign: Analysis[],
): Promise<number[]> {
  const images = [...clean, ...foreign];
  const entries = images.map(({ hash }, index) => ({ id: index + 1, hash }));
  const index = await SearchIndex.open({
    workerPool,
    entries,
    load: (_, ids) => Promise.resolve(ids.map((id) => images[id - 1].features[0])),
  });
  const computeAuroc = async (size: object): Promise<number> => {
    const byId = await scoreOutliers(index, (ids) =>
      Promise.resolve(ids.map((id) => ({ ...decodeInspection(images[id - 1].features[1]), ...size }))),
    );
    const scores = entries.map(({ id }) => byId.get(id)!);
    const wins = scores
      .slice(clean.length)
      .map((score) => scores.slice(0, clean.length).filter((other) => other < score).length);
    return wins.reduce((sum, count) => sum + count) / (clean.length * foreign.length);
  };
  return Promise.all([{}, { width: 1, height: 1 }].map(computeAuroc));
}

async function measureSet(
  analyser: Analyser,
  workerPool: WorkerPool,
  set: string,
  foreignSet: string,
): Promise<string[]> {
  const analyse = async (sources: Source[]): Promise<Analysis[]> =>
    (await analyser.analyseAll(sources, [signatureMeasure, inspectionMeasure])).filter(
      (outcome) => 'hash' in outcome,
    );
  const paths = await samplePaths(set, CLEAN_COUNT, 1);
  const getIssue = (position: number): ImageIssue => ISSUES[position % ISSUES.length];
  const spoiled = await analyse(
    await onAllCores(range(SPOILED_COUNT * ISSUES.length), (seed) =>
      spoilImage(paths[seed], getIssue(seed), seed),
    ),
  );
  const clean = await analyse(paths.map((path) => ({ path })));
  const inspections = [...spoiled, ...clean].map(({ features }) => decodeInspection(features[1]));
  const bounds = fitBounds(inspections);
  const findings = inspections.map((image) => findIssues(image, bounds));
  const cells = ISSUES.map((issue) => {
    const recall =
      spoiled.filter((_, position) => getIssue(position) === issue && findings[position].includes(issue))
        .length / SPOILED_COUNT;
    const falseShare =
      findings.slice(spoiled.length).filter((issues) => issues.includes(issue)).length / clean.length;
    checkFloor(`the recall of ${issue} in ${set}`, recall, FLOORS.recall);
    checkFloor(
      `the share of clean images of ${set} without ${issue}`,
      1 - falseShare,
      1 - FLOORS.maxFalseShare,
    );
    return `${recall.toFixed(2)}, ${(100 * falseShare).toFixed(1)}%`;
  });
  const [auroc, contentAuroc] = await computeOutlierAurocs(
    workerPool,
    clean,
    await analyse((await samplePaths(foreignSet, FOREIGN_COUNT, 2)).map((path) => ({ path }))),
  );
  checkFloor(`the AUROC of outliers in ${set}`, auroc, FLOORS.auroc);
  return [set, ...cells, `${auroc.toFixed(3)} (${foreignSet})`, contentAuroc.toFixed(3)];
}

export async function buildDetectionTable(): Promise<string> {
  const [analyser, workerPool] = [new Analyser(), new WorkerPool()];
  const rows: string[][] = [];
  for (const [set, foreignSet] of Object.entries(SETS))
    rows.push(await measureSet(analyser, workerPool, set, foreignSet));
  await Promise.all([analyser.close(), workerPool.close()]);
  return markdownTable(
    ['set', ...ISSUES.map((issue) => issue.toLowerCase().replace('_', ' ')), 'outliers', 'without size'],
    rows,
  );
}
