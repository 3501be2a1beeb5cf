/** The largest requests that are allowed. Each must succeed below the memory cap. */
import { randomBytes } from 'node:crypto';
import { LIMITS } from '@kolmo/server/limits';
import sharp from 'sharp';
import { range } from '../common/harness.js';
import type { BenchServer } from '../common/server.js';
import { IN, type Probe } from './probe.js';

/** The files that fill a request in base64, with room for its other values. */
const FILE_BYTES = Math.floor(0.74 * LIMITS.requestBytes);
const DIMENSIONS = 512;
const NPY_HEADER_BYTES = 128;

/** A small JPEG in base64, followed by random bytes, so that the figure is the request's and not the pixels'. */
async function createPaddedImage(byteLength: number): Promise<string> {
  const bytes = Buffer.alloc(byteLength, randomBytes(1001));
  const image = sharp({ create: { width: 800, height: 600, channels: 3, background: 'red' } });
  bytes.set(await image.jpeg().toBuffer());
  return bytes.toString('base64');
}

/** With a key outside Latin-1, a string of the whole body would take two bytes a character. */
async function putImages(server: BenchServer, requestCount: number, imageCount: number): Promise<void> {
  const byteLength = Math.floor(FILE_BYTES / requestCount / imageCount);
  const sendRequest = async (): Promise<void> => {
    const files = await Promise.all(range(imageCount).map(() => createPaddedImage(byteLength)));
    const { putImages: results } = await server.ask<{ putImages: { outcome: string }[] }>(
      `mutation ($images: [ImageInput!]!) { putImages(${IN}, images: $images) { outcome } }`,
      { images: files.map((base64) => ({ key: `猫 ${crypto.randomUUID()}`, base64 })) },
    );
    if (results.some(({ outcome }) => outcome !== 'ADDED')) throw new Error('An image was not added.');
  };
  await Promise.all(range(requestCount).map(sendRequest));
}

function importVectors(server: BenchServer): Promise<unknown> {
  const rowCount = Math.floor(FILE_BYTES / DIMENSIONS / 4);
  const file = Buffer.alloc(NPY_HEADER_BYTES + 4 * DIMENSIONS * rowCount, 0x3c);
  const header = `\x93NUMPY\x01\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (${rowCount}, ${DIMENSIONS}), }`;
  file.write(`${header.padEnd(NPY_HEADER_BYTES - 1)}\n`, 'latin1');
  return server.ask(
    `mutation ($base64: String!, $keys: [String!]) {
      importVectors(${IN}, set: "large", fileName: "large.npy", base64: $base64, keys: $keys) { imported } }`,
    { base64: file.toString('base64'), keys: range(rowCount).map(String) },
  );
}

export const ALLOWED_PROBES: Probe[] = [
  { limit: 'allowed: 50 images', attempt: (server) => putImages(server, 1, 50) },
  { limit: 'allowed: one image', attempt: (server) => putImages(server, 1, 1) },
  { limit: 'allowed: 8 requests at once', attempt: (server) => putImages(server, 8, 6) },
  { limit: 'allowed: 32 requests at once', attempt: (server) => putImages(server, 32, 2) },
  {
    limit: 'allowed: a search',
    attempt: async (server) =>
      server.ask(`query ($base64: String!) { similar(${IN}, to: { base64: $base64 }) { exact } }`, {
        base64: await createPaddedImage(FILE_BYTES),
      }),
  },
  { limit: 'allowed: vectors', attempt: importVectors },
];
