/** Images that share a scene or a template, and edits that change the framing of an image. No font is needed. */
import sharp from 'sharp';
import { seededRandom } from '@kolmo/distance';
import { HEIGHT, WIDTH } from './copies.js';

const renderSvg = (width: number, height: number, body: string) =>
  Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${body}</svg>`);

/** A word of glyphs, each a random path on a grid of 6 × 10 pixels. */
function drawWord(seed: number, x: number, y: number, glyphCount: number, colour = 'black'): string {
  const random = seededRandom(seed);
  const drawPoint = (glyph: number) =>
    `${x + 9 * glyph + 3 * Math.floor(3 * random())} ${y + 5 * Math.floor(3 * random())}`;
  const glyphs = Array.from(
    { length: glyphCount },
    (_, glyph) => `M${[0, 1, 2, 3, 4].map(() => drawPoint(glyph)).join('L')}`,
  );
  return `<path d="${glyphs.join('')}" fill="none" stroke="${colour}" stroke-width="1.6"/>`;
}

/** A form with six labelled fields. Each value is the seed of a word, and 0 leaves its field empty. */
export function createForm(values: readonly number[], inkColour?: string): Promise<Buffer> {
  const fields = [0, 1, 2, 3, 4, 5].map((row) => {
    const y = 80 + 56 * row;
    const value = values[row] ? drawWord(values[row], 170, y + 15, 8, inkColour) : '';
    return `<path d="M24 ${y}h312v40h-312zm130 0v40" fill="none" stroke="black" stroke-width="2"/>
      ${drawWord(1000 + row, 34, y + 15, 5 + row)}${value}`;
  });
  const header =
    '<rect width="100%" height="100%" fill="white"/><rect x="24" y="24" width="312" height="36" fill="#444"/>';
  return sharp(renderSvg(360, 480, header + drawWord(999, 34, 36, 12, 'white') + fields.join('')))
    .removeAlpha()
    .png()
    .toBuffer();
}

/** A bilevel scan of a page that lay at this angle. */
export async function scanPage(page: Buffer, degrees: number): Promise<Buffer> {
  return sharp(await sharp(page).rotate(degrees, { background: 'white' }).toBuffer())
    .threshold(170)
    .png()
    .toBuffer();
}

export function drawOver(image: Buffer, body: string): Promise<Buffer> {
  return sharp(image)
    .composite([{ input: renderSvg(WIDTH, HEIGHT, body) }])
    .removeAlpha()
    .png()
    .toBuffer();
}

/** One shot of a burst, in which a figure holds its hand at this height. */
export function createShot(scene: Buffer, handY: number): Promise<Buffer> {
  return drawOver(
    scene,
    `<circle cx="100" cy="55" r="10" fill="#eee"/><rect x="88" y="65" width="24" height="40" fill="#222"/>
    <path d="M110 70L130 ${handY}" stroke="#222" stroke-width="5"/>`,
  );
}

async function tilt(image: Buffer, degrees: number, width: number, height: number) {
  const { data, info } = await sharp(image).rotate(degrees).toBuffer({ resolveWithObject: true });
  return sharp(data).extract({
    left: (info.width - width) >> 1,
    top: (info.height - height) >> 1,
    width,
    height,
  });
}

const REFRAMINGS = {
  framed: (image: Buffer) =>
    sharp(image).extend({ top: 30, bottom: 30, left: 30, right: 30, background: 'white' }),
  letterboxed: (image: Buffer) => sharp(image).resize(200, 340, { fit: 'contain', background: 'black' }),
  'tilted on a larger canvas': (image: Buffer) => sharp(image).rotate(-9, { background: 'white' }),
  'tilted on the same canvas': (image: Buffer) => tilt(image, 10, WIDTH, HEIGHT),
  'tilted and cut': (image: Buffer) => tilt(image, 3, 186, 138),
  'cropped to a half': (image: Buffer) =>
    sharp(image).extract({ left: 90, top: 0, width: 101, height: HEIGHT }),
  'cropped to a corner': (image: Buffer) =>
    sharp(image).extract({ left: 0, top: 43, width: 142, height: 107 }),
};
export const REFRAMING_NAMES = Object.keys(REFRAMINGS);

export async function reframe(image: Buffer, name: string): Promise<Buffer> {
  return (await REFRAMINGS[name](image)).jpeg({ quality: 85 }).toBuffer();
}

/** A white card with a logo and one grey word. */
export function createCard(seed: number, glyphCount: number): Promise<Buffer> {
  const logo = `<circle cx="50" cy="50" r="30" fill="orange" stroke="navy" stroke-width="4"/>${drawWord(7, 95, 35, 12)}${drawWord(8, 95, 60, 12)}`;
  const body = `<rect width="100%" height="100%" fill="white"/>${logo}${drawWord(seed, 40, 150, glyphCount, '#888')}`;
  return sharp(renderSvg(280, 210, body))
    .removeAlpha()
    .png()
    .toBuffer();
}

/** A page whose lines are all full, so that every page has the same layout. */
export function createDensePage(seed: number): Promise<Buffer> {
  const random = seededRandom(seed);
  const words: string[] = [];
  for (let y = 50; y < 430; y += 16) {
    for (let x = 40, glyphCount; x < 310; x += 9 * glyphCount + 9) {
      glyphCount = Math.min(Math.ceil((320 - x) / 9), 2 + Math.floor(6 * random()));
      words.push(drawWord(1e6 * random(), x, y, glyphCount));
    }
  }
  return sharp(renderSvg(360, 480, `<rect width="100%" height="100%" fill="white"/>${words.join('')}`))
    .removeAlpha()
    .png()
    .toBuffer();
}
