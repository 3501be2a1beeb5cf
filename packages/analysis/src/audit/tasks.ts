/**
 * The evidence that an image is an outlier adds up four parts: its local outlier factors (Breunig and others) in its
 * appearance statistics and in its symbol counts, its novelty, and how few images have about its size.
 */
import { computeMean, getRows, stackRows, subtract, type Matrix } from '@kolmo/core/math';
import { decodeCounts, type Sketches } from '@kolmo/index';
import { Workspace } from '@kolmo/search/algebra';
import { measureNeighbourhoods, MIN_NEIGHBOURS, type PointList } from './neighbourhoods.js';

/** They bring the sum to about one robust standard deviation. */
const WEIGHTS = { appearance: 0.85, counts: 0.3, novelty: 0.85 };
/** The evidence that scores 0.5, and the step that multiplies the odds by e. */
const EVIDENCE = { midpoint: 4.5, step: 1 };
/** `maxEvidence` is below the midpoint, so a rare size alone makes no outlier. `minSquare` is in squared octaves. */
const SIZE = { maxEvidence: 3, minSquare: 0.001 };
const MIN_FACTOR_DEVIATION = 0.1;
/** Whitening adds `ridge` to the variance of standardised statistics, and gives a typical row about the norm `norm`. */
const WHITENING = { ridge: 0.2, minDeviation: 0.03, norm: 0.5 };

export interface DescribedImages {
  readonly ids: Uint32Array;
  readonly sketches: Sketches;
  readonly appearances: Matrix;
  /** The logarithms of the side and of the aspect ratio. */
  readonly sizes: Matrix;
}

function getMedian(values: Float64Array): number {
  return values.toSorted()[values.length >> 1];
}

/** How much further each point is from its neighbours than they are from theirs, in robust standard deviations. */
function computeOutlierFactors(scored: PointList, sample: PointList): Float64Array {
  const [sampleSquares] = measureNeighbourhoods(sample, sample);
  const [sampleFactors, factors] = [sample, scored].map((points) => {
    const [own, neighbours] = measureNeighbourhoods(points, sample, sampleSquares);
    return own.map((value, position) => value - neighbours[position]);
  });
  const median = getMedian(sampleFactors);
  const deviation = 1.48 * getMedian(sampleFactors.map((factor) => Math.abs(factor - median)));
  return factors.map((factor) => (factor - median) / Math.max(MIN_FACTOR_DEVIATION, deviation));
}

/** Subtracts the mean of `sample` from both matrices, in place. */
function centreRows(scored: Matrix, sample: Matrix): void {
  const mean = computeMean(getRows(sample), sample.columns);
  for (const matrix of [scored, sample]) subtract(matrix, mean);
}

/** Both matrices in coordinates in which the columns of `sample` are uncorrelated. It overwrites them. */
function whitenRows(scored: Matrix, sample: Matrix): Matrix[] {
  const workspace = new Workspace();
  centreRows(scored, sample);
  const squares = getRows(sample).map((row) => row.map((value) => value * value));
  const deviations = computeMean(squares, sample.columns).map((variance) =>
    Math.max(WHITENING.minDeviation, Math.sqrt(variance)),
  );
  for (const row of [scored, sample].flatMap(getRows))
    deviations.forEach((deviation, column) => (row[column] /= deviation));
  const factor = WHITENING.norm * Math.sqrt(sample.rows / sample.columns);
  const axes = getRows(workspace.whiten(workspace.scatter(sample), WHITENING.ridge * sample.rows));
  const scaledAxes = stackRows(
    axes.map((axis) => axis.map((value) => factor * value)),
    sample.columns,
  );
  return [scored, sample].map((matrix) => workspace.dots(matrix, scaledAxes));
}

function computeSizeEvidence(scored: PointList, sample: PointList): Float64Array {
  centreRows(scored.vectors, sample.vectors);
  const [sampleValues, values] = [sample, scored].map((points) =>
    measureNeighbourhoods(points, sample)[0].map((logSquare) =>
      Math.log(Math.exp(logSquare) + SIZE.minSquare),
    ),
  );
  const median = getMedian(sampleValues);
  return values.map((value) => Math.min(SIZE.maxEvidence, Math.max(0, value - median)));
}

export function computeOutlierScores({
  scored,
  sample,
}: Record<'scored' | 'sample', DescribedImages>): Float64Array {
  if (sample.ids.length <= MIN_NEIGHBOURS) return new Float64Array(scored.ids.length);
  const toPointLists = ([scoredVectors, sampleVectors]: Matrix[]): [PointList, PointList] => [
    { ids: scored.ids, vectors: scoredVectors },
    { ids: sample.ids, vectors: sampleVectors },
  ];
  const { counts, novelties } = decodeCounts(scored.sketches);
  const countFactors = computeOutlierFactors(...toPointLists([counts, decodeCounts(sample.sketches).counts]));
  const appearanceFactors = computeOutlierFactors(
    ...toPointLists(whitenRows(scored.appearances, sample.appearances)),
  );
  return computeSizeEvidence(...toPointLists([scored.sizes, sample.sizes])).map((sizeEvidence, position) => {
    const evidence =
      WEIGHTS.appearance * appearanceFactors[position] +
      WEIGHTS.counts * countFactors[position] +
      WEIGHTS.novelty * novelties[position] +
      sizeEvidence;
    return 1 / (1 + Math.exp((EVIDENCE.midpoint - evidence) / EVIDENCE.step));
  });
}
