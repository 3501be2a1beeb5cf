import * as fc from 'fast-check';
import sharp from 'sharp';
import type { Raster } from '../src/index.js';
import { JpegCode, packCounts } from '../src/jpeg/code.js';
import { countSymbols } from '../src/jpeg/symbols.js';
import { quantisationSteps, ZIGZAG } from '../src/jpeg/tables.js';
import { pictureTable, scene, scenes } from './support/scenes.js';

const { cos, min, round, abs, floor, clz32, PI, SQRT1_2 } = Math;

/** The bits of the entropy-coded segment of a real JPEG with optimised Huffman tables. */
async function realBits({ width, height, data }: Raster, quality: number, input = 'colour'): Promise<number> {
  const file = await sharp(data, { raw: { width, height, channels: 3 } })
    .toColourspace(input === 'grey' ? 'b-w' : 'srgb')
    .jpeg({ quality, chromaSubsampling: '4:2:0', optimiseCoding: true })
    .toBuffer();
  let at = 2;
  for (let marker = 0; marker !== 0xda; at += 2 + file.readUInt16BE(at + 2)) marker = file[at + 1];
  return 8 * (file.length - at - 2);
}

function code(raster: Raster, quality: number, input: 'colour' | 'grey' = 'colour') {
  return new JpegCode(packCounts(countSymbols(raster, quality, input)));
}

test.each([50, 75, 90])('at quality %i the closed form is within 3%% of libjpeg', async (quality) => {
  for (const seed of [1, 2, 3]) {
    const [x, y] = [scene(seed, 256, 192), scene(seed + 10, 256, 192)];
    const stacked = { ...x, height: 384, data: Buffer.concat([x.data, y.data]) };
    const joined = code(x, quality).joined()(code(y, quality));
    expect(abs(code(x, quality).bits / (await realBits(x, quality)) - 1)).toBeLessThan(0.03);
    expect(abs(joined / (await realBits(stacked, quality)) - 1)).toBeLessThan(0.03);
  }
});

test('so it is in grey, and where the sides are no multiple of a block', async () => {
  const odd = scene(4, 251, 187);
  const grey = { ...odd, data: odd.data.map((_, at) => odd.data[at - (at % 3)]) };
  expect(abs(code(odd, 75).bits / (await realBits(odd, 75)) - 1)).toBeLessThan(0.03);
  expect(abs(code(grey, 75, 'grey').bits / (await realBits(grey, 75, 'grey')) - 1)).toBeLessThan(0.03);
});

test('the length of a join is the length of the summed counts', async () => {
  const [x, y] = [scene(1), scene(2)];
  const [first, second] = [x, y].map((raster) => countSymbols(raster, 75, 'colour'));
  const xy = new JpegCode(packCounts(first.map((count, symbol) => count + second[symbol]))).bits + 16;
  const [cx, cy] = [code(x, 75).bits, code(y, 75).bits];
  const [[self, distance]] = await pictureTable('jpeg', [x, y]);
  expect(distance).toBeCloseTo((xy - min(cx, cy)) / Math.max(cx, cy), 10);
  expect(self).toBeCloseTo(1, 10);
});

const MIXES = [
  [0.299, 0.587, 0.114, -128],
  [-0.168736, -0.331264, 0.5, 0],
  [0.5, -0.418688, -0.081312, 0],
];

/** T.81 as written: the double sum of A.3.3, and the runs of F.1.2. */
function textbookSymbols({ width, height, data }: Raster, quality: number): number[] {
  const counts = new Array<number>(1024).fill(0);
  const { luma, chroma } = quantisationSteps(quality);
  const lastDc = [0, 0, 0];

  function countBlock(component: number, left: number, top: number) {
    if (left >= width || top >= height) return;
    const [pitch, steps, table] = component === 0 ? [1, luma, 0] : [2, chroma, 512];
    const [red, green, blue, offset] = MIXES[component];
    const samples = new Array<number>(64).fill(0);
    for (let y = 0; y < 8 * pitch; y++) {
      for (let x = 0; x < 8 * pitch; x++) {
        const at = 3 * (min(top + y, height - 1) * width + min(left + x, width - 1));
        const value = red * data[at] + green * data[at + 1] + blue * data[at + 2] + offset;
        samples[8 * floor(y / pitch) + floor(x / pitch)] += value / pitch ** 2;
      }
    }
    const wave = (frequency: number, place: number) =>
      (frequency === 0 ? SQRT1_2 : 1) * cos(((2 * place + 1) * frequency * PI) / 16);
    const [dc, ...acs] = ZIGZAG.map((place) => {
      const sum = samples.reduce(
        (s, v, at) => s + round(v) * wave(place & 7, at & 7) * wave(place >> 3, at >> 3),
        0,
      );
      return round(sum / 4 / steps[place]);
    });
    counts[table + 32 - clz32(abs(dc - lastDc[component]))]++;
    lastDc[component] = dc;
    let zeros = 0;
    for (const ac of acs) {
      if (ac === 0) {
        zeros++;
        continue;
      }
      for (; zeros > 15; zeros -= 16) counts[table + 256 + 0xf0]++;
      counts[table + 256 + 16 * zeros + 32 - clz32(abs(ac))]++;
      zeros = 0;
    }
    if (zeros > 0) counts[table + 256]++;
  }

  for (let top = 0; top < height; top += 16) {
    for (let left = 0; left < width; left += 16) {
      for (let block = 0; block < 4; block++) countBlock(0, left + 8 * (block & 1), top + 8 * (block >> 1));
      for (const component of [1, 2]) countBlock(component, left, top);
    }
  }
  return counts;
}

test('the kernel counts the symbols of its textbook twin', async () => {
  let [symbols, wrong] = [0, 0];
  for (const [raster, quality] of await fc.sample(fc.tuple(scenes(40), fc.integer({ min: 1, max: 95 })), {
    seed: 5,
    numRuns: 40,
  })) {
    const counts = countSymbols(raster, quality, 'colour');
    textbookSymbols(raster, quality).forEach((count, symbol) => {
      symbols += count;
      wrong += abs(count - counts[symbol]);
    });
  }
  // A value that lies on a half may round either way.
  expect(wrong / symbols).toBeLessThan(0.01);
});

test('coefficients are read in the zigzag of T.81, figure 5', () => {
  expect(ZIGZAG.slice(0, 10)).toEqual([0, 1, 8, 16, 9, 2, 3, 10, 17, 24]);
  expect(ZIGZAG.slice(-4)).toEqual([47, 55, 62, 63]);
});
