import { norm } from './simd/norms';

/** Writes the Minkowski distance of order `p` from `query` to each of `rows` of `table`. */
export function scan(
  query: usize,
  table: usize,
  bytes: usize,
  rows: usize,
  count: usize,
  p: f64,
  out: usize,
): void {
  for (let index: usize = 0; index < count; index++) {
    store<f64>(out + 8 * index, norm(query, table + bytes * load<u32>(rows + 4 * index), bytes, p));
  }
}
