import {
  renderQrels,
  renderReport,
  REPORT_FORMATS,
  trecFileName,
  type ReportFormat,
} from '@kolmo/evaluation';
import { invalidInput } from '../../platform/common/errors.js';
import { builder } from '../../platform/graphql/builder.js';
import { fileUrl } from '../../platform/http/files.js';
import { defineDownload } from '../collections/file-routes.js';
import { loadCollectionById } from '../collections/lookup.js';
import { readSetup } from './image-repository.js';
import { readReport } from './result-repository.js';
import { RunType } from './run-type.js';
import { requireRun, type Run } from './run.js';

const ROUTE = 'report';

interface ReportFile {
  format: ReportFormat | 'qrels';
  name: string;
  /** A TREC run holds one measure. */
  measure?: string;
}

function listReportFiles({ options }: Run): ReportFile[] {
  const whole = (Object.keys(REPORT_FORMATS) as ReportFormat[]).filter((format) => format !== 'trec');
  return [
    ...whole.map((format) => ({ format, name: REPORT_FORMATS[format].file })),
    { format: 'qrels', name: 'qrels.txt' },
    ...options.measures.map((measure) => ({ format: 'trec' as const, name: trecFileName(measure), measure })),
  ];
}

export const runDownloadRoute = defineDownload(
  ROUTE,
  { role: 'reader' },
  async ({ context, collection, query }) => {
    const { db } = context.services;
    const run = await requireRun(context, query.run ?? '', { collectionId: collection.id });
    const files = listReportFiles(run);
    const file = files.find(
      ({ format, measure }) =>
        format === query.format && (!measure || measure === (query.measure ?? measure)),
    );
    if (!file) {
      const formats = [...new Set(files.map(({ format }) => format))].join(', ');
      throw invalidInput(`Expected a "format" out of ${formats}, and for trec a "measure" of this run.`);
    }
    const { format, name, measure } = file;
    if (format === 'qrels') return { name, type: 'text/plain', body: renderQrels(await readSetup(db, run)) };
    const body = await renderReport(await readReport(db, run), format, { measure });
    return { name, type: REPORT_FORMATS[format].mediaType, body };
  },
);

const ReportFileType = builder.objectRef<ReportFile & { url: string }>('ReportFile').implement({
  fields: (t) => ({
    format: t.exposeString('format'),
    name: t.exposeString('name'),
    url: t.exposeString('url', { description: 'Relative to the server. It needs a key.' }),
  }),
});

builder.objectField(RunType, 'reports', (t) =>
  t.field({
    type: [ReportFileType],
    description: 'The files that `kolmo eval --out` would write. Empty until the run is done.',
    async resolve(run, _, context) {
      if (!run.verdict) return [];
      const collection = (await loadCollectionById(context, run.collectionId)).name;
      return listReportFiles(run).map((file) => {
        const { format, measure } = file;
        return {
          ...file,
          url: fileUrl(ROUTE, { collection, run: run.id, format, ...(measure && { measure }) }),
        };
      });
    },
  }),
);
