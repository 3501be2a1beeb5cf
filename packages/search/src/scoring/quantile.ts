/** The value that the share `quantile` of `values` is below. `values` must not be empty. */
export function getQuantile(values: readonly number[], quantile: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(quantile * values.length))];
}
