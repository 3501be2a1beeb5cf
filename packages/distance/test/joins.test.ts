import * as fc from 'fast-check';
import { deflateRaw } from 'pako';
import { blocksInSequence, blocksSideBySide } from '../src/compression/blocks.js';
import { joins } from '../src/compression/joins.js';
import { blank, transpose, type PixelBuffer } from '../src/compression/pixel-buffer.js';
import { pictureTable, scene, seeds } from './support/scenes.js';

/** A grey picture with a letter for each pixel. */
function letters(...rows: string[]): PixelBuffer {
  return { width: rows[0].length, height: rows.length, channels: 1, data: Buffer.from(rows.join('')) };
}

function spell({ width, data }: PixelBuffer): string {
  return Buffer.from(data)
    .toString()
    .match(new RegExp(`.{${width}}`, 'g'))!
    .join(' ');
}

const [x, y] = [letters('ab', 'cd'), letters('AB', 'CD')];

test.each([
  ['seq', 'abcdABCD'],
  ['bytes', 'aAbBcCdD'],
  ['h', 'abAB cdCD'],
  ['v', 'ab cd AB CD'],
  ['hi', 'aAbB cCdD'],
  ['vi', 'ab AB cd CD'],
] as const)('join %s gives %s', (name, expected) => {
  expect(spell(joins[name].join(x, y, 0))).toBe(expected);
});

test('the rest of the longer picture follows', () => {
  const [wide, tall] = [letters('ABCD', 'EFGH'), letters('AB', 'CD', 'EF')];
  expect(spell(joins.hi.join(x, wide, 0))).toBe('aAbBCD cEdFGH');
  expect(spell(joins.vi.join(tall, x, 0))).toBe('AB ab CD cd EF');
  expect(spell(joins.bytes.join(tall, x, 0))).toBe('AaBbCcDdEF');
});

test('hi keeps the channels of a pixel together', () => {
  const colour = (text: string) => ({ ...letters(text), width: 2, channels: 3 });
  expect(Buffer.from(joins.hi.join(colour('rgbrgb'), colour('RGBRGB'), 0).data).toString()).toBe(
    'rgbRGBrgbRGB',
  );
});

test('heights or widths are matched and the aspect is kept', () => {
  const sizes = (name: 'h' | 'v') =>
    joins[name].fit(blank(40, 20, 3), blank(30, 60, 3)).map(({ width, height }) => `${width}×${height}`);
  expect(sizes('h')).toEqual(['40×20', '10×20']);
  expect(sizes('v')).toEqual(['30×15', '30×60']);
});

test('block join j follows block i of x with block i + j of y', () => {
  const [left, right] = [letters('aabb', 'aabb', 'ccdd', 'ccdd'), letters('AABB', 'AABB', 'CCDD', 'CCDD')];
  expect(spell(blocksInSequence(2).join(left, right, 1))).toBe('aaaaBBBBbbbbCCCCccccDDDDddddAAAA');
  expect(spell(blocksSideBySide(2).join(left, right, 1))).toBe('aaBBbbCC aaBBbbCC ccDDddAA ccDDddAA');
});

test('blocks of unequal sizes lose no pixel', () => {
  const joined = blocksInSequence(2).join(letters('abc', 'def', 'ghi'), letters('A'), 0);
  expect(spell(joined)).toBe('abcdgefhiA');
});

function forEqualSizes(check: (pictures: ReturnType<typeof scene>[]) => Promise<void>) {
  const side = fc.integer({ min: 1, max: 24 });
  const property = fc.property(seeds, side, side, (seed, width, height) =>
    check([scene(seed, width, height), scene(seed + 1, width, height)]),
  );
  return fc.assert(property, { seed: 2, numRuns: 8 });
}

test.each([
  ['join=seq', 'scan=h,join=v'],
  ['scan=h,join=h', 'scan=h,join=vi'],
  ['scan=v,join=v', 'scan=v,join=hi'],
  ['join=seq', 'join=blocks,n=1'],
])('for equal sizes %s is %s', (one, other) =>
  forEqualSizes(async (pictures) => {
    const expected = await pictureTable(`gzip:size=native,${other}`, pictures);
    expect(await pictureTable(`gzip:size=native,${one}`, pictures)).toEqual(expected);
  }),
);

test.each(['h', 'v', 'hi', 'vi'] as const)('scan=v reads the columns of join %s', (name) =>
  forEqualSizes(async (rasters) => {
    const [a, b] = rasters.map((raster) => ({ ...raster, channels: 3 }));
    const c = (picture: PixelBuffer) => deflateRaw(transpose(picture).data, { legacyHash: true }).length;
    const [[, distance]] = await pictureTable(
      `gzip:size=native,scan=v,join=${name},formula=ncd,hash=classic`,
      rasters,
    );
    expect(distance).toBe((c(joins[name].join(a, b, 0)) - Math.min(c(a), c(b))) / Math.max(c(a), c(b)));
  }),
);

test('the block join finds a part that has moved, beyond the reach of deflate', async () => {
  const top = scene(1, 192, 192);
  const third = top.data.length / 3;
  const rolled = { ...top, data: Buffer.concat([top.data.subarray(third), top.data.subarray(0, third)]) };
  const distance = async (join: string) =>
    (await pictureTable(`gzip:size=native,formula=ncd,join=${join}`, [top, rolled]))[0][1];
  expect(await distance('seq')).toBeGreaterThan(0.9);
  expect(await distance('blocks')).toBeLessThan(0.2);
});
