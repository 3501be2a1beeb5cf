/** Seeded edits that hide a photo from a whole-image measure. Each is saved as a JPEG of quality 70. */
import type { Raster } from '@kolmo/distance';
import { fitHomography, mapPoint, MODELS, type Homography } from '@kolmo/distance/keypoints';
import sharp, { type Sharp } from 'sharp';

interface EditContext {
  readonly between: (low: number, high: number) => number;
  /** Photos that are in no collection. */
  readonly fillers: readonly string[];
}

type Edit = (photo: Raster, context: EditContext) => Sharp | Promise<Sharp>;

export async function decodeRaster(image: Sharp): Promise<Raster> {
  const { data, info } = await image
    .flatten({ background: 'white' })
    .toColourspace('srgb')
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}

export function openRaster({ width, height, data }: Raster): Sharp {
  return sharp(data, { raw: { width, height, channels: 3 } });
}

function cropPhoto(photo: Raster, area: number, { between }: EditContext): Promise<Raster> {
  const stretch = 2 ** between(-0.2, 0.2);
  const width = Math.min(photo.width, Math.round(photo.width * Math.sqrt(area) * stretch));
  const height = Math.min(photo.height, Math.round((photo.height * Math.sqrt(area)) / stretch));
  const [left, top] = [photo.width - width, photo.height - height].map((room) =>
    Math.round(between(0, room)),
  );
  return decodeRaster(openRaster(photo).extract({ left, top, width, height }));
}

/** Bilinear. `toSource` maps each output pixel into `photo`, and `getGain` gives its change of brightness. */
export function warpRaster(
  photo: Raster,
  toSource: Homography,
  getGain: (x: number, y: number) => number,
): Raster {
  const { width, height } = photo;
  const data = new Uint8ClampedArray(photo.data.length).fill(40);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const point = { x: pixel % width, y: Math.floor(pixel / width) };
    const { x, y } = mapPoint(toSource, point);
    if (!(x >= 0 && y >= 0 && x < width - 1 && y < height - 1)) continue;
    const gain = getGain(point.x / width, point.y / height);
    const mixRow = (offset: number): number =>
      photo.data[offset] + (x % 1) * (photo.data[offset + 3] - photo.data[offset]);
    for (
      let channel = 0, offset = 3 * (Math.floor(y) * width + Math.floor(x));
      channel < 3;
      channel++, offset++
    )
      data[3 * pixel + channel] =
        gain * ((1 - (y % 1)) * mixRow(offset) + (y % 1) * mixRow(offset + 3 * width));
  }
  return { width, height, data: new Uint8Array(data.buffer) };
}

/** Lines of random words. */
export function drawTextPage(width: number, height: number, between: EditContext['between']): Sharp {
  const createWord = (): string =>
    Array.from(
      { length: between(2, 10) },
      () => 'eeettaaooiinnsshhrrdlcumwfgypbvk'[Math.floor(between(0, 32))],
    ).join('');
  const fontSize = Math.round(between(13, 19));
  const lines = Array.from({ length: height / (1.4 * fontSize) }, (_, line) => {
    const words = Array.from({ length: width / (2.5 * fontSize) }, createWord).join(' ');
    return `<text x="16" y="${1.4 * fontSize * (line + 1)}">${words}</text>`;
  });
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="${fontSize}">
    <rect width="100%" height="100%" fill="white"/>${lines.join('')}</svg>`;
  return sharp(Buffer.from(svg));
}

export const QUERY_EDITS = {
  async 'crop of 10 to 30% of the area, rescaled'(photo, context) {
    const crop = await cropPhoto(photo, context.between(0.1, 0.3), context);
    return openRaster(crop).resize(Math.round(crop.width * 2 ** context.between(-0.3, 1.5)));
  },
  async 'crop, turned by any angle'(photo, context) {
    return openRaster(await cropPhoto(photo, context.between(0.3, 0.7), context)).rotate(
      context.between(0, 360),
    );
  },
  async 'crop, mirrored and grey'(photo, context) {
    return openRaster(await cropPhoto(photo, context.between(0.3, 0.7), context))
      .flop()
      .greyscale();
  },
  'perspective, uneven light'(photo, { between }) {
    const pairs = [0, 1, 2, 3].map((corner) => {
      const [x, y] = [corner & 1, corner >> 1];
      const from = {
        x: photo.width * Math.abs(x - between(0, 0.22)),
        y: photo.height * Math.abs(y - between(0, 0.22)),
      };
      return { from, to: { x: photo.width * x, y: photo.height * y }, weight: 1 };
    });
    const [slopeX, slopeY] = [between(-0.6, 0.6), between(-0.6, 0.6)];
    const getGain = (x: number, y: number): number => 0.9 + slopeX * (x - 0.5) + slopeY * (y - 0.5);
    return openRaster(warpRaster(photo, fitHomography(pairs, MODELS.projective), getGain));
  },
  async 'screenshot full of text'(photo, { between }) {
    const [width, height] = [
      [1280, 800],
      [1920, 1080],
      [750, 1334],
    ][Math.floor(between(0, 3))];
    const side = Math.round(between(260, 560));
    const { data, info } = await openRaster(photo)
      .resize(side, side, { fit: 'inside' })
      .png()
      .toBuffer({ resolveWithObject: true });
    const [left, top] = [width - info.width, height - info.height].map((room) =>
      Math.round(between(0, room)),
    );
    return drawTextPage(width, height, between).composite([{ input: data, left, top }]);
  },
  async 'one panel of a 2×2 collage'(photo, { between, fillers }) {
    const [width, height] = [photo.width, photo.height].map((side) => Math.round(0.75 * side));
    const position = Math.floor(between(0, 4));
    const images = [0, 1, 2, 3].map((panel) =>
      panel === position ? openRaster(photo) : sharp(fillers[Math.floor(between(0, fillers.length))]),
    );
    const panels = await Promise.all(images.map((image) => image.resize(width, height).png().toBuffer()));
    return sharp(panels, { join: { across: 2, shim: 6, background: 'white' } });
  },
} satisfies Record<string, Edit>;

export type QueryKind = keyof typeof QUERY_EDITS;

export async function createQuery(
  path: string,
  kind: QueryKind,
  random: () => number,
  fillers: readonly string[],
): Promise<Buffer> {
  const edit = (QUERY_EDITS as Record<QueryKind, Edit>)[kind];
  const between = (low: number, high: number): number => low + (high - low) * random();
  const image = await edit(await decodeRaster(sharp(path)), { between, fillers });
  return image.jpeg({ quality: 70 }).toBuffer();
}
