import { createHash } from 'node:crypto';
import type { Measure } from '@kolmo/distance';
import { getVector, type ParsedVectors } from '@kolmo/tables';
import type { EvaluationImage } from './setup.js';

type RowFeatureLoader = (measure: Measure, ids: readonly number[]) => Promise<(Uint8Array | null)[]>;

/** Treats a table's rows as images, with ids from 1. A row's content is its vector, so equal rows are copies. */
export function convertRowsToImages(table: ParsedVectors): {
  images: EvaluationImage[];
  load: RowFeatureLoader;
} {
  const images = table.lines.map((line, row) => ({
    id: row + 1,
    name: `row-${line}`,
    hash: createHash('sha256').update(getVector(table, row)).digest('hex'),
    labels: table.labels?.[row] ? [table.labels[row]] : [],
    group: table.groups?.[row],
  }));
  const load: RowFeatureLoader = ({ feature }, ids) =>
    Promise.resolve(
      ids.map((id) => {
        if (feature.input === 'raster') return null;
        return feature.input === 'hash'
          ? feature.extract(images[id - 1].hash)
          : feature.extract(getVector(table, id - 1));
      }),
    );
  return { images, load };
}
