/** The CSV from which users delete incoming files, so each source is checked against its file as it is now. */
import { TimeSlicer } from '@kolmo/core';
import { writeCsv } from '@kolmo/tables';
import { invalidInput } from '../../platform/common/errors.js';
import { defineDownload } from '../collections/file-routes.js';
import { requireCollection } from '../collections/lookup.js';
import { listImageFiles } from '../images/repository.js';
import { readComparedImages } from './comparison-repository.js';
import { findPresentFiles } from './presence.js';

export const comparisonRoute = defineDownload(
  'comparison.csv',
  { role: 'reader' },
  async ({ context, collection, query }) => {
    const { db, backgroundAnalyser } = context.services;
    if (query.against === undefined) throw invalidInput('Add "&against=NAME" to the URL.');
    const archive = await requireCollection(context, query.against);
    const rows = await readComparedImages(db, { collectionId: collection.id, archiveId: archive.id });
    const matchedIds = new Set(rows.flatMap(({ id, sourceId }) => (sourceId === null ? [] : [id, sourceId])));
    const files = (await Promise.all([collection, archive].map(({ id }) => listImageFiles(db, id))))
      .flat()
      .filter(({ id }) => matchedIds.has(id));
    const presentIds = await findPresentFiles(backgroundAnalyser, files, context.signal);
    const presentKeys = new Map<number | null, string>(
      files.filter(({ id }) => presentIds.has(id)).map(({ id, key }) => [id, key]),
    );
    const lines = rows
      .filter(({ id, sourceId }) => sourceId === null || presentIds.has(id))
      .map(({ key, sourceId, isSameFile, isBetter }) => {
        const source = presentKeys.get(sourceId);
        if (source === undefined) return [key, 'new', ''];
        return [key, isSameFile ? 'same file' : isBetter ? 'better' : 'archived', source];
      });
    return {
      name: `${collection.name} against ${archive.name}.csv`,
      type: 'text/csv; charset=utf-8',
      body: await writeCsv([['file', 'status', 'source'], ...lines], new TimeSlicer(context.signal)),
    };
  },
);
