/** Exports a collection's files as a zip archive with a directory for each label. */
import { crc32 } from 'node:zlib';
import { TaskTable } from '@kolmo/core';
import { writeLabels } from '@kolmo/tables';
import pMap, { pMapIterable } from 'p-map';
import { invalidInput } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ChunkPool } from '../../platform/files/chunk-pool.js';
import { StoredZipWriter } from '../../platform/files/stored-zip.js';
import { defineDownload } from '../collections/file-routes.js';
import { readOriginal } from '../images/originals.js';
import { ClassPaths } from './class-paths.js';
import { generatePageFiles, isStackPage } from './page-export.js';
import { hasMetadataField, readExportPage, IMAGES_PER_STATEMENT, type ExportedImage } from './repository.js';

const exportTasks = new TaskTable<typeof import('./export-tasks.js')>(
  new URL('../../../dist/modules/labels/export-tasks.js', import.meta.url),
);

const LABELS_FILE = 'labels.csv';
const MISSING_FILE = 'missing.csv';

/** A batch has at most this many bytes, or one file. */
const BATCH_BYTES = 2 ** 20;
const SHARED_BUFFER_BYTES = BATCH_BYTES + 8 * IMAGES_PER_STATEMENT;
/** Fits a batch with its headers. */
const CHUNK_BYTES = 2 * BATCH_BYTES;

/** A larger file is not read ahead, so that only one is in memory at a time. */
const MAX_PREFETCHED_BYTES = 64 * 2 ** 20;
const REMOTE_READ_CONCURRENCY = 8;

type ExportServices = Needs<'backgroundAnalyser' | 'db' | 'storage' | 'uploads' | 'workerPool'>;

interface FileContent {
  readonly bytes: Buffer;
  readonly checksum: number;
}

function addChecksum(bytes: Uint8Array): FileContent {
  return { bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), checksum: crc32(bytes) };
}

/** Leaves out the pages of stacks, and appends them to `stackPages`. */
async function* generateBatches(
  { db }: Needs<'db'>,
  collectionId: number,
  stackPages: ExportedImage[],
  splitField?: string,
): AsyncIterable<ExportedImage[]> {
  let nextPage = readExportPage(db, collectionId, '', splitField);
  for (let rows = await nextPage; rows.length > 0; rows = await nextPage) {
    nextPage = readExportPage(db, collectionId, rows.at(-1)!.key, splitField);
    // If the download ends early, nothing awaits it.
    nextPage.catch(() => {});
    stackPages.push(...rows.filter(isStackPage));
    const images = rows.filter((image) => !isStackPage(image));
    for (let start = 0, end = 1; start < images.length; start = end++) {
      let bytes = images[start].byteSize;
      while (end < images.length && (bytes += images[end].byteSize) <= BATCH_BYTES) end++;
      yield images.slice(start, end);
    }
  }
}

/** Undefined for a file that is missing or has changed. The others may be views of `sharedBuffer`. */
async function readBatch(
  services: ExportServices,
  images: readonly ExportedImage[],
  sharedBuffer?: SharedArrayBuffer,
): Promise<(FileContent | undefined)[]> {
  const files = images.map(({ path, stamp, hash, byteSize }) => ({
    path,
    stamp,
    // If an imported file is not read, `readOriginal` looks for an upload.
    uploadPath: path === null ? services.storage.uploads.getLocalPath?.(hash) : undefined,
    hash,
    byteSize,
  }));
  const buffer =
    (await services.workerPool.run(exportTasks, 'readFiles', { files, sharedBuffer }, true)) ?? sharedBuffer!;
  const checksums = new Float64Array(buffer, 0, images.length);
  let end = checksums.byteLength;
  const contents = images.map(({ byteSize }, index): FileContent | undefined => {
    const bytes = Buffer.from(buffer, (end += byteSize) - byteSize, byteSize);
    return checksums[index] >= 0 ? { bytes, checksum: checksums[index] } : undefined;
  });
  const readRemote = async (index: number): Promise<void> => {
    const bytes = await readOriginal(services, images[index]);
    contents[index] = bytes && addChecksum(bytes);
  };
  const unreadIndices = [...contents.keys()].filter((index) => !contents[index]);
  await pMap(unreadIndices, readRemote, { concurrency: REMOTE_READ_CONCURRENCY });
  return contents;
}

/** Each image's file once for each of its labels, and a table of the labels as they are spelt. */
async function* generateArchive(
  services: ExportServices,
  collectionId: number,
  chunkPool: ChunkPool,
  splitField?: string,
): AsyncIterable<Uint8Array> {
  const zip = new StoredZipWriter();
  const encodeEntry = (name: string, { bytes, checksum }: FileContent): Buffer[] => [
    zip.addEntry(name, bytes.length, checksum),
    bytes,
  ];
  const paths = new ClassPaths([LABELS_FILE, MISSING_FILE]);
  const written: { key: string; labels: string[] }[] = [];
  const missing: ExportedImage[] = [];
  const encodeImage = (image: ExportedImage, content?: FileContent, namedFile = image): Buffer[] => {
    if (!content) {
      missing.push(image);
      return [];
    }
    return (image.labels.length > 0 ? image.labels : [undefined]).flatMap((label) => {
      const name = paths.allocatePath(namedFile, label, image.split ?? undefined);
      written.push({ key: name, labels: image.labels });
      return encodeEntry(name, content);
    });
  };
  const stackPages: ExportedImage[] = [];
  const freeBuffers: SharedArrayBuffer[] = [];
  const batches = pMapIterable(
    generateBatches(services, collectionId, stackPages, splitField),
    async (images) => {
      const [{ byteSize }] = images;
      const sharedBuffer =
        byteSize <= BATCH_BYTES
          ? (freeBuffers.pop() ?? new SharedArrayBuffer(SHARED_BUFFER_BYTES))
          : undefined;
      const prefetched =
        byteSize <= MAX_PREFETCHED_BYTES ? await readBatch(services, images, sharedBuffer) : undefined;
      return { images, sharedBuffer, prefetched };
    },
    { concurrency: Math.min(8, 2 * services.workerPool.threads) },
  );
  for await (const { images, sharedBuffer, prefetched } of batches) {
    const pieces = (prefetched ?? (await readBatch(services, images))).flatMap((content, index) =>
      encodeImage(images[index], content),
    );
    if (sharedBuffer) {
      yield* chunkPool.joinPieces(pieces);
      freeBuffers.push(sharedBuffer);
    } else yield* pieces;
  }
  for await (const { image, key, bytes } of generatePageFiles(services, stackPages))
    yield* encodeImage(image, bytes && addChecksum(bytes), { ...image, key });
  yield* encodeEntry(LABELS_FILE, addChecksum(await writeLabels(written, 'csv')));
  if (missing.length > 0) yield* encodeEntry(MISSING_FILE, addChecksum(await writeLabels(missing, 'csv')));
  yield zip.finish();
}

export const classDirectoriesRoute = defineDownload(
  'class-folders',
  { role: 'curator' },
  async ({ context: { services }, collection, query: { splitField } }) => {
    if (splitField && !(await hasMetadataField(services.db, collection.id, splitField))) {
      throw invalidInput(
        `No image has the metadata field "${splitField}". Create a split and wait for its job, or omit "splitField".`,
      );
    }
    const chunkPool = new ChunkPool(CHUNK_BYTES);
    const body = chunkPool.createStream(generateArchive(services, collection.id, chunkPool, splitField));
    return { name: `${collection.name}.zip`, type: 'application/zip', body };
  },
);
