import { formatCount, KolmoError, splitIntoBatches } from '@kolmo/core';
import type { Analysis } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { parseKey } from '../../platform/common/text.js';
import type { Transaction } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { ReceivedFile } from '../../platform/files/spool.js';
import type { Context } from '../../platform/graphql/context.js';
import { getView } from '../collections/view.js';
import { SignatureExtractor } from '../features/signature-extractor.js';
import { recordEdit } from '../history/edit-repository.js';
import { getEditor } from '../history/editor.js';
import type { Change } from '../images/change.js';
import { createUnknownImageError, readImagesById, type Image } from '../images/repository.js';
import { getDirectoryLabellings } from '../labels/directory-labels.js';
import { assignLabels, parseLabels } from '../labels/labels.js';
import { checkMetadata } from '../labels/metadata-repository.js';
import { keepOnlyLabels } from '../labels/repository.js';
import { encodeUploads } from '../vectors/encode-job.js';
import { getConflictPolicy, storeImages, type StoreResult } from './repository.js';
import {
  createVectorCheck,
  parseUploadVectors,
  storeUploadVectors,
  type UploadVectors,
  type VectorInputs,
} from './vectors.js';

/** Undefined fields keep the values of the image that has the key. */
export interface ImageInput extends VectorInputs {
  key: string;
  file: ReceivedFile;
  labels?: string[] | null;
  metadata?: unknown;
}

export interface PutOptions {
  replace: boolean;
  /** Unless `replace`, gives an upload whose key has other content a numbered key. */
  keepBoth?: boolean;
  keyPrefix?: string;
  labelsFromFolders: boolean;
  /** The author that the history records for the labels and metadata. */
  author: string;
  /** Runs in the transaction that stores the images. */
  onStored?: (tx: Transaction, results: readonly StoreResult[]) => Promise<void>;
}

export type PutResult = Pick<StoreResult, 'outcome' | 'isRenamed'> & { image: Image };

interface Upload extends UploadVectors {
  position: number;
  key: string;
  /** The key as it was sent, from which a directory label is taken. */
  path: string;
  received: ReceivedFile;
  labels?: string[];
  metadata?: unknown;
}

type Analysed = Upload & { analysis: Analysis };

const WRITE_CONCURRENCY = 16;

function parseUpload(
  { key, file, labels, metadata, ...vectorInputs }: ImageInput,
  position: number,
  keyPrefix = '',
): Upload {
  checkMetadata(metadata);
  return {
    position,
    key: parseKey(keyPrefix + parseKey(key)),
    path: parseKey(key),
    received: file,
    labels: labels ? parseLabels(labels) : undefined,
    metadata,
    vectors: parseUploadVectors(vectorInputs),
  };
}

/** The uploads of one request. One that fails a stage gets its error, and the others continue. */
class Batch {
  readonly errors = new Map<number, KolmoError>();

  runStage<From extends { position: number }, To>(
    items: readonly From[],
    transform: (item: From, index: number) => To,
  ): To[] {
    return items.flatMap((item, index) => {
      try {
        return [transform(item, index)];
      } catch (error) {
        if (!(error instanceof KolmoError)) throw error;
        this.errors.set(item.position, error);
        return [];
      }
    });
  }
}

