/** The wire format of stored images: each is its id, its hash and, if requested, its sketch. Integers are big-endian. */
import { KEY_WORDS, type ImageKeys } from '../model/keys.js';
import { SKETCH_BYTES, type Sketches } from '../model/sketch.js';

const KEY_BYTES = 4 * KEY_WORDS;

export interface Records {
  readonly keys: ImageKeys;
  /** Empty unless they were requested. */
  readonly sketches: Sketches;
}

/** An aggregate that concatenates the records of all rows, since one value is parsed much faster than many. */
export function buildRecordAggregate(withSketches: boolean): string {
  return `coalesce(string_agg(int4send(id) || hash${withSketches ? ' || sketch' : ''}, ''), '') AS records`;
}

export function parseRecords(chunks: readonly Buffer[], withSketches: boolean): Records {
  const recordBytes = KEY_BYTES + (withSketches ? SKETCH_BYTES : 0);
  const count = chunks.reduce((sum, { length }) => sum + length, 0) / recordBytes;
  const keys = new Uint32Array(count * KEY_WORDS);
  const sketches = new Uint8Array(withSketches ? count * SKETCH_BYTES : 0);
  let row = 0;
  for (const chunk of chunks) {
    for (let offset = 0; offset < chunk.length; offset += recordBytes, row++) {
      for (let word = 0; word < KEY_WORDS; word++)
        keys[row * KEY_WORDS + word] = chunk.readUInt32BE(offset + 4 * word);
      if (withSketches) chunk.copy(sketches, row * SKETCH_BYTES, offset + KEY_BYTES, offset + recordBytes);
    }
  }
  return { keys, sketches: new Int8Array(sketches.buffer) };
}

/** The hash of the image at `row` of `keys`, in PostgreSQL's input format for `bytea`. */
export function formatHash(keys: ImageKeys, row: number): string {
  const formatWord = (word: number): string => keys[row * KEY_WORDS + word].toString(16).padStart(8, '0');
  return `\\x${formatWord(1)}${formatWord(2)}`;
}

/** The two words of a copy code as one `bigint`, the first in the low half. */
export function packCode(words: ArrayLike<number>): bigint {
  return BigInt.asIntN(64, (BigInt(words[1] >>> 0) << 32n) | BigInt(words[0] >>> 0));
}

export function formatIntArray(values: ArrayLike<number>): string {
  return `'{${Array.prototype.join.call(values)}}'`;
}
