/**
 * Lists the cells that a signature uses, each as its position and, in the upper half, its root. Cells that
 * the query leaves empty save nothing in a join, so a scan skips them.
 */
export function listUsed(roots: usize, cells: i32, used: usize): i32 {
  let count = 0;
  for (let cell = 0; cell < cells; cell++) {
    const root = <u32>load<u8>(roots + cell);
    store<u32>(used + count * 4, cell | (root << 23));
    count += i32(root != 0);
  }
  return count;
}

/**
 * Sums the 128 × 128 `table` over the used cells of the query, against four signatures at once: that shares
 * the query's loads, and the four sums do not wait for each other.
 */
export function sumOverlaps(used: usize, count: i32, table: usize, a: usize, b: usize, c: usize, d: usize, sums: usize): void {
  let sumA: u32 = 0;
  let sumB: u32 = 0;
  let sumC: u32 = 0;
  let sumD: u32 = 0;
  for (const end = used + count * 4; used < end; used += 4) {
    const cell = <usize>load<u16>(used);
    const row = table + (<usize>load<u16>(used, 2) << 2);
    sumA += load<u32>(row + (<usize>load<u8>(a + cell) << 2));
    sumB += load<u32>(row + (<usize>load<u8>(b + cell) << 2));
    sumC += load<u32>(row + (<usize>load<u8>(c + cell) << 2));
    sumD += load<u32>(row + (<usize>load<u8>(d + cell) << 2));
  }
  store<u32>(sums, sumA);
  store<u32>(sums, sumB, 4);
  store<u32>(sums, sumC, 8);
  store<u32>(sums, sumD, 12);
}

/** The number of symbols in a stream: the sum of its squared roots. */
export function countTotal(roots: usize, cells: i32): i32 {
  let totals = i32x4.splat(0);
  let cell = 0;
  for (; cell + 8 <= cells; cell += 8) {
    const values = v128.load8x8_u(roots + cell);
    totals = i32x4.add(totals, i32x4.dot_i16x8_s(values, values));
  }
  totals = i32x4.add(totals, i32x4.shuffle(totals, totals, 2, 3, 0, 1));
  let total = i32x4.extract_lane(totals, 0) + i32x4.extract_lane(totals, 1);
  for (; cell < cells; cell++) {
    const root = <i32>load<u8>(roots + cell);
    total += root * root;
  }
  return total;
}