/** Stores uploads. Each is on the disk and searchable when this resolves, or has its error in the result. */
export async function putImages(
  services: Needs<'analyser' | 'db' | 'indexes' | 'uploads'>,
  collection: Collection,
  inputs: readonly ImageInput[],
  options: PutOptions,
): Promise<(PutResult | KolmoError)[]> {
  const { db, analyser, uploads, indexes } = services;
  const batch = new Batch();
  const keys = new Set<string>();
  const parsed = batch.runStage(
    inputs.map((input, position) => ({ input, position })),
    ({ input, position }) => {
      const upload = parseUpload(input, position, options.keyPrefix);
      if (keys.has(upload.key))
        throw invalidInput(`The key "${upload.key}" is in this request twice. Send it once.`);
      keys.add(upload.key);
      return upload;
    },
  );

  const candidates = parsed.map(({ received: { content, hash } }) => ({ source: content, hash }));
  const outcomes = await new SignatureExtractor(db, analyser).extractSignatures(
    candidates,
    getView(collection),
  );
  const analysed = batch.runStage(parsed, (upload, index) => {
    const analysis = outcomes[index];
    if ('reason' in analysis) throw new KolmoError(analysis.code, analysis.reason);
    return { ...upload, analysis };
  });

  // Files are written first: a row must never refer to a file that a crash has lost.
  const contents = new Map(analysed.map(({ received }) => [received.hash, received.content]));
  for (const subset of splitIntoBatches([...contents], WRITE_CONCURRENCY)) {
    await Promise.all(subset.map(([hash, content]) => uploads.putContent(hash, content)));
  }
  const results = await indexes.write(collection.id, (change) =>
    writeImages(change, collection, batch, analysed, options),
  );

  const images = await readImagesById(
    db,
    [...results.values()].map(({ id }) => id),
  );
  return inputs.map(({ key }, position) => {
    const result = results.get(position);
    if (result) {
      const { id, outcome, isRenamed } = result;
      const image = images.get(id);
      return image ? { image, outcome, isRenamed } : createUnknownImageError(collection, key);
    }
    const taken = `Another image already has the key "${key}". Upload it with a key prefix, or keep both, or replace.`;
    return batch.errors.get(position) ?? new KolmoError('KEY_TAKEN', taken);
  });
}

/** Adds one image, or replaces the one with its key. */
export async function putImage(context: Context, collection: Collection, input: ImageInput): Promise<Image> {
  const options = { replace: true, labelsFromFolders: false, author: getEditor(context).author };
  const [outcome] = await putImages(context.services, collection, [input], options);
  if (outcome instanceof KolmoError) throw outcome;
  await encodeUploads(context.services, collection, [outcome.image.id]);
  return outcome.image;
}

/** Returns the result of each stored image by its position. */
async function writeImages(
  change: Change,
  collection: Collection,
  batch: Batch,
  uploads: readonly Analysed[],
  options: PutOptions,
): Promise<Map<number, StoreResult>> {
  const { tx } = change;
  const checkVectors = await createVectorCheck(change, uploads);
  const fitting = batch.runStage(uploads, checkVectors);
  const stored = await storeImages(change, fitting, getView(collection), getConflictPolicy(options));

  await annotateUploads(change, stored, options);
  await storeUploadVectors(change, stored);
  await options.onStored?.(tx, stored);
  return new Map(stored.map((result) => [result.position, result]));
}

/** Stores the labels and metadata of uploads, as one edit. */
async function annotateUploads(
  { tx, collection }: Change,
  stored: readonly (Upload & { id: number; added: boolean })[],
  { labelsFromFolders, author }: PutOptions,
): Promise<void> {
  const relabelled = stored.flatMap(({ id, labels, added }) => (labels && !added ? { id, labels } : []));
  const input = stored.flatMap(({ id, labels = [] }) => labels.map((name) => ({ imageId: id, name })));
  const directoryLabellings = getDirectoryLabellings(
    stored.flatMap(({ id, path, added }) => (added && labelsFromFolders ? { id, path } : [])),
  );
  const described = stored.flatMap(({ id, metadata }) =>
    metadata === undefined ? [] : { imageId: id, otherId: 0, value: metadata },
  );
  if (relabelled.length + input.length + directoryLabellings.length + described.length === 0) return;
  // A program that sends the same images every night should not fill the history.
  await recordEdit({ tx }, { collectionId: collection.id, author, confirms: false }, async (edit) => {
    await keepOnlyLabels(edit, relabelled);
    await assignLabels(edit, input, 'TYPED');
    await assignLabels(edit, directoryLabellings, 'IMPORTED');
    const parts = [
      edit.changed > 0 && 'labels',
      (await edit.writeEach('METADATA', described)) > 0 && 'metadata',
    ];
    const images = stored.length === 1 ? `“${stored[0].key}”` : formatCount(stored.length, 'image');
    return `Set ${parts.filter(Boolean).join(' and ')} with the upload of ${images}`;
  });
}
