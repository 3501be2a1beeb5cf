import { stackRows, type Matrix } from '@kolmo/core/math';
import { COUNTS_FIELD, getSketch, readField, readNovelty, SKETCH_BYTES, type Sketches } from './sketch.js';

/** The counts field, a row a sketch, and the novelties. Unlike the embedding, they keep how far an image is from the rest. */
export function decodeCounts(sketches: Sketches): { counts: Matrix; novelties: number[] } {
  const rows = Array.from({ length: sketches.length / SKETCH_BYTES }, (_, row) => getSketch(sketches, row));
  return {
    counts: stackRows(
      rows.map((sketch) => readField(COUNTS_FIELD, sketch)),
      COUNTS_FIELD.dimensions,
    ),
    novelties: rows.map(readNovelty),
  };
}
