import { SKETCH_BYTES, type Sketches } from '../model/sketch.js';
import { listRowVectors, type VectorList } from '../model/vector-list.js';

const SKETCH_WORDS = SKETCH_BYTES / 4;

/** The examples of a query, followed by one copy of each further distinct sketch. */
export class DistinctSketches {
  readonly #sketches: Sketches;
  readonly #words: Int32Array;
  #count: number;

  constructor(examples: readonly Sketches[], maxAddedCount: number) {
    this.#sketches = new Int8Array((examples.length + maxAddedCount) * SKETCH_BYTES);
    this.#words = new Int32Array(this.#sketches.buffer);
    examples.forEach((sketch, index) => this.#sketches.set(sketch, index * SKETCH_BYTES));
    this.#count = examples.length;
  }

  /** Returns the index of each row's sketch. `sketches` must start at a multiple of 4 bytes. */
  addRows(sketches: Sketches, rows: Uint32Array): Uint32Array {
    const source = new Int32Array(sketches.buffer, sketches.byteOffset, sketches.length / 4);
    const words = this.#words;
    const firstWords = new Set<number>();
    for (let index = 0; index < this.#count; index++) firstWords.add(words[index * SKETCH_WORDS]);
    const indices = new Uint32Array(rows.length);
    for (let position = 0; position < rows.length; position++) {
      const [start, offset] = [rows[position] * SKETCH_WORDS, this.#count * SKETCH_WORDS];
      for (let word = 0; word < SKETCH_WORDS; word++) words[offset + word] = source[start + word];
      const knownCount = firstWords.size;
      const isNew = firstWords.add(words[offset]).size > knownCount;
      indices[position] = isNew ? this.#count : this.#findFirstEqual(this.#count);
      if (indices[position] === this.#count) this.#count++;
    }
    return indices;
  }

  listEmbeddings(): VectorList {
    const rows = new Uint32Array(this.#count);
    for (let row = 0; row < rows.length; row++) rows[row] = row;
    return listRowVectors(this.#sketches, rows).vectors;
  }

  #findFirstEqual(index: number): number {
    const words = this.#words;
    for (let other = 0; ; other++) {
      let word = 0;
      while (word < SKETCH_WORDS && words[other * SKETCH_WORDS + word] === words[index * SKETCH_WORDS + word])
        word++;
      if (word === SKETCH_WORDS) return other;
    }
  }
}
