/** Pictures with enough detail to have copies, and pictures that only look like each other. */
import sharp from 'sharp';
import { seededRandom } from '@kolmo/distance';

const { floor } = Math;
export const [WIDTH, HEIGHT] = [200, 150];

function drawn(shapes: string[], ground = 'white') {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}">
    <rect width="100%" height="100%" fill="${ground}"/>${shapes.join('')}</svg>`;
  return sharp(Buffer.from(svg)).removeAlpha().png().toBuffer();
}

/** Overlapping discs of all sizes and colours, as a PNG. */
export function discs(seed: number): Promise<Buffer> {
  const random = seededRandom(seed);
  const disc = (_: unknown, at: number) =>
    `<circle cx="${random() * WIDTH}" cy="${random() * HEIGHT}" r="${4 + 400 / (at + 8)}"
      fill="hsl(${random() * 360}, 40%, ${10 + random() * 70}%)"/>`;
  return drawn(Array.from({ length: 150 }, disc), 'grey');
}

/** Lines of bars, like words. All pages share their margins and their lines. */
export function page(seed: number): Promise<Buffer> {
  const random = seededRandom(seed);
  const words = [];
  for (let y = 15; y < HEIGHT - 15; y += 7) {
    for (let x = 20, width; x < WIDTH - 20; x += width + 3) {
      width = Math.min(WIDTH - 20 - x, 5 + 15 * random());
      words.push(`<rect x="${x}" y="${y}" width="${width}" height="3"/>`);
    }
  }
  return drawn(words);
}

/** A sensor's noise under the same vignette. */
export function darkFrame(seed: number): Promise<Buffer> {
  const random = seededRandom(seed);
  const shade = (at: number) => ((at % WIDTH) - WIDTH / 2) ** 2 + (floor(at / WIDTH) - HEIGHT / 2) ** 2;
  const data = new Uint8Array(WIDTH * HEIGHT).map((_, at) => 25 - shade(at) / 700 + 8 * random());
  return sharp(data, { raw: { width: WIDTH, height: HEIGHT, channels: 1 } })
    .png()
    .toBuffer();
}

/** One mark on an empty ground, in a place that a crop could make up for. */
export function mark(seed: number): Promise<Buffer> {
  return drawn([`<rect x="${70 + 6 * seed}" y="${60 + 3 * seed}" width="${30 + seed}" height="20"/>`]);
}

const WATERMARK = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="60" height="14">
  <path d="M0 7h60" stroke="white" stroke-width="14" stroke-dasharray="5 3" opacity="0.5"/></svg>`);

export const EDITS = {
  recompressed: (image: Buffer) => sharp(image).jpeg({ quality: 25 }),
  resized: (image: Buffer) => sharp(image).resize(90),
  cropped: (image: Buffer) => sharp(image).extract({ left: 40, top: 9, width: 160, height: 120 }),
  mirrored: (image: Buffer) => sharp(image).flop(),
  turned: (image: Buffer) => sharp(image).rotate(90),
  brightened: (image: Buffer) => sharp(image).linear(1.35, 10),
  grey: (image: Buffer) => sharp(image).greyscale(),
  watermarked: (image: Buffer) =>
    sharp(image)
      .composite([{ input: WATERMARK, gravity: 'southeast' }])
      .removeAlpha(),
};

export async function edited(image: Buffer, ...edits: (keyof typeof EDITS)[]): Promise<Buffer> {
  for (const edit of edits) image = await EDITS[edit](image).toBuffer();
  return image;
}

/** The raster that `copy` asks for. */
export async function squeezed(image: Buffer) {
  const data = await sharp(image).resize(64, 64, { fit: 'fill' }).toColourspace('srgb').raw().toBuffer();
  return { width: 64, height: 64, data };
}
