/** A set of rows of a sketch store, one bit a row. */
export type RowSet = Uint32Array;

export function createRowSet(rows: number): RowSet {
  return new Uint32Array(Math.ceil(rows / 32));
}

export function hasRow(set: RowSet, row: number): boolean {
  return ((set[row >>> 5] >>> row) & 1) === 1;
}

export function addRow(set: RowSet, row: number): void {
  set[row >>> 5] |= 1 << row;
}

export function deleteRow(set: RowSet, row: number): void {
  set[row >>> 5] &= ~(1 << row);
}

export function subtractRows(set: RowSet, rows: Iterable<number>): RowSet {
  const difference = set.slice();
  for (const row of rows) deleteRow(difference, row);
  return difference;
}

export function countRows(set: RowSet): number {
  let size = 0;
  for (let word = 0; word < set.length; word++) {
    let bits = set[word] - ((set[word] >>> 1) & 0x55555555);
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    size += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return size;
}

export function listRows(set: RowSet): Uint32Array {
  const rows = new Uint32Array(countRows(set));
  let count = 0;
  for (let word = 0; word < set.length; word++) {
    for (let bits = set[word]; bits !== 0; bits &= bits - 1)
      rows[count++] = word * 32 + 31 - Math.clz32(bits & -bits);
  }
  return rows;
}
