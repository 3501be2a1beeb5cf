import { invalidInput } from '../common/errors.js';
import { readBooleanSetting, setting } from '../common/settings.js';
import type { BucketOptions } from './s3-store.js';

/** The SDK reads the endpoint, the region and the credentials by itself. */
export function readBucketSettings(): BucketOptions | undefined {
  const bucket = setting('KOLMO_S3_BUCKET')?.trim();
  if (!bucket) return undefined;
  if (/[/:]/.test(bucket)) {
    throw invalidInput(
      `Expected a bucket's name for KOLMO_S3_BUCKET, but received "${bucket}". A folder goes in KOLMO_S3_PREFIX, and an address in AWS_ENDPOINT_URL_S3.`,
    );
  }
  const directories = (setting('KOLMO_S3_PREFIX') ?? '').trim().split('/').filter(Boolean);
  return {
    bucket,
    prefix: directories.map((name) => `${name}/`).join(''),
    pathStyle: readBooleanSetting('KOLMO_S3_PATH_STYLE'),
  };
}
