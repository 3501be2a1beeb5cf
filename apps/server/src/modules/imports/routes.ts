import { KolmoError, TimeSlicer } from '@kolmo/core';
import { checkNameEncoding } from '@kolmo/imaging';
import { writeCsv } from '@kolmo/tables';
import { LIMITS } from '../../platform/common/limits.js';
import { parseId, parseKeyPrefix, parseName } from '../../platform/common/text.js';
import { parseFlag } from '../../platform/http/files.js';
import { defineDownload, defineUpload } from '../collections/file-routes.js';
import { readReportRows } from '../jobs/report-repository.js';
import { receiveArchive } from './archives.js';
import { unzipJob } from './unzip-job.js';

export const archiveRoute = defineUpload(
  'archive',
  { role: 'curator', maxBytes: LIMITS.archiveBytes },
  async ({ context: { services }, collection, query, body }) => {
    const keyPrefix = parseKeyPrefix(query.keyPrefix) ?? '';
    const title = `Unpack ${query.name ? parseName(query.name, "An archive's name") : 'an archive'}`;
    const encoding = query.encoding || undefined;
    if (encoding) await checkNameEncoding(encoding);
    const input = {
      keyPrefix,
      encoding,
      labelsFromFolders: parseFlag(query, 'labelsFromFolders', true),
      replace: parseFlag(query, 'replace', false),
      keepBoth: parseFlag(query, 'keepBoth', true),
      archive: await receiveArchive(services, body, encoding),
    };
    const { id } = await services.jobs.add(unzipJob, { collectionId: collection.id, title, input });
    return { job: String(id) };
  },
);

export const reportRoute = defineDownload(
  'report.csv',
  { role: 'reader' },
  async ({ context, collection, query }) => {
    const { db } = context.services;
    const id = parseId(query.job ?? '');
    if ((await db.prisma.job.count({ where: { id, collectionId: collection.id } })) === 0)
      throw new KolmoError('UNKNOWN_JOB', 'This collection has no such job. Add "&job=ID" to the URL.');
    const rows = await readReportRows(db, id);
    return {
      name: `${collection.name} report ${id}.csv`,
      type: 'text/csv; charset=utf-8',
      body: await writeCsv(
        [['path', 'kind', 'reason'], ...rows.map(({ cells }) => cells)],
        new TimeSlicer(context.signal),
      ),
    };
  },
);
