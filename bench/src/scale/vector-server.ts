/** A server with one collection whose image keys are row numbers, for benchmarks of vector sets. */
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { seededRandom, type RasterFeature } from '@kolmo/distance';
import { signatureMeasure } from '@kolmo/search';
import { StoredZipWriter } from '@kolmo/server/zip';
import { range } from '../common/harness.js';
import { BenchServer } from '../common/server.js';
import { DIMENSIONS } from './mixed-vectors.js';
import type { AnalysedPhoto } from './photos.js';
import { TOP } from './recall.js';
import { fillCollection } from './stored.js';

const COLLECTION = 'vectors';
const ROWS_PER_FILE = 20_000;
const KEY_LENGTH = 8;
const IMAGES_PER_INSERT = 2000;

/** The pixels do not matter here, so the images share this many contents. */
const CONTENT_COUNT = 100;
const SIDE = 32;

async function* generateImages(count: number): AsyncGenerator<AnalysedPhoto[]> {
  const random = seededRandom(1);
  const contents = range(CONTENT_COUNT).map(() => {
    const data = new Uint8Array(3 * SIDE * SIDE).map(() => 256 * random());
    const features = [
      (signatureMeasure.feature as RasterFeature).extract({ width: SIDE, height: SIDE, data }),
    ];
    return {
      width: SIDE,
      height: SIDE,
      byteSize: data.length,
      format: 'ppm',
      notes: [],
      hash: hash('sha256', data),
      features,
    };
  });
  for (let first = 0; first < count; first += IMAGES_PER_INSERT) {
    const rows = range(Math.min(IMAGES_PER_INSERT, count - first)).map((offset) => first + offset);
    yield await Promise.resolve(rows.map((row) => ({ ...contents[row % CONTENT_COUNT], key: String(row) })));
  }
}

/** Resolves when the images are searchable by `auto`. */
export async function createVectorServer(imageCount: number, postgres?: string): Promise<BenchServer> {
  const server = await BenchServer.create({ postgres });
  await server.stop();
  await fillCollection(server.store, COLLECTION, generateImages(imageCount));
  await server.start();
  await server.ask(`{ similar(collection: "${COLLECTION}", to: { key: "0" }) { exact } }`);
  return server;
}

function toNpy(descr: string, shape: string, values: ArrayBufferView): Buffer {
  const header = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${shape}), }`;
  const prefix = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.padEnd(117)}\n`, 'latin1');
  return Buffer.concat([prefix, new Uint8Array(values.buffer, values.byteOffset, values.byteLength)]);
}

/** What `numpy.savez` writes for the vectors and their keys. */
function toNpz(values: Float32Array, firstRow: number): Buffer[] {
  const count = values.length / DIMENSIONS;
  const keys = range(count).map((row) => String(firstRow + row).padEnd(KEY_LENGTH, '\0'));
  const arrays = {
    'embedding.npy': toNpy('<f4', `${count}, ${DIMENSIONS}`, values),
    'keys.npy': toNpy(`|S${KEY_LENGTH}`, `${count},`, Buffer.from(keys.join(''))),
  };
  const zip = new StoredZipWriter();
  const entries = Object.entries(arrays).flatMap(([name, bytes]) => [
    zip.addEntry(name, bytes.length, crc32(bytes)),
    bytes,
  ]);
  return [...entries, zip.finish()];
}

/** Sends the vectors as NPZ files, two at a time, so that one is parsed while the other is stored. */
export async function importVectors(server: BenchServer, vectors: Float32Array): Promise<void> {
  const { url, adminKey } = server.running;
  const files = range(Math.ceil(vectors.length / DIMENSIONS / ROWS_PER_FILE)).values();
  const sendFiles = async (): Promise<void> => {
    for (const first of files.map((file) => file * ROWS_PER_FILE)) {
      const values = vectors.subarray(first * DIMENSIONS, (first + ROWS_PER_FILE) * DIMENSIONS);
      const parts = toNpz(values, first);
      const headers = {
        authorization: `Bearer ${adminKey}`,
        'content-length': parts.reduce((sum, { length }) => sum + length, 0),
      };
      const post = request(`${url}/files/vectors?collection=${COLLECTION}`, { method: 'POST', headers });
      for (const part of parts) post.write(part);
      const [response] = (await once(post.end(), 'response')) as [IncomingMessage];
      assert.partialDeepStrictEqual(await json(response), { imported: values.length / DIMENSIONS });
    }
  };
  await Promise.all([sendFiles(), sendFiles()]);
}

export async function putVector(server: BenchServer, row: number, vector: Float32Array): Promise<void> {
  await server.ask(
    `mutation ($key: String!, $vector: [Float!]!) { putVector(collection: "${COLLECTION}", key: $key, vector: $vector) { key } }`,
    { key: String(row), vector: [...vector] },
  );
}

/** The nearest rows to a vector, or to the vector of a stored row. */
export async function searchServer(server: BenchServer, example: Float32Array | number): Promise<number[]> {
  const { similar } = await server.ask<{ similar: { nodes: { image: { key: string } }[] } }>(
    `query ($to: Example!) {
      similar(collection: "${COLLECTION}", to: $to, measure: "vector", first: ${TOP}) { nodes { distance image { key } } } }`,
    { to: typeof example === 'number' ? { key: String(example) } : { vector: [...example] } },
  );
  return similar.nodes.map(({ image }) => Number(image.key));
}
