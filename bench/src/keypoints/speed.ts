/** `keypoints` beside OpenCV, each on one thread. A query's time includes decoding and describing its file. */
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { WorkerPool } from '@kolmo/core/workers';
import { keypointFeature } from '@kolmo/distance/keypoints';
import { Analyser } from '@kolmo/imaging';
import sharp from 'sharp';
import { median, medianTime, timed, type Row, type Section, type SizeRow } from '../common/harness.js';
import { cached } from '../scale/cache.js';
import {
  listPhotos,
  listQueries,
  loadFeatures,
  openCollection,
  REAL_COUNT,
  SOURCE_COUNT,
  type Photos,
} from './collection.js';
import { callOpenCv } from './opencv.js';
import { decodeRaster } from './queries.js';
import { describeExample, findTopIds, formatPercent } from './recall.js';

const DESCRIBED_COUNT = 40;
const QUERY_COUNT = 120;

async function* timeDescription({ stored }: Photos): AsyncIterable<Row> {
  const names = stored.slice(0, DESCRIBED_COUNT).map((_, index) => `${index}.png`);
  const directory = await cached('photos-512', async (path) => {
    await mkdir(path);
    for (const [index, name] of names.entries())
      await writeFile(
        join(path, name),
        await sharp(stored[index]).resize(512, 512, { fit: 'inside' }).png().toBuffer(),
      );
  });
  const paths = names.map((name) => join(directory, name));
  const rasters = await Promise.all(paths.map((path) => decodeRaster(sharp(path))));
  const milliseconds = await medianTime(5 * rasters.length, (call) =>
    keypointFeature.extract(rasters[call % rasters.length]),
  );
  const { SIFT, ORB } = await callOpenCv('time_detectors', paths);
  const work = 'describe an image of 512 pixels';
  yield { work, milliseconds, against: { name: 'SIFT', milliseconds: median(SIFT), floor: 4 } };
  yield { work, milliseconds, against: { name: 'ORB', milliseconds: median(ORB), goal: 2 } };
}

async function* timeQueries(
  photos: Photos,
  workerPool: WorkerPool,
  analyser: Analyser,
): AsyncIterable<Row | SizeRow> {
  const [queries, features] = [(await listQueries(photos)).slice(0, QUERY_COUNT), await loadFeatures(photos)];
  const summarise = (times: number[], topIds: number[][]): { milliseconds: number; recall: string } => ({
    milliseconds: median(times),
    recall: formatPercent(
      queries.filter(({ sourceId }, index) => topIds[index].includes(sourceId)).length / queries.length,
    ),
  });
  const measureSize = async (size: number): Promise<ReturnType<typeof summarise> & { bytes: number }> => {
    const index = await openCollection(workerPool, photos, features.slice(0, size));
    const [times, topIds]: [number[], number[][]] = [[], []];
    // The first pass warms up.
    for (const [position, { path }] of [...queries.entries(), ...queries.entries()])
      times[position] = await timed(
        async () => (topIds[position] = await findTopIds(index, await describeExample(analyser, path))),
      );
    return {
      ...summarise(times, topIds),
      bytes: (await index.keypoints.open(index.getSnapshot())).index.byteLength / size,
    };
  };
  const [small, real, large] = [
    await measureSize(SOURCE_COUNT),
    await measureSize(REAL_COUNT),
    await measureSize(features.length),
  ];
  const cachePath = join(await cached('sift', (path) => mkdir(path)), 'descriptors.npz');
  const results = await callOpenCv(
    'search_collection',
    photos.stored,
    queries.map(({ path }) => path),
    cachePath,
  );
  const peer = summarise(
    results.map(({ milliseconds }) => milliseconds),
    results.map(({ matches }) => matches.slice(0, 3).map((index) => index + 1)),
  );
  yield {
    work: `a query among 10,000, recall ${real.recall}`,
    milliseconds: real.milliseconds,
    against: {
      name: `SIFT, FLANN and RANSAC, recall ${peer.recall}`,
      milliseconds: peer.milliseconds,
      floor: 5,
      goal: 20,
    },
  };
  yield {
    work: 'a query among 100,000',
    milliseconds: large.milliseconds,
    against: { name: 'among 1,000', milliseconds: small.milliseconds, floor: 1 / 4, goal: 1 / 2 },
  };
  yield { work: 'memory an image, among 10,000', bytes: real.bytes, floor: 4096, goal: 1536 };
}

export default {
  name: 'speed',
  title: 'Speed',
  async *rows() {
    const photos = await listPhotos();
    yield* timeDescription(photos);
    const [workerPool, analyser] = [new WorkerPool({ threads: 1 }), new Analyser()];
    try {
      yield* timeQueries(photos, workerPool, analyser);
    } finally {
      await Promise.all([workerPool.close(), analyser.close()]);
    }
  },
} satisfies Section;
