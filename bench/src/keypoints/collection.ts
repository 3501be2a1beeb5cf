/** The images and queries of the keypoint benchmarks. What takes long to make is cached between runs. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { splitIntoBatches, TaskTable, unpackByteTable, type ByteTable } from '@kolmo/core';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import { listImages } from '@kolmo/imaging';
import { keypointMeasure, SearchIndex, signatureMeasure, type FeatureLoader } from '@kolmo/search';
import sharp from 'sharp';
import { dataset, onAllCores, range } from '../common/harness.js';
import { cached } from '../scale/cache.js';
import { createQuery, decodeRaster, QUERY_EDITS, type QueryKind } from './queries.js';

export const SOURCE_COUNT = 1000;
export const REAL_COUNT = 10_000;
const DISTORTIONS_PER_PHOTO = 10;
const QUERIES_PER_KIND = 200;

const describeTasks = new TaskTable<typeof import('./distractors.js')>(
  new URL('distractors.js', import.meta.url),
);

export interface Photos {
  /** The first `SOURCE_COUNT` are the sources of the queries. An image's id is its index plus 1. */
  readonly stored: string[];
  /** In no collection. */
  readonly unrelated: string[];
}

export interface EditedQuery {
  readonly kind: QueryKind;
  readonly path: string;
  readonly sourceId: number;
}

function shuffle<Item>(items: readonly Item[]): Item[] {
  const random = seededRandom(15);
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

async function listSet(name: string): Promise<string[]> {
  return shuffle((await listImages(dataset(name))).files.map(({ path }) => path));
}

export async function listPhotos(): Promise<Photos> {
  const sets = ['corel-1000', 'caltech-sample', 'holidays', 'corel-5k', 'uc-merced', 'vistex-54'];
  const [corel, allCaltech, holidays, ...others] = await Promise.all(sets.map(listSet));
  // Faces_easy holds crops of the class Faces.
  const caltech = allCaltech.filter((path) => !path.includes('Faces_easy'));
  const sources = shuffle([...corel.slice(0, 600), ...caltech.slice(0, 200), ...holidays.slice(0, 200)]);
  const unrelated = shuffle([...corel.slice(600), ...caltech.slice(200, 600), ...holidays.slice(200, 400)]);
  const distractors = [...others.flat(), ...caltech.slice(600), ...holidays.slice(400)];
  return { stored: [...sources, ...distractors].slice(0, REAL_COUNT), unrelated };
}

/** The kinds alternate. */
export async function listQueries({ stored, unrelated }: Photos): Promise<EditedQuery[]> {
  const kinds = Object.keys(QUERY_EDITS) as QueryKind[];
  const plans = range(QUERIES_PER_KIND * kinds.length).map((seed) => ({
    seed,
    kind: kinds[seed % kinds.length],
    sourceId: 1 + (seed % SOURCE_COUNT),
  }));
  const directory = await cached('keypoint-queries', async (path) => {
    await mkdir(path);
    await onAllCores(plans, async ({ seed, kind, sourceId }) =>
      writeFile(
        join(path, `${seed}.jpg`),
        await createQuery(stored[sourceId - 1], kind, seededRandom(seed), unrelated),
      ),
    );
  });
  return plans.map(({ seed, ...plan }) => ({ ...plan, path: join(directory, `${seed}.jpg`) }));
}

/** Those of the stored photos, then those of 90,000 distortions of the photos that are no sources. */
export async function loadFeatures({ stored }: Photos): Promise<Uint8Array[]> {
  const workerPool = new WorkerPool();
  const batches = await onAllCores([...splitIntoBatches(stored, 100)], async (paths, batch) => {
    const distortionCount = 100 * batch < SOURCE_COUNT ? 0 : DISTORTIONS_PER_PHOTO;
    const path = await cached(`${keypointMeasure.feature.key}-${batch}`, async (output) =>
      writeFile(
        output,
        serialize(
          await workerPool.run(describeTasks, 'describePhotos', {
            paths,
            distortionCount,
            seed: 10_000 * batch,
          }),
        ),
      ),
    );
    const features = unpackByteTable(deserialize(await readFile(path)) as ByteTable);
    return Object.groupBy(features, (_, index) =>
      index % (distortionCount + 1) === 0 ? 'real' : 'synthetic',
    );
  }).finally(() => workerPool.close());
  return [...batches.flatMap(({ real = [] }) => real), ...batches.flatMap(({ synthetic = [] }) => synthetic)];
}

/** Its keypoint index is built. A search by keypoints reads no signature, so all images share one. */
export async function openCollection(
  workerPool: WorkerPool,
  { stored }: Photos,
  features: readonly Uint8Array[],
): Promise<SearchIndex> {
  const { feature } = signatureMeasure;
  const raster = await decodeRaster(sharp(stored[0]).resize(128, 128));
  const signature = feature.input === 'raster' ? feature.extract(raster) : null;
  const load: FeatureLoader = (measure, ids) =>
    Promise.resolve(ids.map((id) => (measure.aligns ? features[id - 1] : signature)));
  const entries = features.map((_, index) => ({ id: index + 1, hash: index.toString(16).padStart(16, '0') }));
  const index = await SearchIndex.open({ workerPool, load, entries });
  await index.keypoints.open(index.getSnapshot());
  return index;
}
