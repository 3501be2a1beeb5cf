/** A location is an absolute path, or a URL `s3://BUCKET/KEY`. The key is literal, as in the AWS command line. */
import { join, resolve } from 'node:path';
import { invalidInput } from './errors.js';

const SCHEME = 's3://';

export function isBucketUrl(location: string): boolean {
  return location.slice(0, SCHEME.length).toLowerCase() === SCHEME;
}

export function splitBucketUrl(url: string): { bucket: string; key: string } {
  const [bucket, ...segments] = url.slice(SCHEME.length).split('/');
  return { bucket, key: segments.join('/') };
}

/** The canonical form of a directory or of a bucket's prefix: absolute, and without a trailing slash. */
export function resolveLocation(text: string): string {
  if (!isBucketUrl(text)) return resolve(text);
  const segments = text.slice(SCHEME.length).replace(/\/+$/, '').split('/');
  // Some stores resolve these segments, which could lead out of an allowed prefix.
  if (/^[\w.-]+$/.test(segments[0]) && !segments.some((segment) => ['', '.', '..'].includes(segment)))
    return SCHEME + segments.join('/');
  throw invalidInput(
    `Expected s3://BUCKET or s3://BUCKET/PREFIX, without empty, "." or ".." segments, but received "${text}".`,
  );
}

export function joinLocation(root: string, relativePath: string): string {
  return isBucketUrl(root) ? `${root}/${relativePath.replace(/^[/\\]/, '')}` : join(root, relativePath);
}
