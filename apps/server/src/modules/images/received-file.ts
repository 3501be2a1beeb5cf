/** An image file that is the body of a request. */
import { hash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { invalidInput } from '../../platform/common/errors.js';
import { createSpoolPath, spoolFile, type ReceivedFile } from '../../platform/files/spool.js';
import type { FileRequest, Upload } from '../../platform/http/files.js';

/** A body that is larger, or of unknown length, is streamed to a temporary file. */
const MAX_BUFFERED_BYTES = 2 ** 20;

/** Calls `use` with the request's body, which is available until `use` settles. */
export async function withReceivedFile<Result>(
  { context: { services, reply }, body }: FileRequest & Upload,
  use: (file: ReceivedFile) => Promise<Result>,
): Promise<Result> {
  const headers = reply?.request.headers ?? {};
  if (/^multipart\//i.test(headers['content-type'] ?? ''))
    throw invalidInput('Expected the image file as the whole body, but received a multipart form.');
  if (Number(headers['content-length']) <= MAX_BUFFERED_BYTES) {
    const bytes = await buffer(body);
    return use({ content: { bytes }, hash: hash('sha256', bytes) });
  }
  const path = createSpoolPath(services.dataDir);
  try {
    return await use(await spoolFile(path, body));
  } finally {
    await rm(path, { force: true });
  }
}
