import * as fc from 'fast-check';
import {
  codeLength,
  excessShares,
  pairDistance,
  parseMeasure,
  seededRandom,
  SIGNATURE_CELLS,
  signatureValues,
  STREAMS,
  unpackSignature,
  type Raster,
  type Stream,
} from '../src/index.js';
import { signature } from '../src/signature/signature.js';
import { decode, encode } from './support/arithmetic-coder.js';
import { paint, scene, scenes, table } from './support/scenes.js';
import { moments, symbolStreams } from './support/textbook-signature.js';

const { abs, floor, log2, max, round, sqrt } = Math;
const seeded = { seed: 7, numRuns: 12 };

const rootsOf = (raster: Raster) => unpackSignature(signature.extract(raster));
const countsOf = (roots: Uint8Array, { offset, cells }: Stream) =>
  Array.from(roots.subarray(offset, offset + cells), (root) => root * root);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const AWKWARD = [
  paint(1, 1, () => [9, 200, 30]),
  paint(9, 4, () => [255, 255, 255]),
  paint(1, 70, (_, y) => [3 * y, 0, 0]),
  // The largest steps that there are, which would be the first to overflow 16 bits.
  paint(21, 18, (x, y) => ((x + y) % 2 ? [255, 255, 255] : [0, 0, 0])),
  paint(21, 18, (x, y) => ((x + y) % 4 < 2 ? [255, 0, 255] : [0, 255, 0])),
];
const examples = AWKWARD.map((raster): [Raster] => [raster]);

describe('the signature kernel', () => {
  test('counts the symbols that the textbook counts', async () => {
    const check = (raster: Raster) => {
      const roots = rootsOf(raster);
      symbolStreams(raster).forEach((symbols, at) => {
        const { offset, cells } = STREAMS[at];
        const counts = new Array(cells).fill(0);
        for (const symbol of symbols) counts[symbol]++;
        expect(roots.slice(offset, offset + cells).join()).toBe(
          counts.map((count) => round(sqrt(count * (127 ** 2 / symbols.length)))).join(),
        );
      });
    };
    await fc.assert(fc.property(scenes(45), check), { ...seeded, examples });
  });

  test('pools the moments that the textbook pools, to a step', async () => {
    const check = (raster: Raster) => {
      const values = signatureValues(signature.extract(raster)).subarray(SIGNATURE_CELLS);
      expect(max(...moments(raster).map((moment, at) => abs(moment - values[at])))).toBeLessThan(1.1);
    };
    await fc.assert(fc.property(scenes(45), check), { ...seeded, numRuns: 9, examples });
  });

  test('is not swayed by what it worked on before', async () => {
    const check = (raster: Raster, other: Raster) => {
      const first = signature.extract(raster);
      signature.extract(other);
      expect(Buffer.from(signature.extract(raster)).equals(first)).toBe(true);
    };
    await fc.assert(fc.property(scenes(40), scenes(90), check), { ...seeded, numRuns: 40 });
  });
});

describe('context', () => {
  /** A sequence with the given counts, shuffled. */
  function sequence(counts: number[], random: () => number): number[] {
    const symbols = counts.flatMap((count, symbol) => new Array(count).fill(symbol));
    for (let at = symbols.length - 1; at > 0; at--) {
      const other = floor(random() * (at + 1));
      [symbols[at], symbols[other]] = [symbols[other], symbols[at]];
    }
    return symbols;
  }

  test('C(x) and C(xy) are the lengths that an arithmetic coder reaches, to a byte a stream', () => {
    const random = seededRandom(1);
    const [x, y] = [rootsOf(scene(1, 128, 128)), rootsOf(scene(2, 160, 100))];
    for (const stream of STREAMS) {
      const [ofX, ofY] = [countsOf(x, stream), countsOf(y, stream)];
      const symbols = sequence(ofX, random);
      const alone = encode(symbols, ofX);
      const joined = encode(
        [...symbols, ...sequence(ofY, random)],
        ofX.map((count, at) => count + ofY[at]),
      );
      expect(abs(alone.length - codeLength([x], [stream]))).toBeLessThan(8);
      expect(abs(joined.length - codeLength([x, y], [stream]))).toBeLessThan(8);
      expect(decode(alone, ofX).join()).toBe(symbols.join());
    }
  });

  test('the scan gives the excess of the join over its bound, or over the longer code', async () => {
    const rasters = [...AWKWARD, ...[1, 2, 3, 4, 5, 6].map((seed) => scene(seed))];
    const [features, roots] = [rasters.map(signature.extract), rasters.map(rootsOf)];
    const [bounded, longer] = [
      await table(parseMeasure('context'), features),
      await table(parseMeasure('context:formula=max'), features),
    ];
    roots.forEach((x, i) =>
      roots.forEach((y, j) => {
        const excess = codeLength([x, y]) - codeLength([x]) - codeLength([y]);
        const totals = STREAMS.map((stream) => [sum(countsOf(x, stream)), sum(countsOf(y, stream))]);
        const bound = sum(totals.map(([a, b]) => a * log2((a + b) / a) + b * log2((a + b) / b)));
        expect(bounded[i][j]).toBeCloseTo(excess / bound, 6);
        expect(longer[i][j] / (1 + excess / max(1, codeLength([x]), codeLength([y])))).toBeCloseTo(1, 5);
        expect(bounded[i][j]).toBe(bounded[j][i]);
        expect(bounded[i][j] === 0).toBe(i === j);
        expect(bounded[i][j]).toBeLessThanOrEqual(1);
      }),
    );
  });

  test('auto reports the context distance', async () => {
    const [x, y] = [signature.extract(scene(1)), signature.extract(scene(2))];
    expect(await pairDistance(parseMeasure('auto'), x, y)).toBe(
      await pairDistance(parseMeasure('context'), x, y),
    );
  });

  test('the shares of a distance name what differs', () => {
    const stripes = (tint: number, along: 0 | 1, flipped = false) =>
      rootsOf(
        paint(60, 60, (...at) =>
          [100 + tint, 100, 100 - tint].map(
            (value) => value + (at[along] % 4) * 4 + (at[1] < 30 === flipped ? 0 : 64),
          ),
        ),
      );
    const largest = (shares: Record<string, number>) =>
      Object.keys(shares).sort((a, b) => shares[b] - shares[a])[0];
    expect(largest(excessShares(stripes(0, 0), stripes(50, 0)))).toBe('colour');
    expect(largest(excessShares(stripes(0, 0), stripes(0, 1)))).toBe('texture');
    expect(largest(excessShares(stripes(0, 0), stripes(0, 0, true)))).toBe('layout');
    expect(excessShares(stripes(0, 0), stripes(0, 0))).toEqual({ colour: 0, texture: 0, layout: 0 });
  });
});
