/** Fills a collection with generated images. Each batch commits with its count. */
import { KolmoError, splitIntoBatches } from '@kolmo/core';
import type { Raster } from '@kolmo/distance';
import { Piscina } from 'piscina';
import { normaliseName } from '../../platform/common/text.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job } from '../../platform/queue/job.js';
import { createCollection } from '../collections/repository.js';
import { computeSha256 } from '../images/originals.js';
import { countStoredImages } from '../jobs/counts.js';
import type { JobKind } from '../jobs/kind.js';
import { putImages, type ImageInput, type PutOptions } from '../uploads/put.js';
import { DEMO_IMAGES, type DemoImage } from './images.js';
import type { Swatch } from './materials.js';

const MATERIALS = new URL('../../../dist/modules/demo/materials.js', import.meta.url).href;
const BATCH_SIZE = 44;

async function renderDemoImage(
  painter: Piscina<Swatch, Raster>,
  { key, swatch, edit }: DemoImage,
): Promise<ImageInput> {
  // Only a demo needs sharp in this process: the decoders have their own.
  const { default: sharp } = await import('sharp');
  const { data, width, height } = await painter.run(swatch);
  const image = sharp(data, { raw: { width, height, channels: 3 } });
  const bytes = await (edit?.(image) ?? image).jpeg({ quality: 90 }).toBuffer();
  return { key, file: { content: { bytes }, hash: await computeSha256(bytes) } };
}

export const demoJob: JobKind<unknown, 'analyser' | 'db' | 'indexes' | 'uploads'> = {
  name: 'demo',
  role: 'admin',
  async run(services, job) {
    const { done } = await services.db.prisma.job.findUniqueOrThrow({ where: { id: job.id } });
    await job.progress({ total: DEMO_IMAGES.length });
    const painter = new Piscina<Swatch, Raster>({ filename: MATERIALS, minThreads: 1, maxThreads: 1 });
    try {
      for (const batch of splitIntoBatches(DEMO_IMAGES.slice(done), BATCH_SIZE)) {
        const images = await Promise.all(batch.map((image) => renderDemoImage(painter, image)));
        job.signal.throwIfAborted();
        const options: PutOptions = {
          replace: false,
          labelsFromFolders: true,
          author: 'demo',
          async onStored(tx, results) {
            await job.progress({ done: { increment: batch.length } }, tx);
            await countStoredImages(tx, job.id, results);
          },
        };
        for (const outcome of await putImages(services, job.collection, images, options)) {
          // An image that the user has stored under one of these keys is not replaced.
          if (outcome instanceof KolmoError && outcome.code !== 'KEY_TAKEN') throw outcome;
        }
      }
    } finally {
      await painter.destroy();
    }
    await services.indexes.refit(job.collection.id);
  },
};

/** Starts, resumes or returns the job that creates the demo collection of this name. */
export async function startDemo(services: Needs<'db' | 'jobs'>, name: string): Promise<Job> {
  const { db, jobs } = services;
  const earlier = await db.prisma.job.findFirst({
    where: { kind: demoJob.name, collection: { name: normaliseName(name), deletedAt: null } },
  });
  if (earlier) return ['FAILED', 'CANCELLED'].includes(earlier.state) ? jobs.retry(earlier.id) : earlier;
  const { id } = await createCollection(services, name);
  return jobs.add(demoJob, { collectionId: id, title: 'Draw the demo', input: {} });
}
