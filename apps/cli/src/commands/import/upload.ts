import { readFile, stat } from 'node:fs/promises';
import { type FoundFile, type Listing, type Skipped, systemCause } from '@kolmo/imaging';
import { type Client, MAX_UPLOAD_BYTES } from '../../server/client.js';
import { Progress } from '../../terminal/progress.js';
import type { ImportOptions } from './command.js';
import { createCounts } from './counts.js';
import type { ImportReport } from './in-place.js';

const BATCH_FILES = 100;
const BATCH_BYTES = 16e6;
/** One batch travels while the server works on another. */
const REQUESTS_AT_ONCE = 2;

const PUT_IMAGES = `mutation ($collection: String!, $images: [ImageInput!]!, $replace: Boolean!, $labelsFromFolders: Boolean!, $keyPrefix: String) {
  putImages(collection: $collection, images: $images, replace: $replace, keepBoth: true, keyPrefix: $keyPrefix,
    labelsFromFolders: $labelsFromFolders) { outcome renamed image { key } error { message } }
}`;

type PutResult =
  | { outcome: 'SKIPPED'; error: { message: string } }
  | { outcome: 'ADDED' | 'UNCHANGED' | 'REPLACED' | 'RESTORED'; renamed: boolean; image: { key: string } };

interface Upload {
  path: string;
  bytes: Buffer;
}

export async function upload(
  client: Client,
  listing: Listing,
  options: ImportOptions,
): Promise<ImportReport> {
  const { collection, replace = false, keyPrefix } = options;
  const counts = createCounts();
  const notes: Skipped[] = [];
  const skipped = [...listing.skipped];
  function recordResult(path: string, result: PutResult): void {
    if (result.outcome === 'SKIPPED') return void skipped.push({ path, reason: result.error.message });
    counts[result.outcome.toLowerCase() as Lowercase<typeof result.outcome>]++;
    if (result.renamed) notes.push({ path, reason: `Added as "${result.image.key}".` });
  }
  await Progress.during('Uploading', listing.files.length, async (progress) => {
    const queue = batches(listing.files, (file) => {
      skipped.push(file);
      progress.advance();
    });
    const send = async (): Promise<void> => {
      for await (const batch of queue) {
        const images = batch.map(({ path, bytes }) => ({ key: path, base64: bytes.toString('base64') }));
        const { putImages } = await client.request<{ putImages: PutResult[] }>(PUT_IMAGES, {
          collection,
          images,
          replace,
          keyPrefix,
          labelsFromFolders: options.folderLabels,
        });
        putImages.forEach((result, index) => recordResult(batch[index].path, result));
        progress.advance(batch.length);
      }
    };
    await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, send));
  });
  for (const files of [skipped, notes]) files.sort((a, b) => a.path.localeCompare(b.path, 'en'));
  return { counts: { ...counts, renamed: notes.length, skipped: skipped.length }, skipped, notes };
}

async function* batches(
  files: readonly FoundFile[],
  skip: (file: Skipped) => void,
): AsyncGenerator<Upload[]> {
  let batch: Upload[] = [];
  let size = 0;
  for (const { key, path } of files) {
    try {
      if ((await stat(path)).size > MAX_UPLOAD_BYTES) {
        const reason = `An upload may have ${MAX_UPLOAD_BYTES / 1e6} MB at most. Start the server with --allow-import.`;
        skip({ path: key, reason });
        continue;
      }
      const bytes = await readFile(path);
      batch.push({ path: key, bytes });
      size += bytes.length;
    } catch (error) {
      skip({ path: key, reason: `The file cannot be read: ${systemCause(error)}.` });
    }
    if (batch.length < BATCH_FILES && size < BATCH_BYTES) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
