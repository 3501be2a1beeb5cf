import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { openBucket } from '../src/platform/storage/s3-store.js';
import { bucketSettings } from './support/bucket.js';

const LISTED_KEYS = [
  'uploads/ab/abcd',
  'uploads/in/abcd',
  'uploads/ab/other',
  'uploads/ab/ab/abcd',
  'uploads/abcd',
];
let receivedBytes = 0;

/** Like some compatible stores, it refuses checksum headers. It denies all access below `denied/`. */
const mock = createServer((request, response) => {
  const { url = '', method, rawHeaders } = request;
  const refuse = (status: number, code: string, message: string) =>
    response.writeHead(status).end(`<Error><Code>${code}</Code><Message>${message}</Message></Error>`);
  void buffer(request).then(({ length }) => {
    if (rawHeaders.some((text) => /checksum|aws-chunked/i.test(text)))
      return refuse(400, 'InvalidArgument', 'Unsupported header');
    if (url.includes('/denied/')) return refuse(403, 'AccessDenied', 'The storage cap is exceeded');
    if (method === 'PUT') receivedBytes += length;
    response.setHeader('etag', '"1"');
    if (method === 'POST') return response.end('<Result><UploadId>1</UploadId></Result>');
    const contents = LISTED_KEYS.map((key) => `<Contents><Key>${key}</Key></Contents>`).join('');
    return response.end(method === 'GET' ? `<ListBucketResult>${contents}</ListBucketResult>` : '');
  });
});

let openStore: ReturnType<typeof openBucket>;
beforeAll(async () => {
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
  Object.assign(process.env, bucketSettings((mock.address() as AddressInfo).port));
  openStore = openBucket({ bucket: 'kolmo', prefix: '', pathStyle: true });
});
afterAll(() => void mock.close().closeAllConnections());

test('no request has a checksum header', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'kolmo-test-'));
  const multipartBytes = 6 * 2 ** 20;
  try {
    await writeFile(join(directory, 'large'), Buffer.alloc(multipartBytes));
    await openStore('uploads').put('abcd', Buffer.of(1));
    await openStore('archives').putFile('abcd', join(directory, 'large'));
    await openStore('uploads').get('abcd');
    expect(receivedBytes).toBe(multipartBytes + 1);
  } finally {
    await rm(directory, { recursive: true });
  }
});

test("an error has the store's own text", async () => {
  const store = openStore('denied');
  for (const operation of [() => store.put('abcd', Buffer.of(1)), () => store.has('abcd')])
    await expect(operation()).rejects.toThrow('HTTP 403: AccessDenied: The storage cap is exceeded');
});

test('a listing leaves out objects that are not laid out as blobs', async () => {
  expect(await Array.fromAsync(openStore('uploads').list())).toEqual([['abcd']]);
});
