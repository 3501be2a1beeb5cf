/** A `ShortlistScorer` that scores each vector by its value on the axis `options`, at unit length. */
export function scoreByAxis({ vectors: { offsets, dimensions, values }, options }) {
  return Float64Array.from(
    offsets,
    (offset) => values[offset + options] / Math.hypot(...values.subarray(offset, offset + dimensions)),
  );
}
