/**
 * m_p(x, y) = ((1/d) Σ (|Rᵢ| / N)ᵖ)^(1/p), equation 3 of the m_p paper. |Rᵢ| counts the collection's values of
 * dimension i in [min(xᵢ, yᵢ) − σᵢ, max(xᵢ, yᵢ) + σᵢ], through bins. So m_p(x, x) is not 0, though it is the least.
 */
import type { Scanner } from '../base/measure.js';
import type { Distribution } from './distribution.js';
import { massScale, SpanTable } from './spans.js';
import { scanRows } from './table.js';

export interface MassSettings {
  readonly p: number;
  /** σᵢ, in standard deviations of the dimension. */
  readonly sigma: number;
}

export function massScanner(
  features: readonly Uint8Array[],
  distribution: Distribution,
  { p, sigma }: MassSettings,
): Scanner {
  const spans = new SpanTable(features, distribution, sigma);
  const { kernel, address, lanes } = spans;
  const side = distribution.bins + 1;
  const single = Float64Array.from({ length: side }, (_, bins) => bins ** p);
  const powers = kernel.put(
    new Float64Array(side * side).map((_, cell) => single[Math.floor(cell / side)] + single[cell % side]),
  );
  const scale = massScale(distribution, p);
  return {
    distances: (query, rows) =>
      scanRows(kernel, rows, (list, out) =>
        kernel.exports.scanMass(
          spans.put([query]),
          address,
          lanes,
          list,
          rows.length,
          p,
          powers,
          side,
          scale,
          out,
        ),
      ),
  };
}
