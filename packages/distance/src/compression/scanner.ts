import type { Scanner } from '../base/measure.js';
import type { Formula } from './formulas.js';
import type { Join } from './joins.js';
import { unpackPixelBuffer, type PixelBuffer } from './pixel-buffer.js';

/** The compressed length of an image, in bytes. */
export type Compressor = (image: PixelBuffer) => number;

export function compressionScanner(
  features: readonly Uint8Array[],
  compress: Compressor,
  join: Join,
  formula: Formula,
): Scanner {
  const images = features.map(unpackPixelBuffer);
  const lengths = new WeakMap<PixelBuffer, number>();

  function getCompressedLength(image: PixelBuffer): number {
    const length = lengths.get(image) ?? compress(image);
    lengths.set(image, length);
    return length;
  }

  // An image that had to be resized is measured as it stands in the join.
  function distance(x: PixelBuffer, y: PixelBuffer): number {
    let least = Infinity;
    for (let variant = 0; variant < join.variants; variant++) {
      const xy = compress(join.join(x, y, variant));
      const yx = formula.bothOrders ? compress(join.join(y, x, variant)) : xy;
      least = Math.min(least, formula.distance(getCompressedLength(x), getCompressedLength(y), xy, yx));
    }
    return least;
  }

  return {
    distances(query, rows) {
      const x = unpackPixelBuffer(query);
      return Float64Array.from(rows, (row) => distance(...join.fit(x, images[row])));
    },
  };
}
