import { classifyExamples, trainLabelModel } from '@kolmo/analysis';
import { KolmoError, splitIntoBatches } from '@kolmo/core';
import { packFloats, parseMeasure } from '@kolmo/distance';
import { folderLabel } from '@kolmo/imaging';
import { extractExample, signatureMeasure, type Example, type SearchIndex } from '@kolmo/search';
import { withIndex } from '../local/directory-index.js';
import { openDirectory, type ImageDirectory } from '../local/directory.js';
import { readVectorSets, type OpenSet } from '../local/vectors.js';
import type { FileFailure, FileOutcomes } from '../terminal/file-failures.js';
import { parseView } from '../terminal/options.js';
import { Progress } from '../terminal/progress.js';
import { listVectorFiles, resolveVectorSet } from '../terminal/vector-sets.js';
import { type FileClassification, reportClassifications } from './classify-report.js';
import type { ClassifyOptions } from './classify.js';

const BATCH_SIZE = 256;

/** The ids of each sub-directory's images. Images outside any sub-directory have no label. */
function groupByLabel({ images }: ImageDirectory, directory: string): Map<string, number[]> {
  const classes = new Map<string, number[]>();
  for (const { id, file } of images) {
    const label = folderLabel(file);
    if (label !== undefined) classes.getOrInsert(label, []).push(id);
  }
  if (classes.size >= 2) return classes;
  throw new KolmoError(
    'TOO_FEW_LABELS',
    `Expected images in two or more sub-directories of ${directory}, one for each label, but found ${classes.size}.`,
  );
}

async function classifyInIndex(
  index: SearchIndex,
  { cache }: ImageDirectory,
  classes: Map<string, number[]>,
  files: readonly string[],
  options: ClassifyOptions & { vectorSet?: OpenSet },
): Promise<FileOutcomes<FileClassification>> {
  const snapshot = index.getSnapshot();
  const labels = [...classes.keys()];
  const model = await trainLabelModel(snapshot, [...classes.values()]);
  const results: FileClassification[] = [];
  const unreadable: FileFailure[] = [];
  await Progress.during('Classifying', files.length, async (progress) => {
    for (const paths of splitIntoBatches(files, BATCH_SIZE)) {
      const outcomes = await cache.analyser.analyseAll(
        paths.map((path) => ({ path })),
        [signatureMeasure],
        parseView(options),
      );
      const examples: (Example & { path: string })[] = [];
      for (const [offset, outcome] of outcomes.entries()) {
        const path = paths[offset];
        if ('reason' in outcome) {
          unreadable.push({ path, ...outcome });
          continue;
        }
        const vector = await options.vectorSet?.readExampleVector({ path });
        examples.push({
          path,
          ...(await extractExample(
            signatureMeasure,
            () => Promise.resolve(outcome),
            vector && packFloats(vector),
          )),
        });
      }
      (await classifyExamples(snapshot, model, examples)).forEach(({ label, confidence }, offset) =>
        results.push({
          path: examples[offset].path,
          label: label === undefined ? null : labels[label],
          confidence,
        }),
      );
      progress.advance(paths.length);
    }
  });
  return { results, unreadable };
}

/** An unreadable file does not stop the others, but the command then fails after printing their results. */
export async function classifyFiles(
  files: readonly string[],
  examplesPath: string,
  options: ClassifyOptions,
): Promise<void> {
  const [setName] = options.with ? [options.with] : listVectorFiles(options).keys();
  const measure = setName
    ? resolveVectorSet(parseMeasure(`auto:with=${setName}`), options)
    : signatureMeasure;
  const openSets = await readVectorSets([measure], options);
  const directory = await openDirectory(examplesPath, { view: parseView(options) });
  try {
    const classes = groupByLabel(directory, examplesPath);
    const { load, sets } = await openSets(directory);
    const vectorSet = measure.extraVectorSet ? sets.get(measure.extraVectorSet) : undefined;
    const outcomes = await withIndex({ ...directory, load }, async (index) =>
      classifyInIndex(await index.openFor(measure), directory, classes, files, { ...options, vectorSet }),
    );
    reportClassifications(outcomes, directory.skipped, options.json);
  } finally {
    await directory.close();
  }
}
