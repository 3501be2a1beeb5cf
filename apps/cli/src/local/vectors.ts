/** The user's own vectors for the images of a directory. */
import { resolve } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { getVectorSetName, type Measure, type VectorEncoder } from '@kolmo/distance';
import { encoders } from '@kolmo/distance/measure-files';
import type { Region } from '@kolmo/imaging';
import { matchVectorRows, readList, readVectorTable, getVector, type ParsedVectors } from '@kolmo/tables';
import type { FeatureLoader } from '@kolmo/search';
import { encodeDirectory, encodeSources } from './encoded-vectors.js';
import { oneForEachRow, readInput, type UnusedRow, unusedRows } from './files.js';
import type { ImageDirectory } from './directory.js';
import { listVectorFiles, type VectorFile, type VectorOptions } from '../terminal/vector-sets.js';
import { count, warn } from '../terminal/output.js';

export async function readVectors({ path, names, encoding }: VectorFile): Promise<ParsedVectors> {
  const table = await readInput(path, (bytes) => readVectorTable(bytes, { encoding }), 'vectors');
  if (!names) return table;
  const list = await readInput(names, (bytes) => readList(bytes, { encoding }));
  return { ...table, keys: oneForEachRow(names, list, table.count) };
}

/** Matches the rows to `paths`, in order if the table has no names. An error names `file`. */
function matchRows(table: ParsedVectors, file: string, paths: string[]): ReturnType<typeof matchVectorRows> {
  return matchVectorRows(table, table.keys ?? paths, paths).catch((error: unknown) => {
    throw error instanceof KolmoError ? new KolmoError(error.code, `${file}: ${error.message}`) : error;
  });
}

/** The vectors of one set. */
export interface OpenSet {
  readonly unused: UnusedRow[];
  readVectors(ids: readonly number[]): Promise<(Float32Array | null)[]>;
  /** For a file that the user named, which need not be in the directory. */
  readExampleVector(source: { path: string; region?: Region }): Promise<Float32Array>;
}

async function openTableSet(
  { images }: ImageDirectory,
  table: ParsedVectors,
  file: string,
): Promise<OpenSet> {
  const paths = images.map(({ path }) => path);
  if (!table.keys && table.count !== images.length) {
    throw new KolmoError(
      'INVALID_TABLE',
      `${file} has ${table.count} vectors with no names, for ${count(images.length, 'image')}. Name each row's image with --names FILE.`,
    );
  }
  if (!table.keys) {
    warn(
      `${file} has no names, so its rows are taken to follow the images in order of path. If they don't, add --names FILE.`,
    );
  }
  const { rowByKey, ...unmatched } = await matchRows(table, file, paths);
  const unused = unusedRows(file, unmatched, rowByKey.size);
  if (rowByKey.size < images.length) {
    warn(
      `${file} has no vector for ${count(images.length - rowByKey.size, 'image')}, which a vector measure cannot find.`,
    );
  }
  return {
    unused,
    readVectors: (ids) =>
      Promise.resolve(
        ids
          .map((id) => rowByKey.get(paths[id - 1]))
          .map((row) => (row === undefined ? null : getVector(table, row))),
      ),
    async readExampleVector({ path, region }) {
      if (region)
        throw new KolmoError('INVALID_OPTION', 'A vector has no region. Leave out --region or --vectors.');
      return (await findNamedVectors([path], table, file, paths))[0];
    },
  };
}

async function openEncodedSet(directory: ImageDirectory, encoder: VectorEncoder): Promise<OpenSet> {
  const { analyser, view } = directory.cache;
  return {
    unused: [],
    readVectors: await encodeDirectory(directory, encoder),
    readExampleVector: async (source) => (await encodeSources(analyser, encoder, [source], view))[0],
  };
}

/** Reads the tables of `options`. The result opens the sets that `measures` read, for a directory's images. */
export async function readVectorSets(
  measures: readonly Measure[],
  options: VectorOptions,
): Promise<
  (
    directory: ImageDirectory,
  ) => Promise<{ load: FeatureLoader; sets: Map<string, OpenSet>; unused: UnusedRow[] }>
> {
  const tables = new Map<string, { table: ParsedVectors; path: string }>();
  for (const [name, file] of listVectorFiles(options))
    tables.set(name, { table: await readVectors(file), path: file.path });
  return async (directory) => {
    const sets = new Map<string, OpenSet>();
    for (const [name, { table, path }] of tables) sets.set(name, await openTableSet(directory, table, path));
    for (const name of measures.flatMap((measure) => getVectorSetName(measure) ?? []))
      if (!sets.has(name)) sets.set(name, await openEncodedSet(directory, encoders.get(name)!));
    const load: FeatureLoader = async (measure, ids, background) => {
      const { feature } = measure;
      if (feature.input !== 'vector') return directory.load(measure, ids, background);
      return (await sets.get(feature.vectors)!.readVectors(ids)).map(
        (vector) => vector && feature.extract(vector),
      );
    };
    return { load, sets, unused: [...sets.values()].flatMap(({ unused }) => unused) };
  };
}

/** The vectors of files that the user named one by one. A row that names one of `others` is theirs. */
export async function findNamedVectors(
  files: string[],
  table: ParsedVectors,
  tableFile: string,
  others: string[] = [],
): Promise<Float32Array[]> {
  const paths = files.map((file) => resolve(file));
  const rowByKey = table.keys && (await matchRows(table, tableFile, [...paths, ...others])).rowByKey;
  return paths.map((path) => {
    const row = rowByKey?.get(path);
    if (row !== undefined) return getVector(table, row);
    throw new KolmoError(
      'NO_VECTOR',
      `${tableFile} has no row that names "${path}" alone. Add one, or --names FILE.`,
    );
  });
}
