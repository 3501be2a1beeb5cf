/** Reads the buckets whose images are indexed in place. It never writes to them. Import it lazily: the SDK is slow to load. */
import { writeFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { paginateListObjectsV2, type S3 } from '@aws-sdk/client-s3';
import { KolmoError } from '@kolmo/core';
import { checkFileBytes } from '@kolmo/imaging';
import { splitBucketUrl } from '../common/location.js';
import { readBooleanSetting } from '../common/settings.js';
import { createClient, createUnavailableError } from './s3-store.js';

export interface ObjectVersion {
  readonly size: number;
  /** Like a file's stamp, it starts with the size, and its part before the last colon survives a move. */
  readonly stamp: string;
}

export interface ObjectPage {
  readonly objects: readonly (ObjectVersion & { readonly key: string })[];
  /** With `delimiter`: the prefixes one level down, each with a trailing slash. */
  readonly prefixes: readonly string[];
}

/** The errors that concern one object or prefix. Any other is an outage or a wrong setting, and blames no image. */
const CAUSES: Partial<Record<string, string>> = {
  NoSuchKey: 'the object does not exist',
  NoSuchBucket: 'the bucket does not exist',
  AccessDenied: 'the store denies access',
  InvalidObjectState: 'the object is archived, and must be restored first',
};

let client: S3 | undefined;

function getClient(): S3 {
  return (client ??= createClient(readBooleanSetting('KOLMO_S3_PATH_STYLE')));
}

function toParameters(url: string): { Bucket: string; Key: string } {
  const { bucket, key } = splitBucketUrl(url);
  return { Bucket: bucket, Key: key };
}

function toVersion(size = 0, etag = ''): ObjectVersion {
  return { size, stamp: `${size}:${etag.replaceAll('"', '')}:` };
}

/** The objects whose URL starts with `urlPrefix`. */
export async function* listObjects(
  urlPrefix: string,
  { delimiter, pageSize, signal }: { delimiter?: string; pageSize?: number; signal?: AbortSignal } = {},
): AsyncGenerator<ObjectPage> {
  const { Bucket, Key: Prefix } = toParameters(urlPrefix);
  const pages = paginateListObjectsV2(
    { client: getClient(), pageSize },
    { Bucket, Prefix, Delimiter: delimiter },
    { abortSignal: signal },
  );
  try {
    for await (const { Contents = [], CommonPrefixes = [] } of pages) {
      yield {
        objects: Contents.map(({ Key = '', Size, ETag }) => ({ key: Key, ...toVersion(Size, ETag) })),
        prefixes: CommonPrefixes.flatMap(({ Prefix }) => Prefix ?? []),
      };
    }
  } catch (error) {
    const cause = CAUSES[(error as Error).name] ?? createUnavailableError(error);
    throw new KolmoError('UNREADABLE_FOLDER', `The prefix "${urlPrefix}" cannot be listed: ${cause}.`);
  }
}

/** Undefined if the object cannot be read. */
export function readObjectVersion(url: string): Promise<ObjectVersion | undefined> {
  // The response to HEAD has no body, and so no error code.
  return getClient()
    .headObject(toParameters(url))
    .then(
      ({ ContentLength, ETag }) => toVersion(ContentLength, ETag),
      (error: Error & { $metadata?: { httpStatusCode?: number } }) =>
        [403, 404].includes(error.$metadata?.httpStatusCode ?? 0) ? undefined : createUnavailableError(error),
    );
}

/** Throws UNREADABLE_FILE or LIMIT_EXCEEDED for a fault of this object, and otherwise STORAGE_UNAVAILABLE. */
async function consumeObject<Result>(
  url: string,
  range: string | undefined,
  consume: (body: Readable) => Promise<Result>,
): Promise<Result> {
  let body: Readable | undefined;
  try {
    const { Body, ContentLength = 0 } = await getClient().getObject({ ...toParameters(url), Range: range });
    body = Body as Readable;
    checkFileBytes(ContentLength);
    return await consume(body);
  } catch (error) {
    body?.destroy();
    if (error instanceof KolmoError) throw error;
    const cause = CAUSES[(error as Error).name] ?? createUnavailableError(error);
    throw new KolmoError('UNREADABLE_FILE', `The file cannot be read: ${cause}.`);
  }
}

/** The whole object, or its first `maxBytes`. */
export function readObject(url: string, maxBytes?: number): Promise<Buffer> {
  const range = maxBytes === undefined ? undefined : `bytes=0-${maxBytes - 1}`;
  return consumeObject(url, range, async (body) => Buffer.concat(await body.toArray()));
}

export function downloadObject(url: string, path: string): Promise<void> {
  return consumeObject(url, undefined, (body) => writeFile(path, body, { mode: 0o600 }));
}
