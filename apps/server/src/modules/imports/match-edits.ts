/** The second stage of planning an import: compare new content with the image that had its file name. */
import { extname } from 'node:path';
import { detectEdits } from '@kolmo/analysis';
import { splitPage, type Analysis, type Refusal } from '@kolmo/imaging';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { analyseFiles } from './analyse-files.js';
import { getPathSuffix, SUFFIX_LENGTHS, type ImageMatcher } from './match-content.js';
import { isSameStack } from './pages.js';
import { readFeatures, type StoredImage } from './repository.js';
import type { SourceFile } from './stored-images.js';

export interface EditComparison {
  predecessor: StoredImage;
  file: SourceFile;
  /** Without features, which are in the database by now. */
  outcome: Analysis | Refusal;
  isEdit: boolean;
}

/**
 * Chooses at most one predecessor for each unmatched file: the image that had its path, even if that image has moved,
 * or else the candidate whose path has the longest common suffix, ignoring the extension.
 */
export function findPredecessors(
  { matches, unmatchedFiles }: ImageMatcher,
  candidates: readonly StoredImage[],
): Map<SourceFile, StoredImage> {
  const movedImages = [...matches].flatMap(([image, file]) => (image.path === file.path ? [] : image));
  const predecessors = new Map<SourceFile, StoredImage>();
  const assignBy = (
    images: readonly StoredImage[],
    getKey: (item: StoredImage | SourceFile) => unknown,
  ): void => {
    const imagesByKey = new Map(images.toReversed().map((image) => [getKey(image), image]));
    for (const file of images.length > 0 ? unmatchedFiles : []) {
      const image = !predecessors.has(file) && imagesByKey.get(getKey(file));
      if (image) predecessors.set(file, image);
    }
  };
  const presentFirst = [...candidates, ...movedImages].sort(
    (a, b) => Number(a.isMissing) - Number(b.isMissing),
  );
  assignBy(presentFirst, ({ path }) => path);
  assignBy(candidates, ({ path }) => splitPage(path!).filePath);
  for (const length of SUFFIX_LENGTHS)
    assignBy(candidates, (item) =>
      getPathSuffix(item, length).slice(0, -extname(item.path!).length || undefined),
    );
  return predecessors;
}

/** Decodes the files that have a predecessor. It changes no image, so an interrupted import can repeat it. */
export async function compareWithPredecessors(
  services: Needs<'backgroundAnalyser' | 'db' | 'tasks' | 'workerPool'>,
  job: JobContext<{ path: string }>,
  predecessors: ReadonlyMap<SourceFile, StoredImage>,
): Promise<EditComparison[]> {
  const comparisons: EditComparison[] = [];
  for await (const { files, outcomes, view } of analyseFiles(services, job, [...predecessors.keys()])) {
    const images = files.map((file) => predecessors.get(file)!);
    const pairs = (await readFeatures(services.db, view, images)).map((before, index) => {
      const outcome = outcomes[index];
      const [signature, miniature] = 'features' in outcome ? outcome.features : [];
      return [before, { signature, miniature }] as const;
    });
    const verdicts = await detectEdits(services.workerPool, pairs);
    for (const [index, file] of files.entries()) {
      const outcome = 'features' in outcomes[index] ? { ...outcomes[index], features: [] } : outcomes[index];
      // A stack and its pages pass their annotations to each other, however different they look.
      const isEdit = verdicts[index] || isSameStack(images[index], file);
      comparisons.push({ predecessor: images[index], file, outcome, isEdit });
    }
    await job.progress({ done: comparisons.length });
  }
  return comparisons;
}
