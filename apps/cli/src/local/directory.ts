import { realpath } from 'node:fs/promises';
import { DEFAULT_MEASURE, type Measure, parseMeasure } from '@kolmo/distance';
import { listImages, type Region, type Skipped, tileRegions, type View } from '@kolmo/imaging';
import { loadFeatures, type FeatureLoader, type FeatureSource } from '@kolmo/search/features';
import { defaultDataDir } from '@kolmo/server/paths';
import { readContents } from '../cache/contents.js';
import { invalidateOutdatedCache } from '../cache/decoder-version.js';
import { CacheDirectory, cacheRoot } from '../cache/directory.js';
import { splitIntoDecodeBatches, FeatureCache } from '../cache/features.js';
import { inheritCache } from '../cache/inherit.js';
import { listCachedPages } from '../cache/pages.js';
import { Progress } from '../terminal/progress.js';

export interface DirectoryImage {
  /** Its index in `images`, plus 1. */
  id: number;
  /** Relative to the directory. A tile adds `#row,column`, counted from 1. */
  path: string;
  /** Relative to the directory. */
  file: string;
  hash: string;
  source: { path: string; region?: Region };
}

export interface ImageDirectory {
  images: DirectoryImage[];
  skipped: Skipped[];
  /** Gives null for every image under a vector measure: a directory holds no vectors. */
  load: FeatureLoader;
  cache: FeatureCache;
  close(): Promise<void>;
}

export interface DirectoryOptions {
  tiles?: [columns: number, rows: number];
  view?: View;
  /** Measures whose features are extracted now, in the same decode as the signature. */
  measures?: readonly Measure[] | ((fileCount: number) => readonly Measure[]);
  /** False where no index is needed, which spares the signatures. */
  signatures?: boolean;
}

/** Lists the images of a directory, leaving out Kolmo's own files. */
export function listDirectory(dir: string, alsoExclude: string[] = []): ReturnType<typeof listImages> {
  return listImages(dir, { exclude: [cacheRoot(), defaultDataDir(), ...alsoExclude], mayBlock: true });
}

/** Reads a directory's images, decoding only those that the cache lacks. It never writes to the directory. */
export async function openDirectory(
  dir: string,
  { tiles, view, measures = [], signatures = true }: DirectoryOptions = {},
): Promise<ImageDirectory> {
  const { files: listedFiles, skipped } = await listDirectory(dir);
  const directory = CacheDirectory.of(await realpath(dir));
  inheritCache(directory, listedFiles);
  invalidateOutdatedCache(directory, listedFiles);
  const hasPages = view?.stacks === 'pages';
  const cache = new FeatureCache(directory, view, hasPages ? { tiles, hasPages } : tiles);
  const files = hasPages ? await listCachedPages(listedFiles, cache) : listedFiles;
  const regions = tiles ? tileRegions(...tiles) : [undefined];
  const requested = typeof measures === 'function' ? measures(files.length) : measures;
  const decoding = [...(signatures ? [parseMeasure(DEFAULT_MEASURE)] : []), ...requested].filter(
    ({ feature }) => feature.input === 'raster',
  );
  const distinct = [...new Map(decoding.map((measure) => [measure.feature.key, measure])).values()];
  const contents = await readContents(files, regions, distinct, cache).catch(async (error: unknown) => {
    await cache.analyser.close();
    throw error;
  });

  const images: DirectoryImage[] = [];
  for (const { key, path } of files) {
    const content = contents.get(key)!;
    if ('reason' in content) {
      skipped.push({ path: key, reason: content.reason });
      continue;
    }
    for (const [tile, hash] of content.hashes.entries()) {
      const cell = tiles ? `#${Math.floor(tile / tiles[0]) + 1},${(tile % tiles[0]) + 1}` : '';
      images.push({
        id: images.length + 1,
        path: key + cell,
        file: key,
        hash,
        source: { path, region: regions[tile] },
      });
    }
  }
  return {
    images,
    skipped: skipped.sort((a, b) => a.path.localeCompare(b.path, 'en')),
    load: (measure, ids) =>
      loadFeatures(
        createFeatureSource(cache),
        measure,
        ids.map((id) => images[id - 1]),
      ),
    cache,
    close: () => cache.close(new Set(images.map(({ hash }) => hash))),
  };
}

function createFeatureSource(cache: FeatureCache): FeatureSource<DirectoryImage> {
  return {
    store: cache,
    extractFeatures: (measure, images, write) =>
      Progress.during(`Reading images for ${measure.name}`, images.length, async (progress) => {
        // In the order of ids, the tiles of a file are consecutive.
        const sources = images.toSorted((a, b) => a.id - b.id).map(({ source }) => source);
        for (const batch of splitIntoDecodeBatches(sources, [measure]))
          await cache.analyseSources(batch, [measure], (count) => progress.advance(count), write);
      }),
  };
}
