/** Covers the rounding of the exact distances, which are sums of 32-bit floats. */
const RADIUS_TOLERANCE = 1 + 1e-5;

/** Collects the rows that may be among the nearest `limit`, from distances that are known up to an error. */
export class CandidateCollector {
  /** At least `limit` rows lie within this distance, so a row that is surely farther is no candidate. */
  radius = Infinity;
  /** The largest distance between summaries among those rows. */
  maxSummaryDistance = Infinity;
  /** The lowest `limit` upper bounds, ascending. */
  readonly #upperBounds: Float64Array;
  readonly #candidates: { row: number; distance: number; lowerBound: number }[] = [];
  /** The summary distance of the row behind each of `#upperBounds`. */
  readonly #summaryDistances: Float64Array;

  constructor(limit: number) {
    this.#upperBounds = new Float64Array(limit).fill(Infinity);
    this.#summaryDistances = new Float64Array(limit).fill(Infinity);
  }

  /** Forgets the rows but keeps `radius`, for a scan that starts again. */
  clear(): void {
    this.#candidates.length = 0;
    this.#upperBounds.fill(Infinity);
  }

  addRow(row: number, distance: number, error: number, summaryDistance: number): void {
    const [bounds, summaryDistances] = [this.#upperBounds, this.#summaryDistances];
    this.#candidates.push({ row, distance, lowerBound: distance - error });
    const upperBound = distance + error;
    let rank = bounds.length - 1;
    if (upperBound >= bounds[rank]) return;
    for (; rank > 0 && bounds[rank - 1] > upperBound; rank--) {
      bounds[rank] = bounds[rank - 1];
      summaryDistances[rank] = summaryDistances[rank - 1];
    }
    bounds[rank] = upperBound;
    summaryDistances[rank] = summaryDistance;
    this.maxSummaryDistance = 0;
    for (let index = 0; index < bounds.length; index++)
      this.maxSummaryDistance = Math.max(this.maxSummaryDistance, summaryDistances[index]);
    this.radius = Math.min(this.radius, bounds[bounds.length - 1] * RADIUS_TOLERANCE);
  }

  /** By ascending estimated distance. */
  listRows(): number[] {
    return this.#candidates
      .filter(({ lowerBound }) => lowerBound <= this.radius)
      .sort((a, b) => a.distance - b.distance)
      .map(({ row }) => row);
  }
}
