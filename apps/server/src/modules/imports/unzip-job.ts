/**
 * Adds an uploaded archive's images as uploads. The archive never changes and each batch commits with its count,
 * so a second attempt passes over as many files as are done.
 */
import { KolmoError, splitIntoBatches } from '@kolmo/core';
import { isEncodingProblem, listZip, readZip, type Skipped, type ZipImage } from '@kolmo/imaging';
import { checkStorable, parseKey } from '../../platform/common/text.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { SignatureExtractor } from '../features/signature-extractor.js';
import { computeSha256 } from '../images/originals.js';
import { updateCounts } from '../jobs/counts.js';
import type { JobKind } from '../jobs/kind.js';
import { writeReports } from '../jobs/report-repository.js';
import { getConflictPolicy } from '../uploads/repository.js';
import { queueEncoding } from '../vectors/encode-job.js';
import { BATCH } from './analyse-files.js';
import { removeArchive, withArchive } from './archives.js';
import { writeBatch, type ImportedFile } from './write-batch.js';

export interface UnzipInput {
  archive: string;
  keyPrefix: string;
  /** The code page of the names that the archive does not mark as Unicode. */
  encoding?: string;
  labelsFromFolders: boolean;
  replace: boolean;
  keepBoth?: boolean;
}

type UnzipJob = JobContext<UnzipInput>;
type ArchiveMember = ZipImage | Skipped;

const KEY_TAKEN =
  'Another image already has this key. Upload it with a key prefix, or keep both, or replace.';
const WRITE_CONCURRENCY = 16;

export const unzipJob: JobKind<
  UnzipInput,
  'backgroundAnalyser' | 'dataDir' | 'db' | 'indexes' | 'jobs' | 'storage' | 'uploads'
> = {
  name: 'unzip',
  role: 'curator',
  async run(services, job) {
    const { archive } = job.input;
    const { done, total } = await services.db.prisma.job.findUniqueOrThrow({ where: { id: job.id } });
    if (done !== total)
      await withArchive(services, archive, job.signal, (path) => unpackArchive(services, job, path, done));
    await removeArchive(services, archive);
    await queueEncoding(services, job.collection);
    await services.indexes.refit(job.collection.id);
  },
};

async function unpackArchive(
  services: Needs<'backgroundAnalyser' | 'db' | 'indexes' | 'uploads'>,
  job: UnzipJob,
  path: string,
  done: number,
): Promise<void> {
  const archive = { path, encoding: job.input.encoding };
  const names = await listZip(archive);
  await job.progress({ total: names.length });
  const top = findRootDirectory(names);
  const extractor = new SignatureExtractor(services.db, services.backgroundAnalyser);
  let batch: ArchiveMember[] = [];
  let [seen, bytes] = [0, 0];
  for await (const member of readZip(archive)) {
    job.signal.throwIfAborted();
    if (seen++ < done) continue;
    batch.push(member);
    bytes += 'bytes' in member ? member.bytes.length : 0;
    if (batch.length < BATCH.files && bytes < BATCH.bytes) continue;
    await storeMembers(services, job, extractor, batch, top);
    [batch, bytes] = [[], 0];
  }
  await storeMembers(services, job, extractor, batch, top);
  // Non-image files were included in the initial total.
  await job.progress({ total: seen });
}

/** The directory that holds everything, if one does. Keys leave it out, as those of an imported directory do. */
function findRootDirectory(names: readonly string[]): string {
  const top = names[0]?.slice(0, names[0].indexOf('/') + 1) ?? '';
  return names.every((name) => name.startsWith(top)) ? top : '';
}

async function storeMembers(
  { db, uploads, indexes }: Needs<'db' | 'indexes' | 'uploads'>,
  job: UnzipJob,
  extractor: SignatureExtractor,
  members: readonly ArchiveMember[],
  top: string,
): Promise<void> {
  const { keyPrefix, labelsFromFolders } = job.input;
  const files: ImportedFile[] = [];
  const skip = (relative: string, reason: string): void =>
    void files.push({ key: relative, relative, outcome: { code: 'UNREADABLE_FILE', reason } });
  const images = members.flatMap((member) => {
    const relative = ('key' in member ? member.key : member.path).slice(top.length);
    try {
      checkStorable(relative, 'the name');
      if ('bytes' in member) return { key: parseKey(keyPrefix + relative), relative, bytes: member.bytes };
      skip(relative, member.reason);
    } catch (error) {
      if (!(error instanceof KolmoError)) throw error;
      skip(relative, error.message);
    }
    return [];
  });

  const nameNotes = members.flatMap((member) =>
    'key' in member && member.note ? { path: member.key.slice(top.length), reason: member.note } : [],
  );
  await writeReports(db.prisma, job.id, 'NOTE', nameNotes);

  const view = getView(await db.prisma.collection.findUniqueOrThrow({ where: { id: job.collection.id } }));
  const candidates = await Promise.all(
    images.map(async ({ bytes }) => ({ source: { bytes }, hash: await computeSha256(bytes) })),
  );
  const outcomes = await extractor.extractSignatures(candidates, view);
  files.push(...images.map(({ key, relative }, index) => ({ key, relative, outcome: outcomes[index] })));
  // Files are written first: a row must never refer to a file that a crash has lost.
  const decodedFiles = candidates.filter((_, index) => 'hash' in outcomes[index]);
  for (const batch of splitIntoBatches(decodedFiles, WRITE_CONCURRENCY))
    await Promise.all(batch.map(({ hash, source }) => uploads.put(hash, source.bytes)));
  const rules = { view, labelsFromFolders, onConflict: getConflictPolicy(job.input), keyTaken: KEY_TAKEN };
  const undecodedCount = members.filter((member) => 'reason' in member && isEncodingProblem(member)).length;
  await indexes.write(job.collection.id, async (change) => {
    await writeBatch(change, job, files, rules);
    if (undecodedCount + nameNotes.length === 0) return;
    await updateCounts(change.tx, job.id, (counts) => {
      counts.undecodedNames += undecodedCount;
      counts.decodedNames += nameNotes.length;
    });
  });
}
