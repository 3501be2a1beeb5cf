import { unpackFloats } from '@kolmo/distance';
import { TABLE_FORMATS, writeVectorCsv, writeVectorParquet, type KeyedVector } from '@kolmo/tables';
import { invalidInput } from '../../platform/common/errors.js';
import type { Database } from '../../platform/database/database.js';
import { defineDownload } from '../collections/file-routes.js';
import {
  listVectorSets,
  parseSetName,
  selectVectorSet,
  type VectorSet,
} from '../features/vector-repository.js';
import { readVectorPage } from './repository.js';

const PAGE = { maxValues: 2 ** 16, maxImages: 1000 };

async function* readBatches(db: Database, set: VectorSet): AsyncGenerator<KeyedVector[]> {
  const pageSize = Math.min(PAGE.maxImages, Math.ceil(PAGE.maxValues / set.dimensions));
  for (let afterKey: string | undefined = ''; afterKey !== undefined;) {
    const page = await readVectorPage(db, set, afterKey, pageSize);
    afterKey = page.at(-1)?.key;
    const rows = page.flatMap(({ key, bytes }) => (bytes ? { key, vector: unpackFloats(bytes) } : []));
    if (rows.length > 0) yield rows;
  }
}

export const vectorsRoute = defineDownload(
  'vectors',
  { role: 'reader' },
  async ({ context, collection, query }) => {
    const { db } = context.services;
    const set = selectVectorSet(await listVectorSets(db.prisma, collection.id), parseSetName(query.set));
    const { format = 'csv' } = query;
    if (format !== 'csv' && format !== 'parquet')
      throw invalidInput(`Expected csv or parquet for "format", but received "${format}".`);
    const batches = readBatches(db, set);
    return {
      name: `${collection.name} ${set.name}.${format}`,
      type: TABLE_FORMATS[format],
      body: format === 'csv' ? writeVectorCsv(set.dimensions, batches) : writeVectorParquet(batches),
    };
  },
);
