import { formatCount, KolmoError, splitIntoBatches } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job, TaskContext, TaskFunction } from '../../platform/queue/job.js';
import { requireSetEncoder } from '../features/vector-encoders.js';
import { listVectorSets, type VectorSet } from '../features/vector-repository.js';
import type { JobKind, TaskKind } from '../jobs/kind.js';
import { writeReports } from '../jobs/report-repository.js';
import { encodeBatch, storeBatch, type EncodedBatch, type EncodingServices } from './encoding.js';
import { listUnencodedIds } from './repository.js';

interface EncodeInput {
  setId: number;
}

/** A task is one transaction, and whole batches of the encoder. */
function splitIntoTasks(set: VectorSet, ids: readonly number[]): number[][] {
  const { batchSize } = requireSetEncoder(set);
  const minTaskSize = 32;
  return [...splitIntoBatches(ids, batchSize * Math.ceil(minTaskSize / batchSize))];
}

function createTaskFunction(
  services: EncodingServices,
  { collection, input }: TaskContext<EncodeInput>,
): TaskFunction<number[], EncodedBatch> {
  return async (ids) => {
    const set = await services.db.prisma.vectorSet.findUnique({ where: { id: input.setId } });
    return set ? encodeBatch(services, collection, set, ids, true) : { vectors: [], failures: [] };
  };
}

export const encodeTask: TaskKind<EncodeInput, number[], EncodedBatch, keyof EncodingServices> = {
  name: 'encoding',
  concurrency: 2,
  open: (services, job) => Promise.resolve(createTaskFunction(services, job)),
};

/** Computes the vectors that an encoder's set lacks. Those that it has stored stay if it fails. */
export const encodeJob: JobKind<EncodeInput, keyof EncodingServices | 'indexes' | 'tasks'> = {
  name: 'encode',
  role: 'curator',
  async run(services, job) {
    const { db, indexes, tasks } = services;
    const set = await db.prisma.vectorSet.findUnique({ where: { id: job.input.setId } });
    if (!set) return;
    const ids = await listUnencodedIds(db, set);
    const inputs = splitIntoTasks(set, ids);
    await db.prisma.fileReport.deleteMany({ where: { jobId: job.id } });
    await job.progress({ done: 0, total: ids.length });
    const encoderErrors: EncodedBatch['failures'] = [];
    let taskIndex = 0;
    for await (const batch of tasks.distributeTasks(
      job,
      encodeTask,
      createTaskFunction(services, job),
      inputs,
    )) {
      const taskSize = inputs[taskIndex++].length;
      await indexes.write(job.collection.id, async (change) => {
        await job.progress({ done: { increment: taskSize } }, change.tx);
        await storeBatch(change, set, batch);
        const reports = batch.failures.map(({ key, reason }) => ({ path: key, reason }));
        await writeReports(change.tx, job.id, 'SKIPPED', reports);
      });
      const errors = batch.failures.filter(({ isEncoderError }) => isEncoderError);
      encoderErrors.push(...errors);
      // An encoder that fails on a whole task is broken.
      if (errors.length === taskSize) break;
    }
    if (encoderErrors.length === 0) return;
    const [{ key, reason }] = encoderErrors;
    throw new KolmoError(
      'ENCODER_FAILED',
      `${reason} That happened for ${formatCount(encoderErrors.length, 'image')}, first for "${key}".`,
    );
  },
};

/** A job for `set` that has not started yet is reused. */
export async function startEncoding({ db, jobs }: Needs<'db' | 'jobs'>, set: VectorSet): Promise<Job> {
  const { collectionId, name } = set;
  const input = { setId: set.id };
  const where = { collectionId, kind: encodeJob.name, state: 'QUEUED', input: { equals: input } } as const;
  return (
    (await db.prisma.job.findFirst({ where })) ??
    jobs.add(encodeJob, { collectionId, title: `Encode the vector set ${name}`, input })
  );
}

async function listEncodedSets({ db }: Needs<'db'>, { id }: Collection): Promise<VectorSet[]> {
  return (await listVectorSets(db.prisma, id)).filter(({ encoder }) => encoder !== null);
}

/** Queues a job for each encoder's set that lacks vectors. */
export async function queueEncoding(services: Needs<'db' | 'jobs'>, collection: Collection): Promise<void> {
  for (const set of await listEncodedSets(services, collection))
    if ((await listUnencodedIds(services.db, set)).length > 0) await startEncoding(services, set);
}

/** Encodes uploads at once. If that fails, the uploads stay, and a job tries again and reports the error. */
export async function encodeUploads(
  services: EncodingServices & Needs<'indexes' | 'jobs'>,
  collection: Collection,
  ids: readonly number[],
): Promise<void> {
  for (const set of ids.length > 0 ? await listEncodedSets(services, collection) : []) {
    try {
      for (const taskIds of splitIntoTasks(set, ids)) {
        const batch = await encodeBatch(services, collection, set, taskIds, false);
        if (batch.vectors.length > 0)
          await services.indexes.write(collection.id, (change) => storeBatch(change, set, batch));
        if (batch.failures.length > 0) throw new KolmoError('ENCODER_FAILED', batch.failures[0].reason);
      }
    } catch (error) {
      if (!(error instanceof KolmoError)) throw error;
      await startEncoding(services, set);
    }
  }
}
