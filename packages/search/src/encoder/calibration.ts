/**
 * Finds how far a match under `auto` may be and still count as similar, without labels. The embedding treats its own
 * sample differently from other images, so it is fitted once more without some of them, and both kinds serve as queries.
 */
import { argMax, getRows, stackRows, type Matrix } from '@kolmo/core/math';
import type { Workspace } from '../algebra/workspace.js';
import { getQuantile } from '../scoring/quantile.js';
import { computeSketchDistance } from '../scoring/sketch-distance.js';
import { embedVectors, fitEmbedding } from './embedding.js';

/** A smaller sample than `minSampleSize` is not split. */
const HELD_OUT = { oneIn: 6, minSampleSize: 48 };

/** How many of the fitted images serve as queries. */
const MAX_FITTED_QUERY_COUNT = 256;

/** The share of the collection's own images whose best match is not weak. */
const SIMILAR_QUANTILE = 0.885;

/** `min` is for collections of tight groups, whose nearest neighbours are much closer than the rest of a group. */
const SIMILAR_DISTANCE = { min: 0.25, max: 1 };

/** The largest `computeSketchDistance` of a similar match. `data` and `novelties` have a row for each sampled image. */
export function fitSimilarDistance(
  workspace: Workspace,
  data: Matrix,
  novelties: Float32Array,
  coverage: number,
): number {
  if (data.rows < 2) return SIMILAR_DISTANCE.min;
  const vectors = getRows(data);
  const selectRows = (rows: readonly number[]): Matrix =>
    stackRows(
      rows.map((row) => vectors[row]),
      data.columns,
    );
  const isHeldOut = (row: number): boolean =>
    data.rows >= HELD_OUT.minSampleSize && row % HELD_OUT.oneIn === 0;
  const { true: heldOutRows = [], false: fittedRows = [] } = Object.groupBy(
    vectors.keys(),
    (row) => `${isHeldOut(row)}`,
  );
  const embedding = fitEmbedding(workspace, selectRows(fittedRows), { coverage });
  const gallery = embedVectors(workspace, selectRows(fittedRows), embedding);
  const measureQuantile = (rows: readonly number[], queries: Matrix): number => {
    const distances = getRows(workspace.dots(queries, gallery)).map((cosines, query) => {
      if (fittedRows[query] === rows[query]) cosines[query] = -1;
      return computeSketchDistance(cosines[argMax(cosines)], novelties[rows[query]]);
    });
    return distances.length > 0 ? getQuantile(distances, SIMILAR_QUANTILE) : 0;
  };
  const quantile = Math.max(
    measureQuantile(heldOutRows, embedVectors(workspace, selectRows(heldOutRows), embedding)),
    measureQuantile(
      fittedRows,
      stackRows(getRows(gallery).slice(0, MAX_FITTED_QUERY_COUNT), gallery.columns),
    ),
  );
  return Math.max(SIMILAR_DISTANCE.min, Math.min(SIMILAR_DISTANCE.max, quantile));
}
