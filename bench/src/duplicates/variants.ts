/** Seeded pairs of images that share a scene or a template and differ in a real change, so neither may be deleted. */
import sharp from 'sharp';

type Random = () => number;
type CreatePair = (path: string, random: Random) => Promise<Buffer[]>;

const { floor, min } = Math;

function renderSvg(width: number, height: number, body: string): Buffer {
  return Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${body}</svg>`,
  );
}

function drawColour(random: Random): string {
  return `hsl(${360 * random()}, ${20 + 50 * random()}%, ${15 + 60 * random()}%)`;
}

/** Two shots of the photo, a few pixels apart, each with a drawing on a canvas of 100 × 100 at its middle. */
async function renderShots(path: string, random: Random, drawings: readonly string[]): Promise<Buffer[]> {
  const { width, height } = await sharp(path).metadata();
  const scale = min(width, height) / 200;
  const transform = `translate(${width / 2 - 50 * scale} ${height / 2 - 50 * scale}) scale(${scale})`;
  const shots = drawings.map((drawing) => ({ drawing, left: floor(5 * random()), top: floor(5 * random()) }));
  return Promise.all(
    shots.map(async ({ drawing, left, top }) => {
      const input = renderSvg(width, height, `<g transform="${transform}">${drawing}</g>`);
      const scene = await sharp(path)
        .toColourspace('srgb')
        .composite([{ input }])
        .png({ compressionLevel: 0 })
        .toBuffer();
      return sharp(scene)
        .extract({ left, top, width: width - 4, height: height - 4 })
        .jpeg({ quality: 88 })
        .toBuffer();
    }),
  );
}

function drawDigits(random: Random): string {
  return String(floor(1e9 * (1 + 8 * random())));
}

/** An A4 page at 100 dpi with a labelled box for each value. */
function renderForm(values: readonly string[]): Promise<Buffer> {
  const rows = values.map(
    (
      value,
      row,
    ) => `<path d="M50 ${180 + 90 * row}h727v70h-727zm250 0v70" fill="none" stroke="black" stroke-width="2"/>
      <text x="64" y="${222 + 90 * row}">Field ${row + 1}</text><text x="320" y="${222 + 90 * row}">${value}</text>`,
  );
  const body = `<rect width="100%" height="100%" fill="white"/><rect x="50" y="50" width="727" height="80" fill="#444"/>
    <g font-family="sans-serif" font-size="18">${rows.join('')}</g>`;
  return sharp(renderSvg(827, 1169, body))
    .removeAlpha()
    .png()
    .toBuffer();
}

function createFormPair(change: (value: string, random: Random) => string): CreatePair {
  return (_, random) => {
    const values = Array.from({ length: 8 }, () => drawDigits(random));
    const row = floor(values.length * random());
    return Promise.all([values, values.with(row, change(values[row], random))].map(renderForm));
  };
}

const VARIANTS = {
  'a figure moves its arm': (path, random) => {
    const colour = drawColour(random);
    const drawFigure = (handY: number): string => `<circle cx="40" cy="18" r="16" fill="#f0c0a0"/>
      <rect x="22" y="34" width="36" height="56" fill="${colour}"/>
      <path d="M56 40L84 ${handY}" stroke="${colour}" stroke-width="7"/>`;
    return renderShots(path, random, [drawFigure(72), drawFigure(8)]);
  },
  'an object appears': (path, random) =>
    renderShots(path, random, [
      '',
      `<ellipse cx="${100 * random()}" cy="${100 * random()}" rx="${6 + 10 * random()}" ry="${6 + 10 * random()}" fill="${drawColour(random)}"/>`,
    ]),
  'a form with another value in one field': createFormPair((_, random) => drawDigits(random)),
  'a form with one field empty': createFormPair(() => ''),
  'a form with one other digit': createFormPair(
    (value, random) => value.slice(0, -1) + ((Number(value.at(-1)) + 1 + floor(9 * random())) % 10),
  ),
} satisfies Record<string, CreatePair>;

export type VariantKind = keyof typeof VARIANTS;
export const VARIANT_KINDS = Object.keys(VARIANTS) as VariantKind[];

/** Forms do not use the photo at `path`. */
export function createVariantPair(path: string, kind: VariantKind, random: Random): Promise<Buffer[]> {
  return VARIANTS[kind](path, random);
}
