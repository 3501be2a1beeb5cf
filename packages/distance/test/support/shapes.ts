import sharp from 'sharp';
import { seededRandom, type Raster } from '../../src/index.js';

function renderSvg(width: number, height: number, content: string): Promise<Buffer> {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${content}</svg>`;
  return sharp(Buffer.from(svg)).flatten({ background: 'white' }).png({ compressionLevel: 1 }).toBuffer();
}

/** A PNG of overlapping triangles, which has detail at every position and scale. */
export function drawShapes(seed: number, width = 320, height = 240, pixelsPerShape = 130): Promise<Buffer> {
  const random = seededRandom(seed);
  const shapes = Array.from({ length: (width * height) / pixelsPerShape }, () => {
    const [x, y] = [width * random(), height * random()];
    const size = Math.sqrt(pixelsPerShape) * Math.min(14, 2 / Math.sqrt(random()));
    const points = [0, 1, 2].map(() => `${x + size * (random() - 0.5)},${y + size * (random() - 0.5)}`);
    return `<polygon points="${points.join(' ')}" fill="hsl(${360 * random()},50%,${10 + 80 * random()}%)"/>`;
  });
  return renderSvg(width, height, shapes.join(''));
}

/** A PNG of lines of random words. All pages share 12 glyphs and 40 words, and need no font. */
export function drawText(seed: number, width = 640, height = 480): Promise<Buffer> {
  const shared = seededRandom(0);
  const glyphs = Array.from({ length: 12 }, () =>
    Array.from({ length: 4 }, () => [3 * Math.floor(3 * shared()), 4 * Math.floor(3 * shared())]),
  );
  const words = Array.from({ length: 40 }, () =>
    Array.from({ length: 2 + 6 * shared() }, () => glyphs[Math.floor(12 * shared())]),
  );
  const random = seededRandom(seed + 1);
  const paths: string[] = [];
  for (let top = 10; top < height; top += 18) {
    for (let left = 10; left < width; left += 8) {
      for (const glyph of words[Math.floor(40 * random())]) {
        paths.push(`M${glyph.map(([x, y]) => `${left + x},${top + y}`).join(' ')}`);
        left += 9;
      }
    }
  }
  return renderSvg(
    width,
    height,
    `<path d="${paths.join('')}" fill="none" stroke="black" stroke-width="1.3"/>`,
  );
}

export function pasteImage(background: Buffer, input: Buffer, left: number, top: number): Promise<Buffer> {
  return sharp(background).composite([{ input, left, top }]).jpeg({ quality: 70 }).toBuffer();
}

export async function decodeRaster(file: Buffer): Promise<Raster> {
  const { data, info } = await sharp(file).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}
