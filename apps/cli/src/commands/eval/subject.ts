/** What is evaluated: the images of a folder, or the rows of a table of vectors. */
import { stat } from 'node:fs/promises';
import { copyMeasure, findCopySets } from '@kolmo/analysis';
import { KolmoError } from '@kolmo/core';
import { WorkerPool } from '@kolmo/core/workers';
import { createVectorMeasure, DEFAULT_MEASURE, type Measure, parseMeasure } from '@kolmo/distance';
import { type EvaluationImage, convertRowsToImages } from '@kolmo/evaluation';
import { readLabelFile, readList, type ParsedVectors } from '@kolmo/tables';
import { folderLabel, type Skipped, type View } from '@kolmo/imaging';
import type { FeatureLoader } from '@kolmo/search';
import { type ImageDirectory, openDirectory } from '../../local/directory.js';
import { parseView } from '../../terminal/options.js';
import { Progress } from '../../terminal/progress.js';
import { listVectorFiles, resolveVectorSet } from '../../terminal/vector-sets.js';
import { readVectors, readVectorSets } from '../../local/vectors.js';
import type { EvalOptions } from './command.js';
import { oneForEachRow, readInput, type UnusedRow } from '../../local/files.js';

export interface Subject {
  /** With the labels that they have when no file gives any. A tile's group is its image. */
  images: EvaluationImage[];
  /** Where those labels come from. */
  origin: string;
  /** Set where the label file has already been applied, by row. */
  labelled?: boolean;
  measures: Measure[];
  /** Absent for a table. */
  view?: View;
  load: FeatureLoader;
  /** Finds the sets of copies among the images. A table has no pixels to compare. */
  findCopySets?(): Promise<number[][]>;
  skipped: Skipped[];
  unused: UnusedRow[];
  close(): Promise<void>;
}

export async function openSubject(path: string, options: EvalOptions): Promise<Subject> {
  // Opening the folder names the cause if there is nothing at the path.
  const isTable = await stat(path).then(
    (entry) => !entry.isDirectory(),
    () => false,
  );
  return isTable ? openTable(path, options) : openImages(path, options);
}

async function openImages(dir: string, options: EvalOptions): Promise<Subject> {
  const { tiles } = options;
  const defaults = [
    parseMeasure(DEFAULT_MEASURE),
    ...listVectorFiles(options).keys().map(createVectorMeasure),
  ];
  const measures = (options.measure ?? defaults).map((measure) => resolveVectorSet(measure, options));
  const openSets = await readVectorSets(measures, options);
  const extracted = options.split === undefined ? measures : [...measures, copyMeasure];
  const view = parseView(options);
  const directory = await openDirectory(dir, { tiles, view, measures: extracted });
  // With a tile's own image left out, only the folders can say what is relevant to it.
  const byImage = tiles && !options.excludeGroup;
  const images = directory.images.map(({ id, path, file, hash }) => {
    const label = byImage ? file : folderLabel(file);
    return { id, name: path, hash, labels: label === undefined ? [] : [label], group: tiles && file };
  });
  const close = (): Promise<void> => directory.close();
  try {
    const { load, unused } = await openSets(directory);
    return {
      images,
      origin: byImage ? 'from tiles' : 'from folders',
      measures,
      view,
      skipped: directory.skipped,
      load,
      unused,
      findCopySets: () => findCopySetsIn(directory),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function findCopySetsIn({ images: entries, load }: ImageDirectory): Promise<number[][]> {
  const workerPool = new WorkerPool();
  return Progress.during('Finding copies', entries.length, (progress) =>
    findCopySets({ workerPool, load, entries }, { onProgress: (done) => progress.update(done) }),
  ).finally(() => workerPool.close());
}

async function openTable(path: string, options: EvalOptions): Promise<Subject> {
  const measures = options.measure ?? [parseMeasure('vector')];
  const pictorial = measures.find(({ feature }) => feature.input === 'raster');
  const misfit = options.tiles
    ? '--tiles'
    : options.vectors
      ? '--vectors'
      : pictorial && `Measure "${pictorial.spec}"`;
  if (misfit) {
    throw new KolmoError(
      'INVALID_OPTION',
      `${misfit} needs a folder of images, but ${path} is a file. A table takes measures such as vector and nrv:input=vector.`,
    );
  }
  let table = await readVectors({ path, names: options.names?.at(-1), encoding: options.encoding });
  const labelled = !!options.labels && !isUnique(table.keys);
  if (labelled) table = { ...table, ...(await labelsByRow(options.labels!, table.count, options)) };
  const keys = isUnique(table.keys) ? table.keys : undefined;
  // A single column of names in which none repeats holds files, not labels.
  const byFolder = keys && (!table.labels || table.labels.every((label, row) => label === keys[row]));
  if (byFolder) table = { ...table, labels: keys.map((key) => folderLabel(key.replaceAll('\\', '/')) ?? '') };
  if (!table.labels?.some(Boolean) && !(options.labels ?? options.groups ?? options.qrels)) {
    throw new KolmoError(
      'NO_QUERIES',
      `${path} has no labels that repeat. Put each row's label first, or give them with --labels FILE.`,
    );
  }
  const { images, load } = convertRowsToImages(table);
  return {
    images: images.map((image, row) => ({ ...image, name: keys?.[row] ?? image.name })),
    origin: labelled ? 'imported' : byFolder ? 'from folders' : 'from the table',
    labelled,
    measures,
    load,
    skipped: [],
    unused: [],
    close: () => Promise.resolve(),
  };
}

function isUnique(names: string[] | undefined): boolean {
  return names !== undefined && new Set(names).size === names.length;
}

/** Rows with no names take their labels in order: from a label file with a row for each, or from a plain list. */
async function labelsByRow(
  path: string,
  rowCount: number,
  { encoding, separator }: EvalOptions,
): Promise<Pick<ParsedVectors, 'keys' | 'labels' | 'groups'>> {
  return readInput(path, async (bytes) => {
    const { rows } = await readLabelFile(bytes, { encoding, separator }).catch(() => ({ rows: [] }));
    if (!isUnique(rows.map(({ file }) => file)) || rows.length === 0) {
      return { labels: oneForEachRow('It', await readList(bytes, { encoding }), rowCount) };
    }
    if (rows.length !== rowCount || rows.some(({ labels }) => labels.length > 1)) {
      throw new KolmoError(
        'INVALID_TABLE',
        `The ${rowCount} vectors have no names, so it needs one row and one label for each, in their order. Or add --names FILE.`,
      );
    }
    const numbered = rows.every(({ file }) => /^\d+$/.test(file) && Number(file) <= rowCount);
    if (numbered) rows.sort((a, b) => Number(a.file) - Number(b.file));
    return {
      keys: rows.map(({ file }) => file),
      labels: rows.map(({ labels }) => labels[0] ?? ''),
      groups: rows.map(({ group }) => group ?? ''),
    };
  });
}
