/** What a collection's working size is worth on large pictures of fine textures. */
import type { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import { folderLabel, listImages, type View } from '@kolmo/imaging';
import sharp from 'sharp';
import { dataset } from '../common/harness.js';
import { analyseSet } from '../common/sets.js';
import { checkFloor, markdownTable } from '../common/table.js';
import { scoreSet } from './ranking.js';

const TILE = 128;
const PIECE = 64;
const SIDE = 2048;
const TILES_A_MOSAIC = 4;

const VIEWS: [string, View][] = [
  ['the default', {}],
  ['patches at native scale', { mode: 'patches' }],
];

/** A grey picture of pieces cut at random from the tiles, under an exposure of its own, as a micrograph has. */
async function mosaic(paths: readonly string[], random: () => number): Promise<Uint8Array> {
  const tiles = await Promise.all(paths.map((path) => sharp(path).greyscale().raw().toBuffer()));
  const below = (limit: number): number => Math.floor(random() * limit);
  const data = Buffer.alloc(SIDE * SIDE);
  for (let top = 0; top < SIDE; top += PIECE) {
    for (let left = 0; left < SIDE; left += PIECE) {
      const [tile, from] = [tiles[below(tiles.length)], below(TILE - PIECE) * TILE + below(TILE - PIECE)];
      for (let y = 0; y < PIECE; y++)
        tile.copy(data, (top + y) * SIDE + left, from + y * TILE, from + y * TILE + PIECE);
    }
  }
  return sharp(data, { raw: { width: SIDE, height: SIDE, channels: 1 } })
    .linear(0.8 + 0.4 * random())
    .toColourspace('b-w')
    .jpeg({ quality: 90, optimiseCoding: false })
    .toBuffer();
}

export async function scaleTable(workerPool: WorkerPool): Promise<string> {
  const { files } = await listImages(dataset('vistex-54'));
  const random = seededRandom(1);
  const mosaics = [];
  for (let first = 0; first < files.length; first += TILES_A_MOSAIC) {
    const paths = files.slice(first, first + TILES_A_MOSAIC).map(({ path }) => path);
    mosaics.push({
      key: `${folderLabel(files[first].key)}/${first}`,
      source: { bytes: await mosaic(paths, random) },
    });
  }
  const lines: string[][] = [];
  for (const [name, view] of VIEWS) {
    const { 'P@3': precision } = await scoreSet(workerPool, await analyseSet(mosaics, view), 'auto');
    checkFloor(`P@3 on mosaics under ${name}`, precision, 0.8);
    lines.push([name, precision.toFixed(3)]);
  }
  return markdownTable(['view', 'P@3 under `auto`'], lines);
}
