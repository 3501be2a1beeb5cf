import { seededRandom } from '@kolmo/distance';
import sharp from 'sharp';
import { ImageFile } from '../src/image-file.js';

const [WIDTH, HEIGHT] = [700, 660];
const random = seededRandom(1);
const pixels = new Uint8Array(WIDTH * HEIGHT).map(() => 256 * random());
const createImage = () =>
  sharp(pixels, { raw: { width: WIDTH, height: HEIGHT, channels: 1 } }).toColourspace('b-w');

async function readDetail(file: Buffer, { needsDetail = true, view = {}, decodesFirst = false } = {}) {
  const imageFile = await ImageFile.open(file, view);
  const [raster] = await imageFile.rasters(decodesFirst ? ['working', 'native'] : ['working']);
  const { detail } = await imageFile.addDetail(raster, () => needsDetail);
  return detail && Buffer.from(detail.data);
}

test('detail is native pixels, however the file is decoded', async () => {
  const file = await createImage().png().toBuffer();
  const detail = (await readDetail(file))!;
  const firstRow = detail.filter((_, offset) => offset < 3 * 32 && offset % 3 === 0);
  expect(Buffer.from(pixels).includes(firstRow)).toBe(true);
  expect(detail.equals((await readDetail(file, { decodesFirst: true }))!)).toBe(true);
  const rotated = await createImage().rotate(270).withMetadata({ orientation: 6 }).png().toBuffer();
  expect(detail.equals((await readDetail(rotated))!)).toBe(true);
});

test('there is no detail in a small image, in patch mode, or where the feature needs none', async () => {
  const file = await createImage().png().toBuffer();
  expect(await readDetail(await createImage().resize(500).png().toBuffer())).toBeUndefined();
  expect(await readDetail(file, { view: { mode: 'patches' } })).toBeUndefined();
  expect(await readDetail(file, { needsDetail: false })).toBeUndefined();
});
