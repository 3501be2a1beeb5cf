/**
 * Hamming distances of 128-bit codes by table. For a block of examples, the table has the distances to every value of
 * every nibble, so a target's distances to the block are a sum of 32 rows. The table fits in the L1 cache.
 */
const BLOCK_SIZE: u32 = 64;
const NIBBLE_COUNT: usize = 32;
/** The 16 rows of one nibble. */
const NIBBLE_BYTES: usize = 16 * BLOCK_SIZE;
const TABLE = memory.data(<i32>(NIBBLE_COUNT * NIBBLE_BYTES), 64);

function fillTable(examples: usize, count: u32, recordBytes: usize): void {
  for (let nibble: usize = 0; nibble < NIBBLE_COUNT; nibble++) {
    const rows = TABLE + nibble * NIBBLE_BYTES;
    // The first row holds the examples' nibbles until its distances replace them.
    for (let index: u32 = 0; index < count; index++)
      store<u8>(rows + index, (load<u8>(examples + <usize>index * recordBytes + (nibble >> 1)) >> <u8>(4 * (nibble & 1))) & 15);
    for (let column: usize = 0; column < BLOCK_SIZE; column += 16) {
      const nibbles = v128.load(rows + column);
      for (let value: usize = 0; value < 16; value++)
        v128.store(rows + value * BLOCK_SIZE + column, i8x16.popcnt(v128.xor(nibbles, i8x16.splat(<i8>value))));
    }
  }
}

/** A bit for each example that is within `bound`, directly or mirrored. */
@inline function findNearLanes(evenBits: v128, oddBits: v128, bound: v128): u64 {
  const nearerOddBits = i8x16.min_u(oddBits, i8x16.sub(i8x16.splat(64), oddBits));
  return <u64>i8x16.bitmask(i8x16.le_u(i8x16.add(evenBits, nearerOddBits), bound));
}

@inline function findNearExamples(even: u64, odd: u64, maxDistance: u32): u64 {
  let evenA = i8x16.splat(0), evenB = evenA, evenC = evenA, evenD = evenA;
  let oddA = evenA, oddB = evenA, oddC = evenA, oddD = evenA;
  for (let rows = TABLE; rows < TABLE + 16 * NIBBLE_BYTES; rows += NIBBLE_BYTES, even >>= 4, odd >>= 4) {
    const evenRow = rows + (<usize>even & 15) * BLOCK_SIZE;
    const oddRow = rows + (<usize>odd & 15) * BLOCK_SIZE + 16 * NIBBLE_BYTES;
    evenA = i8x16.add(evenA, v128.load(evenRow));
    evenB = i8x16.add(evenB, v128.load(evenRow, 16));
    evenC = i8x16.add(evenC, v128.load(evenRow, 32));
    evenD = i8x16.add(evenD, v128.load(evenRow, 48));
    oddA = i8x16.add(oddA, v128.load(oddRow));
    oddB = i8x16.add(oddB, v128.load(oddRow, 16));
    oddC = i8x16.add(oddC, v128.load(oddRow, 32));
    oddD = i8x16.add(oddD, v128.load(oddRow, 48));
  }
  const bound = i8x16.splat(<i8>maxDistance);
  return (
    findNearLanes(evenA, oddA, bound) |
    (findNearLanes(evenB, oddB, bound) << 16) |
    (findNearLanes(evenC, oddC, bound) << 32) |
    (findNearLanes(evenD, oddD, bound) << 48)
  );
}

/** Keeps the three least entries in order. */
@inline function insertEntry(entries: usize, entry: u32): void {
  const first = load<u32>(entries), second = load<u32>(entries, 4);
  store<u32>(entries, min(load<u32>(entries, 8), max(second, entry)), 8);
  store<u32>(entries, min(second, max(first, entry)), 4);
  store<u32>(entries, min(first, entry));
}

export function findNeighbours(examples: usize, exampleCount: u32, targets: usize, targetCount: u32, recordBytes: usize, maxDistance: u32, out: usize): void {
  memory.fill(out, 0xff, 12 * targetCount);
  for (let start: u32 = 0; start < exampleCount; start += BLOCK_SIZE) {
    const count = min(BLOCK_SIZE, exampleCount - start);
    fillTable(examples + <usize>start * recordBytes, count, recordBytes);
    const usedLanes = u64.MAX_VALUE >> <u64>(BLOCK_SIZE - count);
    for (let target = targets, entries = out; entries < out + 12 * targetCount; target += recordBytes, entries += 12) {
      const even = load<u64>(target), odd = load<u64>(target, 8);
      const bound = min(maxDistance, load<u32>(entries, 8) >> 16);
      for (let lanes = findNearExamples(even, odd, bound) & usedLanes; lanes != 0; lanes &= lanes - 1) {
        const index = start + <u32>ctz(lanes);
        const evenBits = <u32>popcnt(even ^ load<u64>(examples + <usize>index * recordBytes));
        const oddBits = <u32>popcnt(odd ^ load<u64>(examples + <usize>index * recordBytes, 8));
        for (let isMirrored: u32 = 0; isMirrored < 2; isMirrored++) {
          const distance = evenBits + (isMirrored ? 64 - oddBits : oddBits);
          if (distance <= bound) insertEntry(entries, (distance << 16) | (index << 1) | isMirrored);
        }
      }
    }
  }
}
