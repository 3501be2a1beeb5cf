import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { paginateListObjectsV2, S3, type S3ServiceException } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { KolmoError } from '@kolmo/core';
import { setting } from '../common/settings.js';
import { isBlobPath, type BlobStore } from '../files/blob-store.js';

export interface BucketOptions {
  bucket: string;
  /** Empty, or it ends in a slash. */
  prefix: string;
  pathStyle: boolean;
}

/** Without them the SDK waits for ever. */
const TIMEOUTS = { connectionTimeout: 5000, socketTimeout: 30_000 };

export function createClient(pathStyle: boolean): S3 {
  return new S3({
    forcePathStyle: pathStyle,
    requestHandler: TIMEOUTS,
    // By default the SDK adds CRC32 headers, which some compatible stores refuse. It reads the variable itself.
    ...(!setting('AWS_REQUEST_CHECKSUM_CALCULATION') && { requestChecksumCalculation: 'WHEN_REQUIRED' }),
    responseChecksumValidation: 'WHEN_REQUIRED',
  });
}

/** Returns a function that opens a prefix of the bucket. */
export function openBucket({ bucket, prefix, pathStyle }: BucketOptions): (directory: string) => S3Store {
  const client = createClient(pathStyle);
  return (directory) => new S3Store(client, bucket, `${prefix}${directory}/`);
}

/** A missing bucket is a failure. HEAD has no body, so its error has another name than GET's. */
function unlessAbsent(error: Error): undefined {
  if (error.name !== 'NoSuchKey' && error.name !== 'NotFound') throw error;
}

/** The SDK's error is not passed on: a refused connection would be taken for the database's. */
export function createUnavailableError(error: unknown): never {
  const { name, code, message, $metadata } = error as NodeJS.ErrnoException & Partial<S3ServiceException>;
  // These are the local disk's, and the job's own.
  if (name === 'AbortError' || code === 'ENOSPC' || code === 'EDQUOT') throw error;
  const status = $metadata?.httpStatusCode;
  const cause = [status && `HTTP ${status}`, name !== 'Error' && name, message || code]
    .filter(Boolean)
    .join(': ');
  throw new KolmoError(
    'STORAGE_UNAVAILABLE',
    `The S3 store failed (${cause}). Try again. If it lasts, check KOLMO_S3_BUCKET, KOLMO_S3_PATH_STYLE and the AWS_ settings.`,
  );
}

/** Laid out like a `DirectoryStore`, so that any tool that copies files can move one to the other. */
export class S3Store implements BlobStore {
  readonly #client: S3;
  readonly #bucket: string;
  readonly #prefix: string;

  constructor(client: S3, bucket: string, folder: string) {
    this.#client = client;
    this.#bucket = bucket;
    this.#prefix = folder;
  }

  #object(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.#bucket, Key: `${this.#prefix}${name.slice(0, 2)}/${name}` };
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    await this.#client.putObject({ ...this.#object(name), Body: bytes }).catch(createUnavailableError);
  }

  get(name: string): Promise<Uint8Array | undefined> {
    return this.#client
      .getObject(this.#object(name))
      .then(({ Body }) => Body?.transformToByteArray(), unlessAbsent)
      .catch(createUnavailableError);
  }

  /** Uploads a file of any size, with a multipart upload. */
  async putFile(name: string, path: string): Promise<void> {
    const params = { ...this.#object(name), Body: createReadStream(path) };
    await new Upload({ client: this.#client, params })
      .done()
      .catch(createUnavailableError)
      .finally(() => params.Body.destroy());
  }

  /** Writes the blob to a file, if there is one of this name. */
  async getFile(name: string, path: string, signal: AbortSignal): Promise<void> {
    await this.#client
      .getObject(this.#object(name), { abortSignal: signal })
      .then(({ Body }) => writeFile(path, Body as Readable, { mode: 0o600, signal }), unlessAbsent)
      .catch(createUnavailableError);
  }

  async *list(subdirectory = ''): AsyncIterable<string[]> {
    const listing = { Bucket: this.#bucket, Prefix: this.#prefix + subdirectory };
    try {
      for await (const { Contents = [] } of paginateListObjectsV2({ client: this.#client }, listing))
        yield Contents.map(({ Key = '' }) => Key.slice(this.#prefix.length))
          .filter(isBlobPath)
          .map((path) => posix.basename(path));
    } catch (error) {
      createUnavailableError(error);
    }
  }

  async delete(name: string): Promise<void> {
    await this.#client.deleteObject(this.#object(name)).catch(createUnavailableError);
  }

  async #getModifiedTime(name: string): Promise<Date | undefined> {
    const head = await this.#client
      .headObject(this.#object(name))
      .catch(unlessAbsent)
      .catch(async (error: S3ServiceException) => {
        // The response to HEAD has no body, so only a GET returns the store's error text.
        if (error.$metadata?.httpStatusCode) await this.get(name);
        return createUnavailableError(error);
      });
    return head && (head.LastModified ?? new Date());
  }

  async has(name: string): Promise<boolean> {
    return (await this.#getModifiedTime(name)) !== undefined;
  }

  async deleteIfOlder(name: string, time: Date): Promise<boolean> {
    const modifiedTime = await this.#getModifiedTime(name);
    if (modifiedTime && modifiedTime >= time) return false;
    if (modifiedTime) await this.delete(name);
    return true;
  }
}
