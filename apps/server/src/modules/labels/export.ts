/** Exports a collection's ground truth as files. */
import { TimeSlicer } from '@kolmo/core';
import { TABLE_FORMATS, writeGroups, writeJudgements, writeLabels, type TableFormat } from '@kolmo/tables';
import { invalidInput } from '../../platform/common/errors.js';
import type { Download, FileRoute } from '../../platform/http/files.js';
import { defineDownload } from '../collections/file-routes.js';
import { readGroundTruth, type CollectionTruth } from './ground-truth-repository.js';

function createTableDownload<Format extends string>(
  what: string,
  types: Record<Format, string>,
  write: (truth: CollectionTruth, format: Format, getKey: (id: number) => string) => Promise<Uint8Array>,
): FileRoute {
  return defineDownload(
    what,
    { role: 'reader' },
    async ({ context, collection, query }): Promise<Download> => {
      const format = (query.format ?? 'csv') as Format;
      if (!Object.hasOwn(types, format))
        throw invalidInput(
          `Expected one of ${Object.keys(types).join(', ')} for "format", but received "${format}".`,
        );
      const truth = await readGroundTruth(context.services.db, collection.id);
      const keys = new Map<number, string>();
      await new TimeSlicer(context.signal).forEach(truth.images, ({ id, name }) => keys.set(id, name));
      const body = await write(truth, format, (id) => keys.get(id)!);
      return { name: `${collection.name} ${what}.${format}`, type: types[format], body };
    },
  );
}

const labelsRoute = createTableDownload<TableFormat>('labels', TABLE_FORMATS, ({ images }, format) =>
  writeLabels(
    images.map(({ name, labels }) => ({ key: name, labels })),
    format,
  ),
);

const groupsRoute = createTableDownload<TableFormat>('groups', TABLE_FORMATS, ({ groups }, format, getKey) =>
  writeGroups(
    groups.map(({ name, members, queries }) => ({
      name,
      members: members.map(getKey),
      queries: queries.map(getKey),
    })),
    format,
  ),
);

const judgementsRoute = createTableDownload<TableFormat | 'qrels'>(
  'judgements',
  { ...TABLE_FORMATS, qrels: 'text/plain' },
  ({ judgements }, format, getKey) =>
    writeJudgements(
      judgements.map(({ query, image, grade }) => ({ query: getKey(query), file: getKey(image), grade })),
      format,
    ),
);

export const groundTruthRoutes = [labelsRoute, groupsRoute, judgementsRoute];
