// The steps of a scan. Threads run them on one memory at once, each with its own `query`, `mask` and lists.

/**
 * Lists the rows whose bit is set in the `words` words of `mask`, the first bit being row `first`. It stops after the
 * word that brings them to `enough`. Gives their number.
 */
export function list(mask: usize, words: i32, first: i32, enough: i32, rows: usize): i32 {
  let to = rows;
  for (const end = mask + words * 4, full = rows + enough * 4; mask < end && to < full; mask += 4, first += 32) {
    for (; mask + 16 < end && !v128.any_true(v128.load(mask)); mask += 16) first += 128;
    let bits = load<u32>(mask);
    if (bits == u32.MAX_VALUE) {
      let four = i32x4.add(i32x4.splat(first), i32x4(0, 1, 2, 3));
      for (const last = to + 128; to < last; to += 16, four = i32x4.add(four, i32x4.splat(4))) v128.store(to, four);
    } else {
      for (; bits != 0; bits &= bits - 1, to += 4) store<i32>(to, first + ctz(bits));
    }
  }
  return <i32>(to - rows) >> 2;
}

// Every index is below 16, where the relaxed swizzle gives the same on all processors.
@inline function lookUp(bytes: v128, low: v128, high: v128, nibble: v128): v128 {
  return i8x16.add_sat_u(
    i8x16.relaxed_swizzle(low, v128.and(bytes, nibble)),
    i8x16.relaxed_swizzle(high, v128.and(i16x8.shr_u(bytes, 4), nibble)),
  );
}

/**
 * Writes the penalty of each row of `mask`, and clears the bit of those where it is above `most`. The signs of 16 rows
 * lie together: the first byte of each, then the second. `tables` has the 16 penalties of each half of each byte.
 */
export function sift(signs: usize, mask: usize, words: i32, tables: usize, most: i32, penalties: usize): void {
  const limit = i8x16.splat(<i8>most), nibble = i8x16.splat(15);
  for (const end = mask + words * 4; mask < end; mask += 2, penalties += 16) {
    let sum = i8x16.splat(0);
    for (let table = tables; table < tables + 512; table += 128, signs += 64) {
      const a = lookUp(v128.load(signs), v128.load(table), v128.load(table, 16), nibble);
      const b = lookUp(v128.load(signs, 16), v128.load(table, 32), v128.load(table, 48), nibble);
      const c = lookUp(v128.load(signs, 32), v128.load(table, 64), v128.load(table, 80), nibble);
      const d = lookUp(v128.load(signs, 48), v128.load(table, 96), v128.load(table, 112), nibble);
      sum = i8x16.add_sat_u(sum, i8x16.add_sat_u(i8x16.add_sat_u(a, b), i8x16.add_sat_u(c, d)));
    }
    v128.store(penalties, sum);
    store<u16>(mask, load<u16>(mask) & i8x16.bitmask(i8x16.le_u(sum, limit)));
  }
}

@inline function dot8(sum: v128, bytes: v128, weights: v128): v128 {
  return i32x4.add(sum, i32x4.dot_i16x8_s(bytes, weights));
}

@inline function dot32(sum: v128, sketch: usize, query: usize): v128 {
  sum = dot8(sum, v128.load8x8_s(sketch), v128.load(query));
  sum = dot8(sum, v128.load8x8_s(sketch, 8), v128.load(query, 16));
  sum = dot8(sum, v128.load8x8_s(sketch, 16), v128.load(query, 32));
  return dot8(sum, v128.load8x8_s(sketch, 24), v128.load(query, 48));
}

/** Reads a little of each listed sketch. A loop this short has many reads under way, and leaves them in the cache. */
function fetch(sketches: usize, stride: i32, width: i32, rows: usize, count: i32): i32 {
  let sum = 0;
  for (const end = rows + count * 4; rows < end; rows += 4) {
    const sketch = sketches + <usize>load<i32>(rows) * stride;
    sum += load<i32>(sketch) + load<i32>(sketch + width - 4);
  }
  return sum;
}

/**
 * Scores the `count` listed rows. Of each sketch, `width` signed bytes count (32 or 96); the query has a 16-bit
 * weight for each. A row that reaches `floor` is appended to `hits` with its score. Gives their number.
 */
export function score(sketches: usize, stride: i32, width: i32, rows: usize, count: i32, query: usize, floor: i32, hits: usize): i32 {
  const end = rows + count * 4;
  // The sum is stored only so that the compiler keeps the reads.
  if (count > 0 && load<i32>(end - 4) - load<i32>(rows) > 2 * count) store<i32>(hits, fetch(sketches, stride, width, rows, count));
  // A core reads memory half again as fast at four places as at one.
  const quarter = (count + 3) & ~3;
  let to = hits;
  for (const firstEnd = rows + quarter; rows < firstEnd; rows += 4) {
    for (let at = rows; at < end; at += quarter) {
      const row = load<i32>(at);
      const sketch = sketches + <usize>row * stride;
      let sum = dot32(i32x4.splat(0), sketch, query);
      if (width > 32) sum = dot32(dot32(sum, sketch + 32, query + 64), sketch + 64, query + 128);
      sum = i32x4.add(sum, i32x4.shuffle(sum, sum, 2, 3, 0, 1));
      const total = i32x4.extract_lane(i32x4.add(sum, i32x4.shuffle(sum, sum, 1, 0, 3, 2)), 0);
      if (total < floor) continue;
      store<i32>(to, row);
      store<i32>(to, total, 4);
      to += 8;
    }
  }
  return <i32>(to - hits) >> 3;
}
