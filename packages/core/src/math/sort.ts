/** Short lists take narrow digits, since they would not fill the histograms of wide ones. */
const DIGIT_BITS = { narrow: 8, wide: 11 };
const MIN_WIDE_LENGTH = 2048;

const float32 = new Float32Array(1);
const float32Bits = new Int32Array(float32.buffer);
const starts = new Uint32Array(3 << DIGIT_BITS.wide);

/**
 * The indices of `values` in ascending order of value. It is stable, and omits NaN.
 *
 * It is a radix sort on the values rounded to 32 bits, flipped so that they order as unsigned integers. The few
 * runs that the rounding left out of order are then sorted by comparison.
 */
export function argSort(values: Float64Array): Uint32Array {
  // Each item is a key and an index.
  let items = new Uint32Array(values.length * 2);
  let buffer = new Uint32Array(values.length * 2);
  let end = 0;
  const digitBits = values.length < MIN_WIDE_LENGTH ? DIGIT_BITS.narrow : DIGIT_BITS.wide;
  const [digitCount, passCount] = [1 << digitBits, Math.ceil(32 / digitBits)];
  starts.fill(0, 0, passCount * digitCount);
  for (let index = 0; index < values.length; index++) {
    if (Number.isNaN(values[index])) continue;
    float32[0] = values[index] + 0; // Turns −0 into 0.
    const key = float32Bits[0] ^ ((float32Bits[0] >> 31) | 0x80000000);
    items[end++] = key;
    items[end++] = index;
    for (let pass = 0; pass < passCount; pass++)
      starts[pass * digitCount + ((key >>> (pass * digitBits)) & (digitCount - 1))] += 2;
  }
  for (let pass = 0; pass < passCount; pass++) {
    const [first, shift] = [pass * digitCount, pass * digitBits];
    for (let digit = first, start = 0; digit < first + digitCount; digit++) {
      const size = starts[digit];
      starts[digit] = start;
      start += size;
    }
    for (let index = 0; index < end; index += 2) {
      const to = (starts[first + ((items[index] >>> shift) & (digitCount - 1))] += 2);
      buffer[to - 2] = items[index];
      buffer[to - 1] = items[index + 1];
    }
    [items, buffer] = [buffer, items];
  }
  const positions = buffer.subarray(0, end / 2);
  for (let first = 0, next = 1; first < positions.length; first = next++) {
    positions[first] = items[2 * first + 1];
    let sorted = true;
    for (; next < positions.length && items[2 * next] === items[2 * first]; next++) {
      positions[next] = items[2 * next + 1];
      sorted &&= values[positions[next - 1]] <= values[positions[next]];
    }
    if (!sorted) positions.subarray(first, next).sort((a, b) => values[a] - values[b] || a - b);
  }
  return positions;
}

/** Items, such as ids or rows, each with a value to sort by. */
export interface ScoredList {
  readonly items: Uint32Array;
  readonly values: Float64Array;
}

/** Sorts by ascending value. It is stable, and drops the items whose value is NaN. */
export function sortByValue({ items, values }: ScoredList): ScoredList {
  const order = argSort(values);
  const sorted = { items: new Uint32Array(order.length), values: new Float64Array(order.length) };
  for (let index = 0; index < order.length; index++) {
    sorted.items[index] = items[order[index]];
    sorted.values[index] = values[order[index]];
  }
  return sorted;
}

export function sliceScoredList({ items, values }: ScoredList, start: number, end?: number): ScoredList {
  return { items: items.subarray(start, end), values: values.subarray(start, end) };
}

/** Counts the values that equal their predecessor. */
export function countTies(values: Float64Array): number {
  let ties = 0;
  for (let index = 1; index < values.length; index++) if (values[index] === values[index - 1]) ties++;
  return ties;
}
