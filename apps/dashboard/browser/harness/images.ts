import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';

/** Three kinds of image that any fair measure tells apart: a hue, and a shape to repeat. */
const KINDS = {
  checks: [215, '<path d="M0 0h5v5H0zM5 5h5v5H5z"/>'],
  dots: [120, '<circle cx="5" cy="5" r="3"/>'],
  stripes: [5, '<path d="M0 0h5v10H0z"/>'],
} as const;

export type Kind = keyof typeof KINDS;

/** A small JPEG. Each `variant` of a kind differs a little from the others. */
export function createImage(kind: Kind, variant: number): Promise<Buffer> {
  const [hue, shape] = KINDS[kind];
  const getColour = (lightness: number) => `hsl(${hue + (variant % 7)}, 65%, ${lightness + (variant % 5)}%)`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="160" height="120">
    <pattern id="p" width="10" height="10" patternUnits="userSpaceOnUse" fill="${getColour(30)}"
      patternTransform="rotate(${variant % 11}) scale(${1.5 + variant / 100})">${shape}</pattern>
    <rect width="160" height="120" fill="${getColour(70)}"/><rect width="160" height="120" fill="url(#p)"/>
  </svg>`;
  return sharp(Buffer.from(svg)).jpeg().toBuffer();
}

/** Fills a directory with `KIND/00.jpg`, `KIND/01.jpg` and so on, and returns its path. */
export async function writeImages(directory: string, perKind: number): Promise<string> {
  for (const kind of Object.keys(KINDS) as Kind[]) {
    await mkdir(join(directory, kind), { recursive: true });
    for (let variant = 0; variant < perKind; variant++) {
      await writeFile(
        join(directory, kind, `${String(variant).padStart(2, '0')}.jpg`),
        await createImage(kind, variant),
      );
    }
  }
  return directory;
}
