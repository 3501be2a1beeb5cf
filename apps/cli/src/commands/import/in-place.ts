import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { KolmoError } from '@kolmo/core';
import type { Skipped } from '@kolmo/imaging';
import type { Client } from '../../server/client.js';
import { Progress } from '../../terminal/progress.js';
import { isBucketUrl } from '../../terminal/user-path.js';
import type { ImportOptions } from './command.js';
import { COUNT_NAMES, type Counts } from './counts.js';

export interface ImportReport {
  counts: Counts;
  skipped: Skipped[];
  notes: Skipped[];
}

interface Job {
  id: string;
  state: 'QUEUED' | 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'CANCELLED';
  done: number;
  total: number | null;
  /** Null only before the job has stored anything. */
  counts: Omit<Counts, 'skipped'>;
  error: { code: string; message: string } | null;
}

interface ReportPage {
  nodes: Skipped[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

const JOB = `{ id state done total error { code message } counts { ${COUNT_NAMES.filter((name) => name !== 'skipped').join(' ')} } }`;
const POLL_MILLISECONDS = 200;
/** The server may not read the folder, or has none at this path. */
const OUT_OF_REACH = ['FORBIDDEN', 'UNREADABLE_FOLDER'];

/** Has the server index the folder where it is. Undefined if it cannot, unless --in-place demands it. */
export async function importInPlace(
  client: Client,
  dir: string,
  { collection, folderLabels, inPlace, keyPrefix }: ImportOptions,
): Promise<ImportReport | undefined> {
  let job: Job;
  try {
    ({ job } = await client.request<{ job: Job }>(
      `mutation ($collection: String!, $path: String!, $labelsFromFolders: Boolean!, $keyPrefix: String) {
        job: importFolder(collection: $collection, path: $path, labelsFromFolders: $labelsFromFolders, keyPrefix: $keyPrefix) ${JOB}
      }`,
      { collection, path: isBucketUrl(dir) ? dir : resolve(dir), labelsFromFolders: folderLabels, keyPrefix },
    ));
  } catch (error) {
    if (!inPlace && error instanceof KolmoError && OUT_OF_REACH.includes(error.code)) return undefined;
    throw error;
  }

  return waitForImport(client, job.id);
}

/** Shows the progress of an import job until it ends, and returns its report. Throws unless it succeeds. */
export async function waitForImport(client: Client, id: string): Promise<ImportReport> {
  const fetchJob = async (): Promise<Job> =>
    (await client.request<{ job: Job }>(`query ($id: ID!) { job(id: $id) ${JOB} }`, { id })).job;
  let job = await fetchJob();
  await Progress.during('Importing', 0, async (progress) => {
    while (job.state === 'QUEUED' || job.state === 'RUNNING') {
      progress.update(job.done, job.total ?? 0);
      await setTimeout(POLL_MILLISECONDS);
      job = await fetchJob();
    }
  });
  if (job.state !== 'SUCCEEDED') {
    throw new KolmoError(
      job.error?.code ?? job.state,
      job.error?.message ?? 'The import was cancelled on the server.',
    );
  }
  const skipped = await readReport(client, id, 'skipped');
  const notes = await readReport(client, id, 'notes');
  return { counts: { ...job.counts, skipped: skipped.length }, skipped, notes };
}

async function readReport(client: Client, id: string, field: 'skipped' | 'notes'): Promise<Skipped[]> {
  const files: Skipped[] = [];
  let page: ReportPage | undefined;
  do {
    const { job } = await client.request<{ job: { page: ReportPage } }>(
      `query ($id: ID!, $after: String) {
        job(id: $id) { page: ${field}(after: $after) { nodes { path reason } pageInfo { hasNextPage endCursor } } }
      }`,
      { id, after: page?.pageInfo.endCursor },
    );
    page = job.page;
    files.push(...page.nodes);
  } while (page.pageInfo.hasNextPage);
  return files;
}
