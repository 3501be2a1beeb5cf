import { TimeSlicer } from '@kolmo/core';
import { TABLE_FORMATS, writeCsv } from '@kolmo/tables';
import { defineDownload } from '../collections/file-routes.js';
import { readSplitImages } from './repository.js';

export const DEFAULT_SPLIT_FIELD = 'split';

export const splitTableRoute = defineDownload(
  'splits',
  { role: 'reader' },
  async ({ context, collection, query }) => {
    const images = await readSplitImages(
      context.services.db,
      collection.id,
      query.splitField ?? DEFAULT_SPLIT_FIELD,
    );
    const rows = images.map(({ key, labels, split }) => [key, labels.join(';'), split ?? '']);
    const text = await writeCsv([['file', 'label', 'split'], ...rows], new TimeSlicer(context.signal));
    return { name: `${collection.name} splits.csv`, type: TABLE_FORMATS.csv, body: Buffer.from(text) };
  },
);
