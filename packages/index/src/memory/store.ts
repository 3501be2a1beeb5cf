/**
 * The sketches of a collection, in memory that all threads share.
 *
 * One thread writes. It only appends: a replaced or removed image leaves a dead row until the next refit
 * builds a new store. Each reader has its own set of live rows, so it needs no lock and sees the
 * collection as it was when it was opened. A large store has a second memory, for the rows' signs.
 * Both begin with the scan's scratch slots.
 */
import { randomUUID } from 'node:crypto';
import { KEY_WORDS } from '../model/keys.js';
import { createRowSet, deleteRow, hasRow, addRow, type RowSet } from './row-set.js';
import { SIGN_BYTES, writeSigns } from './signs.js';
import { SKETCH_BYTES } from '../model/sketch.js';

const PAGE = 65536;
const MAX_PAGES = 65536;
const RESERVATION_FACTOR = 8;

/** The address of the first row. The pages below it cost nothing until a thread uses one. */
export const ROWS_START = 65 * PAGE;

/** From this many images on, a first pass over their signs pays. */
export const PREFILTER_MIN_ROWS = 200_000;

/** What a worker thread needs to read a store. */
export interface StoreHandle {
  /** Identifies the store's memories in a thread's cache. */
  readonly cacheKey: string;
  readonly sketches: Int8Array;
  readonly keys: Uint32Array;
  readonly rows: number;
}

/** What a worker thread also needs to scan a store. */
export interface StoreMemories {
  readonly sketches: WebAssembly.Memory;
  readonly signs?: WebAssembly.Memory;
}

interface SharedMemory {
  readonly wasm: WebAssembly.Memory;
  readonly maxPages: number;
  readonly cacheKey: string;
}

/**
 * `memory`, grown to hold `bytes` of rows, or a copy with a higher maximum. A shared memory reserves address space for
 * its maximum, which is scarce under `ulimit -v`, so the maximum is a multiple of the size.
 */
function reserveBytes(memory: SharedMemory | undefined, bytes: number): SharedMemory {
  if (memory && ROWS_START + bytes <= memory.wasm.buffer.byteLength) return memory;
  const pageCount = Math.min(MAX_PAGES, Math.ceil((ROWS_START + 1.25 * bytes) / PAGE));
  if (memory && pageCount <= memory.maxPages) {
    memory.wasm.grow(pageCount - memory.wasm.buffer.byteLength / PAGE);
    return memory;
  }
  const maxPages = Math.min(MAX_PAGES, RESERVATION_FACTOR * pageCount);
  const wasm = new WebAssembly.Memory({ initial: pageCount, maximum: maxPages, shared: true });
  if (memory) new Uint8Array(wasm.buffer).set(new Uint8Array(memory.wasm.buffer, ROWS_START), ROWS_START);
  return { wasm, maxPages, cacheKey: randomUUID() };
}

export class SketchStore {
  /** Rises with every change. */
  revision = 0;
  /** How many rows are live. */
  size = 0;
  #memory = reserveBytes(undefined, 0);
  #signs?: SharedMemory;
  /** A hash table by id, with linear probing. It holds each id's newest row plus one, dead or alive. */
  #slots = new Uint32Array(1);
  #keys = new Uint32Array(new SharedArrayBuffer(0));
  #live = createRowSet(0);
  #rows = 0;
  /** For a row whose id was stored before, the earlier row. Readers of an older revision follow it. */
  readonly #previousRows = new Map<number, number>();
  readonly prefilterMinRows: number;

  constructor(prefilterMinRows = PREFILTER_MIN_ROWS) {
    this.prefilterMinRows = prefilterMinRows;
  }

  /** Whether dead rows outnumber the live ones. */
  get needsCompaction(): boolean {
    return this.#rows > 2 * this.size;
  }

  get handle(): StoreHandle {
    const sketches = new Int8Array(this.#memory.wasm.buffer, ROWS_START, this.#rows * SKETCH_BYTES);
    return {
      cacheKey: `${this.#memory.cacheKey} ${this.#signs?.cacheKey}`,
      sketches,
      keys: this.#keys,
      rows: this.#rows,
    };
  }

  get memories(): StoreMemories {
    return { sketches: this.#memory.wasm, signs: this.#signs?.wasm };
  }

  copyLiveRows(): RowSet {
    return this.#live.slice(0, Math.ceil(this.#rows / 32));
  }

  /** The newest row of `id` among the first `rowCount` rows, dead or alive, or -1. */
  findRow(id: number, rowCount = this.#rows): number {
    let row = this.#slots[this.#findSlot(id)] - 1;
    while (row >= rowCount) row = this.#previousRows.get(row) ?? -1;
    return row;
  }

  /** Allocates `addedCount` more rows. Call it before many appends, which would otherwise reallocate repeatedly. */
  reserve(addedCount: number): void {
    const rows = this.#rows + addedCount;
    this.#memory = reserveBytes(this.#memory, rows * SKETCH_BYTES);
    if (rows * KEY_WORDS <= this.#keys.length) return;
    const capacity = Math.ceil(rows * 1.25) + 64;
    const [keys, live] = [this.#keys, this.#live];
    this.#keys = new Uint32Array(new SharedArrayBuffer(capacity * KEY_WORDS * 4));
    this.#keys.set(keys);
    this.#live = createRowSet(capacity);
    this.#live.set(live);
    this.#slots = new Uint32Array(Math.ceil(capacity * 1.25));
    for (let row = 0; row < this.#rows; row++) this.#slots[this.#findSlot(keys[row * KEY_WORDS])] = row + 1;
  }

  append(keys: Uint32Array, sketches: Int8Array): void {
    const first = this.#rows;
    this.reserve(keys.length / KEY_WORDS);
    this.#rows += keys.length / KEY_WORDS;
    this.#keys.set(keys, first * KEY_WORDS);
    this.handle.sketches.set(sketches, first * SKETCH_BYTES);
    if (this.#rows >= this.prefilterMinRows) this.#writeSigns(this.#signs ? first : 0);
    for (let row = first; row < this.#rows; row++) {
      const id = this.#keys[row * KEY_WORDS];
      const slot = this.#findSlot(id);
      if (this.#slots[slot] > 0) {
        this.#previousRows.set(row, this.#slots[slot] - 1);
        this.remove(id);
      }
      this.#slots[slot] = row + 1;
      this.size++;
      addRow(this.#live, row);
    }
    this.revision++;
  }

  /** False if it was not stored. */
  remove(id: number): boolean {
    const row = this.findRow(id);
    if (row < 0 || !hasRow(this.#live, row)) return false;
    deleteRow(this.#live, row);
    this.size--;
    this.revision++;
    return true;
  }

  #writeSigns(first: number): void {
    // The scan reads 32 rows at a time.
    this.#signs = reserveBytes(this.#signs, (this.#rows + 31) * SIGN_BYTES);
    writeSigns(this.handle.sketches, first, new Uint8Array(this.#signs.wasm.buffer, ROWS_START));
  }

  #findSlot(id: number): number {
    const slots = this.#slots;
    let slot = (Math.imul(id, 0x9e3779b1) >>> 0) % slots.length;
    while (slots[slot] !== 0 && this.#keys[(slots[slot] - 1) * KEY_WORDS] !== id)
      slot = (slot + 1) % slots.length;
    return slot;
  }
}
