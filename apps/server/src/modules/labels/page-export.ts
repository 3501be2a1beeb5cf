/** A page of a stack is no file, so an export gives it one: a TIFF of its samples. */
import { splitPage, tiffExtractor } from '@kolmo/imaging';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { ExportedImage } from './repository.js';

const MIN_BATCH_BYTES = 32 * 2 ** 20;
/** That of 16-bit RGBA. */
const ESTIMATED_BYTES_PER_PIXEL = 8;

export interface PageFile {
  readonly image: ExportedImage;
  /** The key from which the file's name is taken. */
  readonly key: string;
  /** Undefined if the stack's file is missing or has changed. */
  readonly bytes?: Uint8Array;
}

export function isStackPage({ path }: ExportedImage): boolean {
  return path !== null && splitPage(path).page !== undefined;
}

/** Each batch reads a stack's whole file, so the batch size grows with `byteSize`, which keeps the total time linear. */
function* splitByDecodedSize(pages: readonly ExportedImage[]): Generator<ExportedImage[]> {
  const getFilePath = ({ path }: ExportedImage): string => splitPage(path!).filePath;
  const pagesByFile = Map.groupBy(pages, getFilePath);
  let batch: ExportedImage[] = [];
  let estimatedBytes = 0;
  for (const page of pages) {
    batch.push(page);
    const storedBytes = page.byteSize / pagesByFile.get(getFilePath(page))!.length;
    estimatedBytes += Math.max(storedBytes, page.width * page.height * ESTIMATED_BYTES_PER_PIXEL);
    if (estimatedBytes < Math.max(MIN_BATCH_BYTES, page.byteSize / 4)) continue;
    yield batch;
    [batch, estimatedBytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** For example `scan_page3.tif` for `scan.dcm#page=3`. */
function formatPageKey({ key, path }: ExportedImage): string {
  const stem = splitPage(key).filePath.replace(/\.(tiff?|dcm|dicom)$/i, '');
  return `${stem}_page${splitPage(path!).page}.tif`;
}

/** `pages` are in key order, so that those of one stack share a read of its file. */
export async function* generatePageFiles(
  { backgroundAnalyser }: Needs<'backgroundAnalyser'>,
  pages: readonly ExportedImage[],
): AsyncIterable<PageFile> {
  for (const batch of splitByDecodedSize(pages)) {
    const sources = batch.map(({ path, hash }) => ({ path: path!, expectedHash: hash }));
    const outcomes = await backgroundAnalyser.analyseAll(sources, [tiffExtractor]);
    yield* outcomes.map((outcome, index) => ({
      image: batch[index],
      key: formatPageKey(batch[index]),
      bytes: 'features' in outcome ? outcome.features[0] : undefined,
    }));
  }
}
