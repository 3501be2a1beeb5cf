/** The seeded edits that make a copy of a photo. */
import sharp, { type Sharp } from 'sharp';

interface Size {
  readonly width: number;
  readonly height: number;
}

type Between = (low: number, high: number) => number;
type Edit = (image: Sharp, size: Size, between: Between) => Sharp;

/** Half-clear words, half as wide as the picture, anywhere on it. */
function watermark({ width, height }: Size, between: Between): Buffer {
  const size = Math.min(width / 12, height / 6);
  const [x, y] = [between(0, width / 2), between(size, height)];
  return Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <text x="${x}" y="${y}" font-family="sans-serif" font-weight="bold" font-size="${size}" fill="white"
      stroke="black" stroke-width="${size / 30}" opacity="${between(0.3, 0.6)}">© SAMPLE</text></svg>`);
}

const EDITS = {
  recompressed: (image) => image,
  resized: (image, { width }, between) => {
    return image.resize(Math.round(width * 2 ** between(-1.5, 0.6)));
  },
  cropped: (image, size, between) => {
    const [width, height] = [size.width, size.height].map((side) => Math.ceil(side * between(0.8, 0.95)));
    const [left, top] = [size.width - width, size.height - height].map((cut) => Math.round(between(0, cut)));
    return image.extract({ left, top, width, height });
  },
  mirrored: (image, _, between) => (between(0, 1) < 0.75 ? image.flop() : image.flip()),
  turned: (image, _, between) => image.rotate(90 * Math.floor(between(1, 4))),
  brightened: (image, _, between) => {
    const amount = between(0.1, 0.4);
    return between(0, 1) < 0.5 ? image.linear(1 + amount, 0) : image.linear(1, 100 * amount);
  },
  grey: (image) => image.greyscale(),
  watermarked: (image, size, between) => image.composite([{ input: watermark(size, between) }]),
} satisfies Record<string, Edit>;

type Step = keyof typeof EDITS;
export type EditName = Step | 'three at once';
const STEPS = Object.keys(EDITS) as Step[];
export const EDIT_NAMES: readonly EditName[] = [...STEPS, 'three at once'];

/** A JPEG of the edited file: of quality 15 to 50 if it is recompressed, and otherwise of 85. */
export async function editedCopy(path: string, name: EditName, random: () => number): Promise<Buffer> {
  const between: Between = (low, high) => low + (high - low) * random();
  const left = [...STEPS];
  const draw = (): Step => left.splice(Math.floor(between(0, left.length)), 1)[0];
  const steps = name === 'three at once' ? [draw(), draw(), draw()] : [name];
  let image = sharp(path);
  for (const step of steps) {
    // sharp applies the operations of one pipeline in an order of its own.
    const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
    const { width, height, channels } = info;
    const edit: Edit = EDITS[step];
    image = edit(sharp(data, { raw: { width, height, channels } }).toColourspace('srgb'), info, between);
  }
  const quality = steps.includes('recompressed') ? Math.round(between(15, 50)) : 85;
  return image.jpeg({ quality }).toBuffer();
}
