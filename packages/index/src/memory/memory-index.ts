import type { WorkerPool } from '@kolmo/core/workers';
import { KEY_WORDS, type ImageKeys } from '../model/keys.js';
import { SKETCH_BYTES, type Sketches } from '../model/sketch.js';
import type { VectorIndex } from '../model/vector-index.js';
import { MemoryReader } from './reader.js';
import { PREFILTER_MIN_ROWS, SketchStore } from './store.js';

const KEY_BYTES = KEY_WORDS * 4;

/** Sketches in shared memory, searched by an exhaustive SIMD scan on worker threads. */
export class MemoryIndex implements VectorIndex {
  readonly #workerPool: WorkerPool;
  readonly #store: SketchStore;
  #reader?: MemoryReader;

  constructor(workerPool: WorkerPool, prefilterMinRows = PREFILTER_MIN_ROWS) {
    this.#workerPool = workerPool;
    this.#store = new SketchStore(prefilterMinRows);
  }

  get size(): number {
    return this.#store.size;
  }

  get needsCompaction(): boolean {
    return this.#store.needsCompaction;
  }

  reserve(count: number): void {
    this.#store.reserve(count);
  }

  putSketches(keys: ImageKeys, sketches: Sketches): Promise<void> {
    return Promise.resolve(this.#store.append(keys, sketches));
  }

  removeIds(ids: Iterable<number>): Promise<number> {
    return Promise.resolve([...ids].filter((id) => this.#store.remove(id)).length);
  }

  openReader(): MemoryReader {
    if (this.#reader?.revision !== this.#store.revision)
      this.#reader = new MemoryReader(this.#workerPool, this.#store);
    return this.#reader;
  }

  exportChunks(): Iterable<Uint8Array> {
    return this.openReader().exportChunks();
  }

  /** A chunk holds the keys of some images, then their sketches. */
  importChunk(chunk: Uint8Array): Promise<void> {
    const keysLength = (chunk.length / (KEY_BYTES + SKETCH_BYTES)) * KEY_BYTES;
    return this.putSketches(
      new Uint32Array(new Uint8Array(chunk.subarray(0, keysLength)).buffer),
      new Int8Array(chunk.buffer, chunk.byteOffset + keysLength, chunk.length - keysLength),
    );
  }
}
