/** The seeded edits that change how a photo is framed, and leave it a copy. */
import sharp, { type Sharp } from 'sharp';

interface Size {
  readonly width: number;
  readonly height: number;
}

type Reframe = (
  image: Sharp,
  size: Size,
  drawNumber: (min: number, max: number) => number,
) => Sharp | Promise<Sharp>;

const { abs, cos, floor, min, PI, round, sin } = Math;
const FILL_COLOURS = ['#ffffff', '#000000', '#f2ead8', '#303848'];

/** Rotates by 1° to 10° either way, then cuts out the middle at the size that `getSize` gives for that angle. */
function createTilt(getSize?: (size: Size, radians: number) => Size): Reframe {
  return async (image, size, drawNumber) => {
    const degrees = drawNumber(1, 10) * (drawNumber(0, 1) < 0.5 ? -1 : 1);
    const rotated = image.rotate(degrees, { background: FILL_COLOURS[floor(drawNumber(0, 2))] });
    if (!getSize) return rotated;
    const { data, info } = await rotated.png({ compressionLevel: 0 }).toBuffer({ resolveWithObject: true });
    const requested = getSize(size, (abs(degrees) * PI) / 180);
    const [width, height] = [min(info.width, requested.width), min(info.height, requested.height)];
    return sharp(data).extract({
      left: (info.width - width) >> 1,
      top: (info.height - height) >> 1,
      width,
      height,
    });
  };
}

const REFRAMINGS = {
  'framed by 3 to 20%': (image, { width, height }, drawNumber) => {
    const side = round(((width + height) / 2) * drawNumber(0.03, 0.2));
    const background = FILL_COLOURS[floor(drawNumber(0, FILL_COLOURS.length))];
    return image.extend({ top: side, bottom: side, left: side, right: side, background });
  },
  letterboxed: (image, { width, height }, drawNumber) => {
    const aspect = [1, 4 / 3, 16 / 9, 3 / 4][floor(drawNumber(0, 4))];
    const side = Math.max(width, height);
    return image.resize(side, round(side / aspect), { fit: 'contain', background: 'black' });
  },
  'tilted, on a larger canvas': createTilt(),
  'tilted, on the same canvas': createTilt((size) => size),
  'tilted, with the corners cut off': createTilt(({ width, height }, radians) => {
    const scale = 1 / (cos(radians) + Math.max(width / height, height / width) * sin(radians));
    return { width: floor(width * scale), height: floor(height * scale) };
  }),
  'cropped to 50 to 65% of the area': (image, size, drawNumber) => {
    const area = drawNumber(0.5, 0.65);
    const widthShare = area ** drawNumber(0, 1);
    const [width, height] = [round(size.width * widthShare), round((size.height * area) / widthShare)];
    const [left, top] = [size.width - width, size.height - height].map((cut) => round(drawNumber(0, cut)));
    return image.extract({ left, top, width, height });
  },
} satisfies Record<string, Reframe>;

export type ReframingName = keyof typeof REFRAMINGS;
export const REFRAMING_NAMES = Object.keys(REFRAMINGS) as ReframingName[];

/** A JPEG of quality 70 to 90. */
export async function createReframedCopy(
  path: string,
  name: ReframingName,
  random: () => number,
): Promise<Buffer> {
  const drawNumber = (low: number, high: number): number => low + (high - low) * random();
  const reframe: Reframe = REFRAMINGS[name];
  const image = await reframe(sharp(path).toColourspace('srgb'), await sharp(path).metadata(), drawNumber);
  return image.jpeg({ quality: round(drawNumber(70, 90)) }).toBuffer();
}
