import { realpath } from 'node:fs/promises';
import { KolmoError } from '@kolmo/core';
import { getVectorSetName, packFloats, type Measure } from '@kolmo/distance';
import { type Region, splitPage, systemCause } from '@kolmo/imaging';
import { type Example, extractExample, type FeatureLoader, scansExactly } from '@kolmo/search';
import { withIndex } from '../local/directory-index.js';
import { type ImageDirectory, openDirectory } from '../local/directory.js';
import { mapFiles, throwFirstFailure } from '../terminal/file-failures.js';
import { parseView, resolveMeasure } from '../terminal/options.js';
import { printSkipped, warn } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { type QueryResult, reportSearch } from './search-report.js';
import type { SearchOptions } from './search.js';

const QUERY_CONCURRENCY = 16;

interface ExampleReader {
  /** The directory's features, with the user's vectors if there are any. */
  load: FeatureLoader;
  /** The id of the directory's image that `path` names, if there is one. */
  findId(this: void, path: string): number | undefined;
  readExample(this: void, path: string, region?: Region): Promise<Example>;
}

/** Maps each of `paths` to its real path. */
async function resolvePaths(paths: readonly string[]): Promise<Map<string, string>> {
  const resolvePath = async (path: string): Promise<string> => {
    const { filePath } = splitPage(path);
    const realPath = await realpath(filePath).catch((error: unknown) => {
      throw new KolmoError('UNREADABLE_FILE', `${path}: The file cannot be read: ${systemCause(error)}.`);
    });
    return realPath + path.slice(filePath.length);
  };
  return new Map(await Promise.all(paths.map(async (path) => [path, await resolvePath(path)] as const)));
}

async function createExampleReader(
  directory: ImageDirectory,
  realPaths: ReadonlyMap<string, string>,
  measure: Measure,
  options: SearchOptions,
): Promise<ExampleReader> {
  const setName = getVectorSetName(measure);
  const openSets =
    setName && (await (await import('../local/vectors.js')).readVectorSets([measure], options));
  const opened = openSets ? await openSets(directory) : undefined;
  const examplePaths = new Set(realPaths.values());
  const imagesByPath = Map.groupBy(
    directory.images.filter(({ source }) => examplePaths.has(source.path)),
    ({ source }) => source.path,
  );
  const findId = (path: string): number | undefined => imagesByPath.get(realPaths.get(path)!)?.[0].id;
  return {
    load: opened?.load ?? directory.load,
    findId,
    async readExample(path, region) {
      const id = findId(path);
      if (id !== undefined && !region) return { id };
      const vector = await opened?.sets.get(setName!)!.readExampleVector({ path, region });
      const { feature } = measure;
      return extractExample(
        measure,
        (measures) => directory.cache.analyser.analyse({ path, region }, measures, parseView(options)),
        vector && (feature.input === 'vector' ? feature.extract(vector) : packFloats(vector)),
      );
    },
  };
}

export async function searchDirectory(
  queryPaths: readonly string[],
  dir: string,
  options: SearchOptions,
): Promise<void> {
  const { k: first, exact, maxDistance, minScore, region, like = [], unlike = [] } = options;
  const measure = resolveMeasure(options);
  // A mistyped query should not wait for a whole directory to be read.
  const realPaths = await resolvePaths([...queryPaths, ...like, ...unlike]);
  // A shortlist needs the measure's features of a few images only, so those are left until it is known.
  const measures = (size: number): Measure[] =>
    exact || measure.aligns || scansExactly(measure, size) ? [measure] : [];
  const directory = await openDirectory(dir, { view: parseView(options), measures });
  try {
    const { images, skipped } = directory;
    const { load, findId, readExample } = await createExampleReader(directory, realPaths, measure, options);
    const further = await mapFiles([...like, ...unlike], QUERY_CONCURRENCY, (path) => readExample(path));
    throwFirstFailure(further.unreadable);
    const isSingleQuery = queryPaths.length === 1;
    const outcomes = await withIndex({ ...directory, load }, (index) =>
      Progress.during(isSingleQuery ? 'Measuring' : 'Searching', queryPaths.length, (progress) =>
        mapFiles(queryPaths, QUERY_CONCURRENCY, async (query): Promise<QueryResult> => {
          const page = await index.search({
            like: [await readExample(query, region), ...further.results.slice(0, like.length)],
            unlike: further.results.slice(like.length),
            exclude: [query, ...like, ...unlike].flatMap((path) => findId(path) ?? []),
            ...{ region, measure, first, exact, maxDistance, minScore },
            onProgress: isSingleQuery ? (done, total) => progress.update(done, total) : undefined,
          });
          if (!isSingleQuery) progress.advance();
          const matches = page.matches.map(({ id, ...match }) => {
            const { path, source } = images[id - 1];
            return { path, ...match, source };
          });
          return { query, matches, exact: page.exact };
        }),
      ),
    );
    if (!options.json) printSkipped(skipped);
    const decoded = directory.cache.decodedCount;
    const details = { skipped, measure: measure.spec, images: images.length, decoded };
    await reportSearch(outcomes, { scope: dir, details }, options);
    const isShortlist = outcomes.results.some(({ exact, matches }) => !exact && matches.length > 0);
    if (isShortlist && !options.json && !measure.diffuses && !measure.aligns)
      warn('This re-ranks a shortlist. Add --exact to measure every image.');
  } finally {
    await directory.close();
  }
}
