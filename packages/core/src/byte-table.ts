/** Byte strings concatenated in shared memory, so that passing them to a thread copies nothing. */
export interface ByteTable {
  /** Threads cache what they derive from the table under this key. A single-use table has none. */
  readonly cacheKey?: string;
  readonly bytes: Uint8Array;
  readonly ends: Float64Array;
}

export function packByteTable(items: readonly Uint8Array[], cacheKey?: string): ByteTable {
  // Shared memory is freed only once every thread has collected it, so what is used once is copied instead.
  const Memory = cacheKey === undefined ? ArrayBuffer : SharedArrayBuffer;
  const ends = new Float64Array(new Memory(items.length * 8));
  const bytes = new Uint8Array(new Memory(items.reduce((sum, item) => sum + item.length, 0)));
  let end = 0;
  items.forEach((item, index) => {
    bytes.set(item, end);
    ends[index] = end += item.length;
  });
  return { cacheKey, bytes, ends };
}

export function getTableItem({ bytes, ends }: ByteTable, index: number): Uint8Array {
  return bytes.subarray(index === 0 ? 0 : ends[index - 1], ends[index]);
}

export function unpackByteTable(table: ByteTable): Uint8Array[] {
  return Array.from(table.ends, (_, index) => getTableItem(table, index));
}
