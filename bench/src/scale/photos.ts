/** The benchmark's pictures: mixes of the public photos, as files or as signatures, made once and cached. */
import { link, mkdir, readFile, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { Analyser, listImages, type Analysis, type FoundFile } from '@kolmo/imaging';
import { signatureMeasure } from '@kolmo/search';
import { Piscina } from 'piscina';
import sharp from 'sharp';
import { dataset, onAllCores, range } from '../common/harness.js';
import { cached } from './cache.js';
import { SOURCE_BYTES, SOURCE_SIDE } from './mixes.js';

const SETS = ['corel-1000', 'corel-5k', 'caltech-sample', 'holidays', 'vistex-54'];
const CLASSES = 20;

/** Pictures are made, cached and stored this many at a time. */
export const CHUNK = 1000;

export interface AnalysedPhoto extends Analysis {
  readonly key: string;
  readonly file?: FoundFile;
}

let shared: Promise<{ sources: Uint8Array; pool: Piscina }> | undefined;

async function openSources(): NonNullable<typeof shared> {
  const files = (await Promise.all(SETS.map((set) => listImages(dataset(set))))).flatMap(
    ({ files }) => files,
  );
  const sources = new Uint8Array(new SharedArrayBuffer(files.length * SOURCE_BYTES));
  await onAllCores(files, async ({ path }, at) => {
    const square = sharp(path).resize(SOURCE_SIDE, SOURCE_SIDE, { fit: 'fill' }).removeAlpha();
    sources.set(await square.raw().toBuffer(), at * SOURCE_BYTES);
  });
  const filename = new URL('mixes.js', import.meta.url).href;
  return { sources, pool: new Piscina({ filename, maxThreads: availableParallelism() }) };
}

async function make<Item>(name: 'analyses' | 'jpegs', chunk: number): Promise<Item[]> {
  const { sources, pool } = await (shared ??= openSources());
  return (await pool.run({ sources, first: chunk * CHUNK, count: CHUNK }, { name })) as Item[];
}

function chunksOf(count: number, first: number): number[] {
  return range(count / CHUNK).map((chunk) => first / CHUNK + chunk);
}

export function getPhotoKey(number: number): string {
  return `class ${number % CLASSES}/${number}.jpg`;
}

async function place(folder: string, key: string, write: (path: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(join(folder, key)), { recursive: true });
  await write(join(folder, key));
}

/** A folder of JPEG files of 256 × 192 pixels, in class folders that say nothing about them. `count` is in thousands. */
export function smallPhotos(count: number, first = 0): Promise<string> {
  return cached(`small ${count}${first ? ` from ${first}` : ''}`, (folder) =>
    onAllCores(chunksOf(count, first), async (chunk) => {
      const made = await cached(`small chunk ${chunk}`, async (path) => {
        await mkdir(path);
        for (const [at, bytes] of (await make<Uint8Array>('jpegs', chunk)).entries())
          await writeFile(join(path, `${at}`), bytes);
      });
      for (const at of range(CHUNK))
        await place(folder, getPhotoKey(chunk * CHUNK + at), (path) => link(join(made, `${at}`), path));
    }),
  );
}

/** JPEG files of 4000 × 3000 pixels. Each is a mosaic of small photos, so it has detail at every scale. */
export async function largePhotos(count: number): Promise<string> {
  const tiles = range(16 * 16).map((at) => ({ left: 256 * (at % 16), top: 192 * (at >> 4) }));
  const { files } = await listImages(await smallPhotos(CHUNK));
  return cached(`large ${count}`, (folder) =>
    onAllCores(range(count), async (number) => {
      const parts = tiles.map((tile, at) => ({ ...tile, input: files[(7 * number + at) % CHUNK].path }));
      const canvas = sharp({ create: { width: 4000, height: 3000, channels: 3, background: 'grey' } });
      const bytes = await canvas.composite(parts).jpeg({ quality: 92 }).toBuffer();
      await place(folder, getPhotoKey(number), (path) => writeFile(path, bytes));
    }),
  );
}

function cachedAnalyses(name: string, analyse: () => Promise<Analysis[]>): Promise<string> {
  return cached(`${signatureMeasure.feature.key} ${name}`, async (path) =>
    writeFile(path, serialize(await analyse())),
  );
}

async function readAnalyses(path: string): Promise<Analysis[]> {
  return deserialize(await readFile(path)) as Analysis[];
}

/** The pictures of `smallPhotos`, as an import would analyse them. */
export async function* analysedPhotos(count: number): AsyncIterable<AnalysedPhoto[]> {
  const { files } = await listImages(await smallPhotos(count));
  const byKey = new Map(files.map((file) => [file.key, file]));
  const analyser = new Analyser();
  try {
    for (const chunk of range(count / CHUNK)) {
      const chunkFiles = range(CHUNK).map((at) => byKey.get(getPhotoKey(chunk * CHUNK + at))!);
      const sources = chunkFiles.map(({ path }) => ({ path }));
      const path = await cachedAnalyses(
        `small ${chunk}`,
        async () => (await analyser.analyseAll(sources, [signatureMeasure])) as Analysis[],
      );
      yield (await readAnalyses(path)).map((analysis, at) => ({
        ...analysis,
        key: chunkFiles[at].key,
        file: chunkFiles[at],
      }));
    }
  } finally {
    await analyser.close();
  }
}

/** Pictures that have signatures but no files, from number `first` on. */
export async function* signatures(count: number, first = 0): AsyncIterable<AnalysedPhoto[]> {
  const chunks = chunksOf(count, first);
  const paths = await onAllCores(chunks, (chunk) =>
    cachedAnalyses(`mixes ${chunk}`, () => make('analyses', chunk)),
  );
  for (const [at, path] of paths.entries()) {
    yield (await readAnalyses(path)).map((one, place) => ({
      ...one,
      key: getPhotoKey(chunks[at] * CHUNK + place),
    }));
  }
}
