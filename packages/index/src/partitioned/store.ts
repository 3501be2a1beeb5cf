/**
 * The records of one index. Each id keeps its row for the life of the store, so a replacement overwrites that row and
 * allocates nothing. Vector records lie in slabs by row, and summary records in one array per partition.
 */
import { addRow, createRowSet, deleteRow, hasRow, type RowSet } from '../memory/row-set.js';
import { SUMMARY_BYTES } from './records.js';

const SLAB_BYTES = 2 ** 20;
const GROWTH_FACTOR = 1.125;
const SUMMARY_WORDS = SUMMARY_BYTES / 4;

/** Summary records, each tagged with its row. */
export class Partition {
  size = 0;
  /** Increases with every write. */
  version = 0;
  #words = new Uint32Array();

  /** The records from `start` up to `end`. */
  getRecords(start: number, end: number): Uint32Array {
    return this.#words.subarray(start * SUMMARY_WORDS, end * SUMMARY_WORDS);
  }

  /** A copy with only the records of `rows`. */
  selectRows(rows: RowSet): Partition {
    const offsets: number[] = [];
    for (let offset = 0; offset < this.size * SUMMARY_WORDS; offset += SUMMARY_WORDS)
      if (hasRow(rows, this.#words[offset])) offsets.push(offset);
    const copy = Object.assign(new Partition(), { size: offsets.length, version: this.version });
    copy.#words = new Uint32Array(offsets.length * SUMMARY_WORDS);
    offsets.forEach((offset, index) =>
      copy.#words.set(this.#words.subarray(offset, offset + SUMMARY_WORDS), index * SUMMARY_WORDS),
    );
    return copy;
  }

  addRecord(row: number, record: Uint32Array): void {
    this.version++;
    const offset = this.size++ * SUMMARY_WORDS;
    if (offset === this.#words.length)
      this.#words = resize(this.#words, Math.ceil(this.size * GROWTH_FACTOR + 8) * SUMMARY_WORDS);
    this.#words.set(record, offset);
    this.#words[offset] = row;
  }

  removeRecord(row: number): void {
    this.version++;
    let offset = 0;
    while (this.#words[offset] !== row) offset += SUMMARY_WORDS;
    const lastOffset = --this.size * SUMMARY_WORDS;
    this.#words.copyWithin(offset, lastOffset, lastOffset + SUMMARY_WORDS);
  }
}

function resize(words: Uint32Array<ArrayBuffer>, length: number): Uint32Array<ArrayBuffer> {
  return new Uint32Array(words.buffer.transfer(4 * length));
}

export class RecordStore {
  /** How many rows are live. */
  size = 0;
  rowCount = 0;
  readonly partitions: readonly Partition[];
  liveRows: RowSet = createRowSet(0);
  readonly #recordWords: number;
  readonly #rowsPerSlab: number;
  readonly #slabs: Uint32Array[] = [];
  #ids = new Uint32Array();
  #partitionIndices = new Uint32Array();
  /** A hash table by id, with linear probing. It holds each id's row plus one. */
  #slots = new Uint32Array(1);

  constructor(partitionCount: number, recordBytes: number) {
    this.partitions = Array.from({ length: partitionCount }, () => new Partition());
    this.#recordWords = recordBytes / 4;
    this.#rowsPerSlab = Math.ceil(SLAB_BYTES / recordBytes);
  }

  getId(row: number): number {
    return this.#ids[row];
  }

  /** The row of `id`, live or not, or -1. */
  findRow(id: number): number {
    return this.#slots[this.#findSlot(id)] - 1;
  }

  /** The vector records from row `start` on: at most `maxCount`, and no further than the end of their slab. */
  getRecordRun(start: number, maxCount: number): Uint32Array {
    const offset = (start % this.#rowsPerSlab) * this.#recordWords;
    const length = Math.min(maxCount, this.rowCount - start) * this.#recordWords;
    return this.#slabs[Math.floor(start / this.#rowsPerSlab)].subarray(offset, offset + length);
  }

  /** Copies the vector records of `rows` to `destination`, from word `offset` on. */
  copyRecords(rows: readonly number[], destination: Uint32Array, offset: number): void {
    const recordWords = this.#recordWords;
    for (let index = 0; index < rows.length; index++)
      destination.set(this.getRecordRun(rows[index], 1), offset + index * recordWords);
  }

  reserve(addedCount: number): void {
    if (this.rowCount + addedCount <= this.#ids.length) return;
    const capacity = Math.ceil((this.rowCount + addedCount) * GROWTH_FACTOR) + 64;
    this.#ids = resize(this.#ids, capacity);
    this.#partitionIndices = resize(this.#partitionIndices, capacity);
    const previousRows = this.liveRows;
    (this.liveRows = createRowSet(capacity)).set(previousRows);
    this.#slots = new Uint32Array(Math.ceil(1.25 * capacity));
    for (let row = 0; row < this.rowCount; row++) this.#slots[this.#findSlot(this.#ids[row])] = row + 1;
  }

  putCode(id: number, code: Uint32Array): void {
    this.removeId(id);
    const storedRow = this.findRow(id);
    const row = storedRow >= 0 ? storedRow : this.#appendRow(id);
    const record = this.getRecordRun(row, 1);
    record.set(code.subarray(SUMMARY_WORDS));
    record[0] = row;
    this.#partitionIndices[row] = code[0];
    this.partitions[code[0]].addRecord(row, code.subarray(0, SUMMARY_WORDS));
    addRow(this.liveRows, row);
    this.size++;
  }

  /** False if `id` was not stored. */
  removeId(id: number): boolean {
    const row = this.findRow(id);
    if (row < 0 || !hasRow(this.liveRows, row)) return false;
    this.partitions[this.#partitionIndices[row]].removeRecord(row);
    deleteRow(this.liveRows, row);
    this.size--;
    return true;
  }

  #appendRow(id: number): number {
    this.reserve(1);
    const row = this.rowCount++;
    if (row % this.#rowsPerSlab === 0)
      this.#slabs.push(new Uint32Array(this.#rowsPerSlab * this.#recordWords));
    this.#slots[this.#findSlot(id)] = row + 1;
    this.#ids[row] = id;
    return row;
  }

  #findSlot(id: number): number {
    let slot = (Math.imul(id, 0x9e3779b1) >>> 0) % this.#slots.length;
    while (this.#slots[slot] !== 0 && this.#ids[this.#slots[slot] - 1] !== id)
      slot = (slot + 1) % this.#slots.length;
    return slot;
  }
}
