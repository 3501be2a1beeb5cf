// The arithmetic coder of Witten, Neal and Cleary (1987), with 32-bit registers and a fixed table of counts.
const { floor } = Math;
const [WHOLE, HALF, QUARTER] = [2 ** 32, 2 ** 31, 2 ** 30];

/** Narrows the interval by each symbol that `next` gives, and calls `shift` for each bit that is settled or put off. */
function run(
  counts: number[],
  next: (low: number, range: number, starts: number[]) => number,
  shift: (offset: number) => void,
): number {
  const starts = [0];
  for (const count of counts) starts.push(starts.at(-1)! + count);
  const total = starts.at(-1)!;
  let [low, high] = [0, WHOLE - 1];
  for (let at = 0; at < total; at++) {
    const range = high - low + 1;
    const symbol = next(low, range, starts);
    high = low + floor((range * starts[symbol + 1]) / total) - 1;
    low += floor((range * starts[symbol]) / total);
    for (;;) {
      const offset =
        high < HALF ? 0 : low >= HALF ? HALF : low >= QUARTER && high < HALF + QUARTER ? QUARTER : -1;
      if (offset < 0) break;
      [low, high] = [2 * (low - offset), 2 * (high - offset) + 1];
      shift(offset);
    }
  }
  return low;
}

export function encode(symbols: number[], counts: number[]): number[] {
  const bits: number[] = [];
  let [next, pending] = [0, 0];
  const emit = (bit: number) => {
    for (bits.push(bit); pending > 0; pending--) bits.push(1 - bit);
  };
  const low = run(
    counts,
    () => symbols[next++],
    (offset) => (offset === QUARTER ? pending++ : emit(offset / HALF)),
  );
  pending++;
  emit(low < QUARTER ? 0 : 1);
  return bits;
}

export function decode(bits: number[], counts: number[]): number[] {
  const symbols: number[] = [];
  let [value, read] = [0, 0];
  const shift = (offset: number) => (value = 2 * (value - offset) + (bits[read++] ?? 0));
  while (read < 32) shift(0);
  const next = (low: number, range: number, starts: number[]) => {
    const target = floor(((value - low + 1) * starts.at(-1)! - 1) / range);
    symbols.push(starts.findLastIndex((start) => start <= target));
    return symbols.at(-1)!;
  };
  run(counts, next, shift);
  return symbols;
}
