import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { KolmoError } from '@kolmo/core';
import { parseMeasure } from '@kolmo/distance';
import type { Region } from '@kolmo/imaging';
import { getVerdict, type Match } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Database } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { BlobContent } from '../../platform/files/blob-store.js';
import type { Job } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { listVectorSets, selectMeasureSet } from '../features/vector-repository.js';
import type { ImageFilter } from '../images/filter-repository.js';
import { readImagesById, withImages } from '../images/repository.js';
import type { JobKind } from '../jobs/kind.js';
import { asJobWork } from '../jobs/reporting.js';
import { loadTuning } from '../tuning/tuning.js';
import { toExamples, type ExampleSource } from './examples.js';
import { searchIndex, type Matches, type SimilarQuery } from './similar.js';

/** An uploaded example is stored with the uploads, from which the sweep deletes it after a day. */
type StoredExample = Exclude<ExampleSource, BlobContent> | { upload: string };

interface ScanInput {
  to: StoredExample;
  region?: Region;
  like: StoredExample[];
  measure: string;
  first: number;
  filter?: ImageFilter | null;
  maxDistance?: number;
}

type ScanResult = {
  exact: boolean;
  unmeasuredCount?: number;
  measure: string;
  /** Version 0.1 stored no `score`. */
  matches: (Omit<Match, 'score' | 'verdict'> & { hash: string; score?: number })[];
};

async function storeExample({ uploads }: Needs<'uploads'>, source: ExampleSource): Promise<StoredExample> {
  if (!('bytes' in source || 'path' in source)) return source;
  const hasher = createHash('sha256');
  await pipeline('path' in source ? createReadStream(source.path) : [source.bytes], hasher);
  const upload = hasher.digest('hex');
  await uploads.putContent(upload, source);
  return { upload };
}

async function readExample(
  { storage, uploads }: Needs<'storage' | 'uploads'>,
  to: StoredExample,
): Promise<ExampleSource> {
  if (!('upload' in to)) return to;
  const path = storage.uploads.getLocalPath?.(to.upload);
  if (path && (await storage.uploads.has(to.upload))) return { path };
  const bytes = await uploads.get(to.upload);
  if (!bytes)
    throw new KolmoError('UNKNOWN_IMAGE', 'The uploaded example is no longer kept. Start the scan again.');
  return { bytes };
}

/** Measures an example against every image, at low priority. */
export const scanJob: JobKind<
  ScanInput,
  'analyser' | 'db' | 'imageCache' | 'indexes' | 'jobs' | 'storage' | 'uploads' | 'workerPool'
> = {
  name: 'scan',
  role: 'curator',
  async run(services, job): Promise<ScanResult> {
    const { input, collection } = job;
    const [to, ...like] = await Promise.all(
      [input.to, ...input.like].map((item) => readExample(services, item)),
    );
    const measure = parseMeasure(input.measure);
    // With a threshold, even a measure that diffuses orders by distance.
    const maxDistance = input.maxDistance ?? Infinity;
    const { matches, exact, unmeasuredCount } = await asJobWork(job, (options) =>
      searchIndex(services, collection, {
        ...input,
        ...options,
        to,
        like,
        measure,
        maxDistance,
        exact: true,
      }),
    );
    const nodes = await withImages(services.db, matches);
    return {
      exact,
      unmeasuredCount,
      measure: input.measure,
      matches: nodes.map(({ image: { hash }, ...match }) => ({ ...match, hash })),
    };
  },
};

export async function startScan(
  services: Needs<'analyser' | 'db' | 'imageCache' | 'jobs' | 'storage' | 'uploads'>,
  collection: Collection,
  query: SimilarQuery,
): Promise<Job> {
  // Validates the example now, so that the caller gets the error instead of the job.
  const { to, region, like = [], measure, first, filter, maxDistance } = query;
  const vectorSet = selectMeasureSet(await listVectorSets(services.db.prisma, collection.id), measure);
  await toExamples({ services, collection, view: getView(collection), measure, vectorSet }, query);
  await loadTuning(services, collection, measure);
  const [retained, ...others] = await Promise.all([to, ...like].map((item) => storeExample(services, item)));
  return services.jobs.add(scanJob, {
    collectionId: collection.id,
    title: `Exact scan under ${measure.spec}`,
    input: { to: retained, region, like: others, measure: measure.spec, first, filter, maxDistance },
  });
}

/** The stored result of each job that is a scan, without the images that have been deleted or replaced since. */
export async function readScanMatches(db: Database, jobs: readonly Job[]): Promise<(Matches | undefined)[]> {
  const results = jobs.map(({ kind, state, result }) =>
    kind === scanJob.name && state === 'SUCCEEDED' ? (result as unknown as ScanResult) : undefined,
  );
  const images = await readImagesById(
    db,
    results.flatMap((result) => result?.matches.map(({ id }) => id) ?? []),
  );
  return results.map((result) => {
    if (!result) return undefined;
    const nodes = result.matches.flatMap(({ id, hash, score = 0, ...match }) => {
      const image = images.get(id);
      return image?.hash === hash ? { ...match, image, score, verdict: getVerdict(score) } : [];
    });
    return { unmeasuredCount: 0, ...result, nodes, pageInfo: { hasNextPage: false, endCursor: null } };
  });
}
