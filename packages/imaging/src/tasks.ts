/** The tasks that an `Analyser` runs in its decoders' processes. */
import { hash as digest } from 'node:crypto';
import { KolmoError } from '@kolmo/core';
import { type Feature, parseMeasure } from '@kolmo/distance';
import { type Analysis, type AnalysisTask, type Refusal, sameFile, type Source } from './base/analysis.js';
import type { HashTask, PageCountTask, Request, ThumbnailTask } from './base/analysis.js';
import { resolveFeature, tiffExtractor } from './base/extractor.js';
import { MAX_NATIVE_PIXELS } from './base/limits.js';
import { computePageHash, splitPage } from './base/pages.js';
import { parseCaptureInfo } from './inspection/exif.js';
import { encodeInspection, inspectionMeasure } from './inspection/feature.js';
import { ImageFile } from './image-file.js';
import { readSource } from './read.js';
import { type Region, regionHash } from './base/region.js';
import type { View } from './base/view.js';

/** A file, or one page of it. */
interface OpenImage {
  image: ImageFile;
  hash: string;
  byteSize: number;
}

export async function perform(request: Request): Promise<unknown> {
  if ('paths' in request) return computeHashes(request);
  if ('stackPath' in request) return countPages(request);
  return 'sources' in request ? analyse(request) : thumbnail(request);
}

function computeHashes({ paths }: HashTask): (string | undefined)[] {
  const fileHashes = new Map<string, string>();
  return paths.map((path) => {
    const { filePath, page } = splitPage(path);
    try {
      const fileHash = fileHashes.getOrInsertComputed(filePath, () => digest('sha256', readSource({ path })));
      return computePageHash(fileHash, page);
    } catch {
      return undefined;
    }
  });
}

async function countPages({ stackPath }: PageCountTask): Promise<number | undefined> {
  try {
    return (await ImageFile.open(readSource({ path: stackPath }))).pageCount;
  } catch (error) {
    if (!(error instanceof KolmoError)) throw error;
    return error.code === 'UNREADABLE_FILE' ? undefined : 1;
  }
}

/** Returns a function that opens sources. Consecutive pages of a file share its reading, and regions its decoding. */
function createOpener(view: View | undefined): (source: Source) => Promise<OpenImage> {
  let file: { source: Source; bytes: Buffer; hash: string } | undefined;
  let opened: { page: number | undefined; image: ImageFile } | undefined;
  return async (source) => {
    if (!file || !sameFile(source, file.source)) {
      [file, opened] = [undefined, undefined];
      const bytes = readSource(source);
      file = { source, bytes, hash: digest('sha256', bytes) };
    }
    const page = 'path' in source ? splitPage(source.path).page : undefined;
    const hash = computePageHash(file.hash, page);
    if (source.expectedHash !== undefined && hash !== source.expectedHash)
      throw new KolmoError('UNREADABLE_FILE', 'The file has changed since it was imported.');
    if (!opened || opened.page !== page)
      opened = {
        page,
        image: opened?.image.openPage(page) ?? (await ImageFile.open(file.bytes, view, page)),
      };
    return { image: opened.image, hash, byteSize: file.bytes.length };
  };
}

async function analyse({ sources, specs, view }: AnalysisTask): Promise<(Analysis | Refusal)[]> {
  const features = specs.map((spec) =>
    spec === inspectionMeasure.spec ? inspectionMeasure.feature : resolveFeature(spec),
  );
  const results: (Analysis | Refusal)[] = [];
  const openSource = createOpener(view);
  for (const source of sources) {
    try {
      results.push(await analyseRegion(await openSource(source), source.region, features));
    } catch (error) {
      if (!(error instanceof KolmoError)) throw error;
      results.push({ reason: error.message, code: error.code });
    }
  }
  return results;
}

async function thumbnail({ source, side, view }: ThumbnailTask): Promise<Uint8Array> {
  return (await createOpener(view)(source)).image.thumbnail(side, source.region);
}

async function analyseRegion(
  file: OpenImage,
  region: Region | undefined,
  features: Feature[],
): Promise<Analysis> {
  const { image, byteSize } = file;
  const hash = region ? regionHash(file.hash, region) : file.hash;
  const sizes = [
    ...new Set(features.flatMap((feature) => (feature.input === 'raster' ? [feature.size] : []))),
  ];
  const rasters = await image.rasters(sizes, region);
  const { width, height } = image.box(region);
  const byKey = new Map<string, Uint8Array>();
  for (const feature of features) {
    if (feature === tiffExtractor.feature) byKey.set(feature.key, await image.encodeTiff());
    if (byKey.has(feature.key)) continue;
    if (feature.input === 'hash') byKey.set(feature.key, feature.extract(hash));
    if (feature.input !== 'raster') continue;
    let raster = rasters[sizes.indexOf(feature.size)];
    if (feature.needsDetail) raster = await image.addDetail(raster, feature.needsDetail, region);
    // Only the copy fingerprint reads `isPartial`, so other features do not pay for decoding more pages.
    if (raster.isPartial && feature === parseMeasure('copy').feature && (await image.repeatsFirstPage()))
      raster = { ...raster, isPartial: false };
    if (feature !== inspectionMeasure.feature) byKey.set(feature.key, feature.extract(raster, hash));
    else
      byKey.set(
        feature.key,
        encodeInspection(raster, { width, height, ...(image.exif && parseCaptureInfo(image.exif)) }),
      );
  }

  const notes = [...image.notes];
  if (sizes.includes('native') && width * height > MAX_NATIVE_PIXELS) {
    notes.push(`For its native size, the image was shrunk to the limit of ${MAX_NATIVE_PIXELS} pixels.`);
  }
  const { format } = image;
  return {
    hash,
    width,
    height,
    byteSize,
    format,
    notes,
    features: features.map(({ key }) => byKey.get(key)!),
  };
}
