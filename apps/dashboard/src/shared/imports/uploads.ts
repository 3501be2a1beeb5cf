import { toBase64 } from '@/api/base64';
import { refresh } from '@/api/cache';
import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import { chooseFiles } from '@/lib/choose-files';
import { formatBytes } from '@/lib/format';
import { createStore } from '@/lib/store';
import { showError } from '@/lib/toast';
import { archiveUploads, uploadArchive } from '@/shared/imports/archives';
import { isArchive, assignKeys, type KeyedFile } from '@/shared/imports/files';
import {
  DEFAULT_UPLOAD_OPTIONS,
  getKeyParameters,
  type UploadOptions,
} from '@/shared/imports/upload-options';
import type { Counts } from '@/shared/jobs/counts';
import type { FileReport } from '@/shared/jobs/file-report';

const PutImages = graphql(`
  mutation UploadImages(
    $collection: String!
    $images: [ImageInput!]!
    $keyPrefix: String!
    $replace: Boolean!
    $keepBoth: Boolean!
  ) {
    putImages(
      collection: $collection
      images: $images
      keyPrefix: $keyPrefix
      replace: $replace
      keepBoth: $keepBoth
      labelsFromFolders: true
    ) {
      key
      outcome
      renamed
      image {
        key
      }
      error {
        message
      }
    }
  }
`);

const BATCH = { files: 24, bytes: 16e6 };
/** One batch is read and sent while the server works on the other. */
const UPLOAD_CONCURRENCY = 2;
/** As base64 this is just below what the server takes in one request. */
const MAX_FILE_BYTES = 190e6;
const REFRESH_MILLISECONDS = 1500;

/** What the server did with the files that it has been sent. */
interface UploadReport {
  counts: Counts;
  skipped: FileReport[];
  /** The files that were added under a numbered key. */
  renamed: FileReport[];
}

export interface Upload extends UploadReport {
  id: number;
  collection: string;
  total: number;
  /** Stored or skipped. */
  done: number;
  running: boolean;
  /** The error that aborted the upload. */
  error?: Error;
  /** Lets the batches in flight finish, so that the counts stay true. */
  cancel: () => void;
  /** Sends the files that are left. */
  resume: () => void;
}

/** This tab's uploads. They go on from page to page, and stay listed until they are dismissed. */
export const uploads = createStore<readonly Upload[]>([]);

let lastId = 0;

export function dismissUpload(id: number): void {
  uploads.set(uploads.get().filter((upload) => upload.id !== id));
}

export function renameUploads(from: string, to: string): void {
  const rename = <Item extends { collection: string }>(upload: Item): Item =>
    upload.collection === from ? { ...upload, collection: to } : upload;
  uploads.set(uploads.get().map(rename));
  archiveUploads.set(archiveUploads.get().map(rename));
}

export function startUpload(
  collection: string,
  files: readonly KeyedFile[],
  options = DEFAULT_UPLOAD_OPTIONS,
): void {
  if (files.length === 0) return showError('There are no files in that folder.');
  for (const { file } of files) if (isArchive(file)) void uploadArchive(collection, file, options);
  const images = files.filter(({ file }) => !isArchive(file));
  if (images.length > 0) uploadImages(collection, images, options);
}

/** Opens the browser's file chooser, and uploads the choice. Resolves to false if there is none. */
export async function chooseAndUpload(
  collection: string,
  chooser: Parameters<typeof chooseFiles>[0],
  options?: UploadOptions,
): Promise<boolean> {
  const files = await chooseFiles(chooser);
  if (files.length > 0) startUpload(collection, assignKeys(files).files, options);
  return files.length > 0;
}

function uploadImages(collection: string, files: readonly KeyedFile[], options: UploadOptions): void {
  const id = ++lastId;
  const tooLarge = files.filter(({ file }) => file.size > MAX_FILE_BYTES);
  const queue = splitIntoBatches(files.filter(({ file }) => file.size <= MAX_FILE_BYTES));
  let stopped = false;
  const update = (change: (upload: Upload) => Partial<Upload>): void =>
    uploads.set(
      uploads.get().map((upload) => (upload.id === id ? { ...upload, ...change(upload) } : upload)),
    );

  async function drain(): Promise<void> {
    while (!stopped && queue.length > 0) {
      const batch = queue.shift()!;
      try {
        const report = await sendBatch(
          uploads.get().find((upload) => upload.id === id)!.collection,
          batch,
          options,
        );
        update((upload) => ({ done: upload.done + batch.length, ...mergeReports(upload, report) }));
      } catch (error) {
        stopped = true;
        queue.unshift(batch);
        update(() => ({ error: error as Error }));
      }
    }
  }

  async function run(): Promise<void> {
    stopped = false;
    update(() => ({ running: true, error: undefined }));
    const confirmUnload = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', confirmUnload);
    const timer = setInterval(() => void refresh({ interrupt: false }), REFRESH_MILLISECONDS);
    await Promise.all(Array.from({ length: UPLOAD_CONCURRENCY }, drain));
    clearInterval(timer);
    removeEventListener('beforeunload', confirmUnload);
    await refresh();
    update(() => ({ running: false }));
  }

  const reason = `An upload may have ${formatBytes(MAX_FILE_BYTES)} at most. Import it from a folder on the server.`;
  const upload: Upload = {
    id,
    collection,
    total: files.length,
    done: tooLarge.length,
    skipped: tooLarge.map(({ key }) => ({ path: key, reason })),
    renamed: [],
    counts: {},
    running: true,
    cancel: () => void (stopped = true),
    resume: () => void run(),
  };
  const needAttention = uploads
    .get()
    .filter(({ running, done, total, skipped }) => running || done < total || skipped.length > 0);
  uploads.set([...needAttention, upload]);
  upload.resume();
}

function splitIntoBatches(files: readonly KeyedFile[]): KeyedFile[][] {
  const batches: KeyedFile[][] = [];
  let bytes = Infinity;
  for (const keyedFile of files) {
    bytes += keyedFile.file.size;
    if (bytes > BATCH.bytes || batches.at(-1)!.length === BATCH.files) {
      batches.push([]);
      bytes = keyedFile.file.size;
    }
    batches.at(-1)!.push(keyedFile);
  }
  return batches;
}

function mergeReports(a: UploadReport, b: UploadReport): UploadReport {
  const counts = { ...a.counts };
  for (const [name, count] of Object.entries(b.counts) as [keyof Counts, number][])
    counts[name] = (counts[name] ?? 0) + count;
  return { counts, skipped: [...a.skipped, ...b.skipped], renamed: [...a.renamed, ...b.renamed] };
}

async function sendBatch(
  collection: string,
  batch: readonly KeyedFile[],
  options: UploadOptions,
): Promise<UploadReport> {
  const { counts, skipped, renamed }: UploadReport = { counts: {}, skipped: [], renamed: [] };
  const images: { key: string; base64: string }[] = [];
  for (const { key, file } of batch) {
    await toBase64(file).then(
      (base64) => images.push({ key, base64 }),
      (error: Error) => skipped.push({ path: key, reason: error.message }),
    );
  }
  const { putImages } = await request(PutImages, { collection, images, ...getKeyParameters(options) });
  for (const result of putImages) {
    const name = result.outcome.toLowerCase() as Lowercase<typeof result.outcome>;
    if (result.error) skipped.push({ path: result.key, reason: result.error.message });
    else counts[name] = (counts[name] ?? 0) + 1;
    if (result.renamed) renamed.push({ path: result.key, reason: `Added as “${result.image?.key}”.` });
  }
  return { counts, skipped, renamed };
}
