import { splitPage, type Analysis, type Refusal, type View } from '@kolmo/imaging';
import { Mutex } from 'async-mutex';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext, TaskContext, TaskFunction } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { FILE_EXTRACTORS } from '../features/features.js';
import { SignatureExtractor } from '../features/signature-extractor.js';
import type { TaskKind } from '../jobs/kind.js';
import { findSharedSizes } from './repository.js';
import { hashFiles, type SourceFile } from './stored-images.js';

type BatchFile = Pick<SourceFile, 'path' | 'hash'> & { mayBeCopy: boolean };

interface Analysed {
  outcomes: (Analysis | Refusal)[];
  view: View;
}

/** A batch is one task, one transaction and one progress update, so large files make short batches. */
export const BATCH = { files: 128, bytes: 32 * 2 ** 20 };

function* splitBySize(files: readonly SourceFile[]): Generator<SourceFile[]> {
  for (let start = 0, end = 0; start < files.length; start = end) {
    for (let bytes = 0; end < files.length && end - start < BATCH.files; end++) {
      // The pages of a stack share one reading of its file.
      if (end > start && (splitPage(files[end].path).page ?? 1) > 1) continue;
      if (bytes >= BATCH.bytes) break;
      bytes += files[end].size;
    }
    yield files.slice(start, end);
  }
}

/** Decodes a batch of a directory's files. Another process must see the directory at the same path. */
export const analysisTask: TaskKind<
  { path: string },
  BatchFile[],
  Analysed,
  'backgroundAnalyser' | 'db' | 'importRoots'
> = {
  name: 'analysis',
  concurrency: 3,
  async open(services, job) {
    // Without the directory, every file would be reported as unreadable and the import would succeed.
    await services.importRoots.requireMounted(job.input.path);
    return analyser(services, job);
  },
};

function analyser(
  { db, backgroundAnalyser }: Needs<'backgroundAnalyser' | 'db'>,
  { collection: { id }, signal }: TaskContext<unknown>,
): TaskFunction<BatchFile[], Analysed> {
  const extractor = new SignatureExtractor(db, backgroundAnalyser, FILE_EXTRACTORS);
  // Batches are submitted to the decoders in order, so that the first does not finish last.
  const mutex = new Mutex();
  return async (files) => {
    const view = await mutex.runExclusive(async () => {
      const collection = await db.prisma.collection.findUniqueOrThrow({ where: { id } });
      await hashFiles(
        backgroundAnalyser,
        files.filter(({ mayBeCopy }) => mayBeCopy),
        signal,
      );
      return getView(collection);
    });
    const candidates = files.map(({ path, hash }) => ({ source: { path }, hash }));
    return { outcomes: await extractor.extractSignatures(candidates, view), view };
  };
}

/** Analyses files in batches and yields them in order, so that the same directory always gets the same ids. */
export async function* analyseFiles(
  services: Needs<'backgroundAnalyser' | 'db' | 'tasks'>,
  job: JobContext<{ path: string }>,
  all: readonly SourceFile[],
): AsyncGenerator<Analysed & { files: SourceFile[] }> {
  if (all.length === 0) return;
  const shared = all.every(({ hash }) => hash) ? new Set() : await findSharedSizes(services.db, all);
  const parts = [...splitBySize(all)];
  const inputs = parts.map((files) =>
    files.map(({ path, hash, size }) => ({ path, hash, mayBeCopy: shared.has(size) })),
  );
  let next = 0;
  for await (const analysed of services.tasks.distributeTasks(
    job,
    analysisTask,
    analyser(services, job),
    inputs,
  ))
    yield { ...analysed, files: parts[next++] };
}
