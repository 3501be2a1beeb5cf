/** Any number of distinct unit vectors with the statistics of a network's embeddings. */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addScaled, createMatrix, getRows, normalise, stackRows } from '@kolmo/core/math';
import { seededRandom } from '@kolmo/distance';
import { Workspace } from '@kolmo/search/algebra';
import { getVector, readVectorTable } from '@kolmo/tables';
import { dataset, range } from '../common/harness.js';

export const DIMENSIONS = 512;
const SOURCES_PER_MIX = 3;

/** The public embeddings under a seeded random projection to `DIMENSIONS`. */
export async function readEmbeddings(): Promise<Float32Array[]> {
  const directory = dataset('embeddings');
  const vectors: Float32Array[] = [];
  for (const name of (await readdir(directory)).filter((file) => file.endsWith('.npy')).sort()) {
    const table = await readVectorTable(await readFile(join(directory, name)));
    vectors.push(...range(table.count).map((row) => getVector(table, row)));
  }
  const random = seededRandom(1);
  const projection = createMatrix(DIMENSIONS, vectors[0].length);
  for (const row of getRows(projection)) row.set(row.map(() => (random() < 0.5 ? -1 : 1)));
  return getRows(new Workspace().dots(stackRows(vectors, vectors[0].length), projection)).map(normalise);
}

/** Each is a sum of random `embeddings`, with weights that are uniform on the simplex. */
export function mixVectors(embeddings: readonly Float32Array[], count: number, seed: number): Float32Array {
  const random = seededRandom(seed);
  const values = new Float32Array(count * DIMENSIONS);
  for (let row = 0; row < count; row++) {
    const vector = getRowVector(values, row);
    for (let source = 0; source < SOURCES_PER_MIX; source++)
      addScaled(vector, embeddings[Math.floor(random() * embeddings.length)], -Math.log(1 - random()));
    normalise(vector);
  }
  return values;
}

export function getRowVector(values: Float32Array, row: number): Float32Array {
  return values.subarray(row * DIMENSIONS, (row + 1) * DIMENSIONS);
}
