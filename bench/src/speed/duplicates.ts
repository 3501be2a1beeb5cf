import { hash } from 'node:crypto';
import { copyMeasure } from '@kolmo/analysis';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom, type RasterFeature } from '@kolmo/distance';
import { listImages } from '@kolmo/imaging';
import sharp from 'sharp';
import { withCli } from '../common/command.js';
import { findGroups, phashPairs, type Fingerprinted } from '../duplicates/methods.js';
import { dataset, medianTime, onAllCores, timed, type Row, type Section } from '../common/harness.js';
import { BenchServer } from '../common/server.js';

/** Kolmo's time is a whole process's. The peer's leaves out its start, and its pairs cost more in larger sets. */
export async function* fileRows(dir: string): AsyncIterable<Row> {
  const { files } = await listImages(dir);
  const peer = await timed(() => phashPairs(files));
  const work = `kolmo duplicates, ${files.length.toLocaleString('en')} files`;
  const against = { name: 'sharp-phash and all pairs', milliseconds: peer, floor: 1, goal: 2 };
  yield* await withCli(async (kolmo) => [
    { work: `${work}, first call`, milliseconds: await timed(() => kolmo('duplicates', dir)), against },
    { work: `${work}, cached`, milliseconds: await timed(() => kolmo('duplicates', dir)) },
  ]);
}

/** Distinct pictures with the statistics of photos: each fades from a part of one photo into a part of another. */
async function blends(dir: string, count: number): Promise<Fingerprinted[]> {
  const feature = copyMeasure.feature as RasterFeature;
  const side = feature.size as number;
  const photos = await onAllCores((await listImages(dir)).files, ({ path }) =>
    sharp(path)
      .resize(2 * side, 2 * side, { fit: 'fill' })
      .raw()
      .toBuffer(),
  );
  const random = seededRandom(1);
  const below = (limit: number): number => Math.floor(random() * limit);
  const data = new Uint8Array(3 * side * side);
  return Array.from({ length: count }, () => {
    const [upper, lower] = [0, 1].map(() =>
      photos[below(photos.length)].subarray(3 * (2 * side * below(side) + below(side))),
    );
    for (let y = 0, to = 0; y < side; y++) {
      for (let from = 6 * side * y; to < 3 * side * (y + 1); from++) {
        data[to++] = upper[from] + ((lower[from] - upper[from]) * y) / side;
      }
    }
    const fingerprint = feature.extract({ width: side, height: side, data });
    return {
      hash: hash('sha256', fingerprint),
      width: side,
      height: side,
      format: 'pnm',
      byteSize: data.length,
      features: [fingerprint],
    };
  });
}

async function* growthRows(dir: string): AsyncIterable<Row> {
  const files = await blends(dir, 50_000);
  const workerPool = new WorkerPool();
  try {
    await findGroups(workerPool, files.slice(-1000));
    const few = await timed(() => findGroups(workerPool, files.slice(0, 5000)));
    yield { work: 'duplicates among 5,000 fingerprints', milliseconds: few };
    yield {
      work: 'duplicates among 50,000 fingerprints',
      milliseconds: await timed(() => findGroups(workerPool, files)),
      against: { name: 'ten times that of 5,000', milliseconds: 10 * few, floor: 0.5, goal: 0.8 },
    };
  } finally {
    await workerPool.close();
  }
}

async function* serverRows(dir: string): AsyncIterable<Row> {
  const server = await BenchServer.create({ allowImport: [dir] });
  const scan = async (): Promise<void> => {
    const { job } = await server.ask<{ job: { id: string } }>(
      'mutation { job: findDuplicates(collection: "photos") { id } }',
    );
    await server.finish(job.id);
  };
  const page = (): Promise<unknown> =>
    server.ask(`{ collection(name: "photos") { duplicateCounts { open }
      duplicates { nodes { members { distance image { key thumbnailUrl } } } } } }`);
  try {
    await server.importFolder('photos', dir);
    yield { work: 'findDuplicates in caltech-sample, first scan', milliseconds: await timed(scan) };
    yield { work: 'findDuplicates in caltech-sample, next scan', milliseconds: await timed(scan) };
    yield { work: 'a page of duplicate groups through HTTP', milliseconds: await medianTime(20, page) };
  } finally {
    await server.dispose();
  }
}

export default {
  name: 'duplicates',
  title: 'Duplicates',
  async *rows() {
    sharp.cache(false);
    yield* fileRows(dataset('corel-5k'));
    yield* growthRows(dataset('corel-5k'));
    yield* serverRows(dataset('caltech-sample'));
  },
} satisfies Section;
