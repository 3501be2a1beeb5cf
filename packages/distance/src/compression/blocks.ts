/**
 * The block join of the NID paper (equation 5). Each image is cut into a grid of n blocks, and join j of n
 * follows block i of x with block (i + j) mod n of y, so that every pair of blocks meets once.
 */
import { asTheyAre, type Join } from './joins.js';
import { blank, resize, strip, type PixelBuffer } from './pixel-buffer.js';

/** For a byte compressor: the blocks' bytes follow one another. `side` is √n. */
export function blocksInSequence(side: number): Join {
  const variants = side * side;
  return {
    fit: asTheyAre,
    variants,
    join(x, y, shift) {
      const xy = new Uint8Array(x.data.length + y.data.length);
      let at = 0;
      for (let block = 0; block < variants; block++) {
        for (const row of [...blockRows(x, side, block), ...blockRows(y, side, (block + shift) % variants)]) {
          xy.set(row, at);
          at += row.length;
        }
      }
      return strip(xy);
    },
  };
}

/** For an image compressor: x keeps its grid, and each of its blocks has one of y on its right. */
export function blocksSideBySide(side: number): Join {
  const variants = side * side;
  const whole = (a: number, b: number): number => side * Math.max(1, Math.floor(Math.min(a, b) / side));
  return {
    fit(x, y) {
      const [width, height] = [whole(x.width, y.width), whole(x.height, y.height)];
      return [resize(x, width, height), resize(y, width, height)];
    },
    variants,
    join(x, y, shift) {
      const xy = blank(2 * x.width, x.height, x.channels);
      for (let block = 0; block < variants; block++) {
        const [left, right] = [blockRows(x, side, block), blockRows(y, side, (block + shift) % variants)];
        blockRows(xy, side, block).forEach((row, index) => {
          row.set(left[index]);
          row.set(right[index], row.length / 2);
        });
      }
      return xy;
    },
  };
}

function blockRows(
  { width, height, channels, data }: PixelBuffer,
  side: number,
  block: number,
): Uint8Array[] {
  const edges = (index: number, length: number): number[] =>
    [index, index + 1].map((line) => Math.floor((line * length) / side));
  const [left, right] = edges(block % side, width);
  const [top, bottom] = edges(Math.floor(block / side), height);
  const rows: Uint8Array[] = [];
  for (let row = top; row < bottom; row++) {
    rows.push(data.subarray((row * width + left) * channels, (row * width + right) * channels));
  }
  return rows;
}
