/**
 * HDDD(x, y) = ((1/d) Σ (Wᵢ |Rᵢ| / N)ᵖ)^(1/p), equation 4 of the m_p paper, whose text can be read in several ways:
 *
 *   paper       Wᵢ = α ED(x, y) where the mass is high and the gap |xᵢ − yᵢ| small, and 1 elsewhere
 *   scaled      the same, with ED divided by the greatest that the query can have within the collection's ranges
 *   all         Wᵢ = α ED(x, y) in every dimension
 *   dimension   Wᵢ = α × the gap, divided by the query's greatest gap in that dimension
 *
 * "High" and "small" are against the midpoints of the least and greatest mass and gap that the query has with the
 * collection. Both grow with the distance from xᵢ, so they follow from xᵢ and the ends of the range. A distance
 * therefore does not depend on which other rows are measured with it.
 */
import { unpackFloats } from '../features/floats.js';
import type { Scanner } from '../base/measure.js';
import type { Distribution } from './distribution.js';
import { massScanner, type MassSettings } from './mass.js';
import { minkowskiScanner } from './minkowski.js';
import { massScale, SpanTable } from './spans.js';
import { scanRows, VectorTable } from './table.js';

export interface HybridSettings extends MassSettings {
  readonly weight: 'paper' | 'scaled' | 'all' | 'dimension';
  readonly alpha: number;
}

export function hybridScanner(
  features: readonly Uint8Array[],
  distribution: Distribution,
  settings: HybridSettings,
): Scanner {
  if (settings.weight === 'all') return productScanner(features, distribution, settings);
  const { p, sigma } = settings;
  const spans = new SpanTable(features, distribution, sigma);
  const { kernel, lanes } = spans;
  const values = new VectorTable(kernel, distribution.dimensions, features);
  const scale = massScale(distribution, p);
  return {
    distances: (query, rows) =>
      scanRows(kernel, rows, (list, out) => {
        const querySpans = spans.put([query]);
        const ownSpans = kernel.view(Uint8Array, querySpans, 2 * lanes);
        const { plan, perDistance } = planWeights(unpackFloats(query), ownSpans, distribution, settings);
        const pairs = [querySpans, spans.address, values.put([query]), values.address] as const;
        kernel.exports.scanHybrid(
          ...pairs,
          lanes,
          list,
          rows.length,
          p,
          kernel.put(plan),
          perDistance,
          scale,
          out,
        );
      }),
  };
}

/** One weight for every dimension comes out of the mean: HDDD = α × ED × m_p. */
function productScanner(
  features: readonly Uint8Array[],
  distribution: Distribution,
  settings: HybridSettings,
): Scanner {
  const mass = massScanner(features, distribution, settings);
  const euclidean = minkowskiScanner(features, 2);
  return {
    distances(query, rows) {
      const products = mass.distances(query, rows);
      const gaps = euclidean.distances(query, rows);
      for (let at = 0; at < rows.length; at++) products[at] *= settings.alpha * gaps[at];
      return products;
    },
  };
}

/** The thresholds and weights of one query, as `scanHybrid` in `assembly/mass.ts` takes them. */
function planWeights(
  query: Float32Array,
  spans: Uint8Array,
  { bins, least, greatest }: Distribution,
  { weight, alpha }: HybridSettings,
): { plan: Float32Array; perDistance: number } {
  const lanes = spans.length / 2;
  const plan = new Float32Array(5 * lanes);
  const [thresholds, limits, slopes] = [0, 1, 2].map((part) => plan.subarray(part * lanes));
  let farthestSquared = 0;
  query.forEach((value, at) => {
    const nearest = Math.max(0, least[at] - value, value - greatest[at]);
    const farthest = Math.max(value - least[at], greatest[at] - value);
    farthestSquared += farthest * farthest;
    if (weight === 'dimension') {
      limits[at] = Infinity;
      // A slope beyond the range of a float would turn a gap of 0 into NaN.
      slopes[at] = farthest > 1e-30 ? alpha / farthest : 0;
    } else {
      const [first, end] = [spans[at], spans[lanes + at]];
      thresholds[at] = (end - first + Math.max(end, bins - first)) / 2;
      limits[at] = (nearest + farthest) / 2;
    }
  });
  const perDistance = {
    paper: alpha,
    all: alpha,
    scaled: alpha / (Math.sqrt(farthestSquared) || 1),
    dimension: 0,
  };
  return { plan, perDistance: perDistance[weight] };
}
