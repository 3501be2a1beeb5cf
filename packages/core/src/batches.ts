/** Yields consecutive copies of at most `batchSize` items. */
export function* splitIntoBatches<Item>(items: readonly Item[], batchSize: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += batchSize) yield items.slice(start, start + batchSize);
}

/** Yields consecutive views of at most `batchSize` items, without copying. */
export function* splitIntoSubarrays(items: Uint32Array, batchSize: number): Generator<Uint32Array> {
  for (let start = 0; start < items.length; start += batchSize)
    yield items.subarray(start, start + batchSize);
}
