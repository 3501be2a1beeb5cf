import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { seededRandom } from '@kolmo/distance';
import sharp from 'sharp';
import { ImageFile } from '../src/image-file.js';

/** A smooth, colourful image with no symmetry. */
export function scene(width = 64, height = 48, seed = 1) {
  const random = seededRandom(seed);
  const waves = Array.from({ length: 3 }, () => [3 + 6 * random(), 3 + 6 * random(), 6 * random()]);
  const data = new Uint8Array(width * height * 3).map((_, at) => {
    const [across, down, phase] = waves[at % 3];
    const pixel = Math.floor(at / 3);
    return 128 + 80 * Math.sin((across * (pixel % width)) / width + (down * pixel) / width / height + phase);
  });
  return { width, height, data };
}

export function image({ width, height, data }, channels: any = 3) {
  return sharp(data, { raw: { width, height, channels } });
}

export async function decode(bytes, view?, size: any = 'native', region?) {
  const [{ width, height, data }] = await (
    await ImageFile.open(Buffer.from(bytes), view)
  ).rasters([size], region);
  return { width, height, data: new Uint8Array(data) };
}

/** The mean difference of two rasters' bytes. */
export function difference(a, b) {
  expect([a.width, a.height]).toEqual([b.width, b.height]);
  return a.data.reduce((sum, value, at) => sum + Math.abs(value - b.data[at]), 0) / a.data.length;
}

/** An uncompressed little-endian TIFF of any sample type. */
export function tiff(width, height, samples, overrides = {}) {
  const channels = samples.length / (width * height);
  const format = samples.constructor.name.startsWith('Float')
    ? 3
    : samples.constructor.name[0] === 'I'
      ? 2
      : 1;
  const tags = Object.entries({
    256: width,
    257: height,
    258: 8 * samples.BYTES_PER_ELEMENT,
    259: 1,
    262: channels < 3 ? 1 : 2,
    273: 256,
    277: channels,
    278: height,
    279: samples.byteLength,
    339: format,
    ...overrides,
  }).filter(([, value]) => value !== undefined);
  const head = Buffer.alloc(256);
  head.write('II*\0\x08\0\0\0', 'latin1');
  head.writeUInt16LE(tags.length, 8);
  tags.forEach(([tag, value], index) => {
    const field = Array.isArray(value)
      ? [Number(tag) | (3 << 16), 2, value[0] | (value[1] << 16)]
      : [Number(tag) | (4 << 16), 1, value];
    field.forEach((word, at) => head.writeUInt32LE(word, 10 + 12 * index + 4 * at));
  });
  return Buffer.concat([head, new Uint8Array(samples.buffer)]);
}

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export function createTestDirectory(files: Record<string, string | Uint8Array>) {
  const root = mkdtempSync(join(tmpdir(), 'kolmo-imaging-'));
  folders.push(root);
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), bytes);
  }
  return root;
}

export const getRedLevels = ({ data }) => [...data].filter((_, index) => index % 3 === 0);
