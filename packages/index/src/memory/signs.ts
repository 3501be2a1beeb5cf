/**
 * The first pass over a large collection reads 16 bytes per image: the signs of its embedding after a fixed random
 * rotation. Weighing each sign that differs from the query's by the query's size on that axis estimates the cosine,
 * with an error that does not depend on the collection (as in RaBitQ, Gao and Long, 2024).
 */
import { Kernel, seededRandom } from '@kolmo/distance';
import { wasm, type Exports } from '../generated/rotation.js';
import {
  EMBEDDING_FIELD,
  cosineToScore,
  SKETCH_BYTES,
  toSketchUnits,
  type ScanWeights,
} from '../model/sketch.js';

export const SIGN_BYTES = 16;
const AXES = 8 * SIGN_BYTES;

/** How far below its cosine an image's estimate may lie before the image can be missed. */
const MARGIN = 0.15;

/** The penalty of a row whose signs all differ. A byte holds those down to a cosine of about 0; the rest count as that. */
const MAX_PENALTY = 480;

/** The signs of this many rows lie together, byte by byte, so that one instruction looks up a part of each. */
const GROUP_ROWS = 16;

class Rotation {
  readonly #kernel = new Kernel<Exports>(wasm);
  readonly #values = this.#kernel.allocate(2 * AXES);
  readonly #flips: number;

  constructor() {
    const random = seededRandom(1);
    const flips = Int16Array.from({ length: 2 * AXES }, () => (random() < 0.5 ? -1 : 1));
    this.#flips = this.#kernel.put(flips.fill(0, EMBEDDING_FIELD.dimensions, AXES));
  }

  /** The signs of each sketch, and the last one's rotated values. Both last until the next call. */
  apply(sketches: Int8Array): { signs: Uint8Array; values: Int16Array } {
    const kernel = this.#kernel;
    const count = sketches.length / SKETCH_BYTES;
    return kernel.scoped(() => {
      const signs = kernel.allocate(count * SIGN_BYTES);
      kernel.exports.rotate(kernel.put(sketches), count, this.#flips, this.#values, signs);
      return {
        signs: kernel.view(Uint8Array, signs, count * SIGN_BYTES),
        values: kernel.view(Int16Array, this.#values, AXES),
      };
    });
  }
}

let rotation: Rotation | undefined;
const ROTATION_BATCH_SIZE = 512;

/** Writes the signs of the sketches from row `first` on. `destination` must have room to the end of the last row's group. */
export function writeSigns(sketches: Int8Array, first: number, destination: Uint8Array): void {
  for (let row = first; row * SKETCH_BYTES < sketches.length;) {
    const batch = sketches.subarray(row * SKETCH_BYTES, (row + ROTATION_BATCH_SIZE) * SKETCH_BYTES);
    const { signs } = (rotation ??= new Rotation()).apply(batch);
    for (let from = 0; from < signs.length; row++) {
      const to = (row - (row % GROUP_ROWS)) * SIGN_BYTES + (row % GROUP_ROWS);
      for (let byte = 0; byte < SIGN_BYTES; byte++) destination[to + byte * GROUP_ROWS] = signs[from++];
    }
  }
}

/** A query for the first pass. A row with penalty p is taken to score at most `maxScore − p × cost`. */
export interface SignQuery {
  /** For each four axes, the penalty of each of their 16 patterns of signs. */
  readonly tables: Uint8Array;
  readonly maxScore: number;
  readonly cost: number;
}

/** `weights` must be those of a unit vector in the embedding field. */
export function buildSignQuery(weights: ScanWeights): SignQuery {
  const { values } = (rotation ??= new Rotation()).apply(toSketchUnits(weights));
  const total = values.reduce((sum, value) => sum + Math.abs(value), 1);
  const tables = new Uint8Array(4 * AXES).map((_, entry) => {
    let sum = 0;
    for (let bit = 0; bit < 4; bit++) {
      const value = values[4 * (entry >> 4) + bit];
      sum += Math.max(0, (entry >> bit) & 1 ? value : -value);
    }
    return Math.min(255, Math.round((MAX_PENALTY * sum) / total));
  });
  // The estimate of the cosine is 1 − 2 × penalty / MAX_PENALTY.
  const cost = Math.ceil((cosineToScore(1) - cosineToScore(-1)) / MAX_PENALTY);
  return { tables, maxScore: cosineToScore(1 + MARGIN), cost };
}
