/** Seeded derivatives of a photo, each of which should lose to its original as the file to keep. */
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import sharp, { type Sharp } from 'sharp';
import { scratchFolder } from '../common/harness.js';
import { editedCopy } from './edits.js';

export interface FilePair {
  readonly original: Buffer;
  readonly derivative: Buffer;
}

const KERNELS = ['lanczos3', 'cubic', 'linear', 'mitchell'] as const;
const PADDING_COLOURS = ['#ffffff', '#ffffff', '#000000', '#f2ead8', '#303848', '#b02020'];

/** Makes the derivatives of one photo, with parameters drawn from `random`. */
class Editor {
  constructor(
    readonly path: string,
    readonly width: number,
    readonly height: number,
    readonly random: () => number,
  ) {}

  drawNumber(min: number, max: number): number {
    return min + (max - min) * this.random();
  }

  drawItem<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.drawNumber(0, items.length))];
  }

  /** A number of pixels between two fractions of `length`. */
  drawLength(length: number, min: number, max: number): number {
    return Math.round(length * this.drawNumber(min, max));
  }

  resize(minScale: number, maxScale: number): Sharp {
    const width = this.drawLength(this.width, minScale, maxScale);
    return sharp(this.path).resize(width, null, { kernel: this.drawItem(KERNELS) });
  }

  /** A PNG one time in four, and otherwise a JPEG of quality 70 to 95. */
  encode(image: Sharp): Promise<Buffer> {
    const quality = Math.round(this.drawNumber(70, 95));
    return (this.random() < 0.25 ? image.png() : image.jpeg({ quality })).toBuffer();
  }
}

function renderSvg(width: number, height: number, body: string): Buffer {
  return Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${body}</svg>`,
  );
}

function renderText(x: number, y: number, size: number, fill: string): string {
  return `<text x="${x}" y="${y}" font-family="sans-serif" font-size="${size}" fill="${fill}">A day to remember</text>`;
}

function addFrame(editor: Editor): Promise<Buffer> {
  const side = editor.drawLength(Math.min(editor.width, editor.height), 0.02, 0.1);
  const background = editor.drawItem(PADDING_COLOURS);
  return editor.encode(
    sharp(editor.path).extend({ top: side, bottom: side, left: side, right: side, background }),
  );
}

function addCaption(editor: Editor): Promise<Buffer> {
  const barHeight = editor.drawLength(editor.height, 0.08, 0.22);
  const [background, fill] = editor.random() < 0.6 ? ['white', 'black'] : ['black', 'white'];
  const input = renderSvg(editor.width, barHeight, renderText(8, 0.7 * barHeight, 0.45 * barHeight, fill));
  const [side, gravity] = editor.random() < 0.5 ? ['top', 'north'] : ['bottom', 'south'];
  return editor.encode(
    sharp(editor.path)
      .extend({ [side]: barHeight, background })
      .composite([{ input, gravity }]),
  );
}

/** The photo at 0.8 to 2 times its size, on a page with a title bar and two lines of text. */
async function takeScreenshot(editor: Editor): Promise<Buffer> {
  const resized = editor.random() < 0.4 ? sharp(editor.path) : editor.resize(0.8, 2);
  const { data: input, info } = await resized.png().toBuffer({ resolveWithObject: true });
  const [left, right] = [0, 1].map(() => editor.drawLength(info.width, 0.02, 0.1));
  const [top, bottom] = [0, 1].map(() => editor.drawLength(info.height, 0.08, 0.16));
  const [width, height] = [left + info.width + right, top + info.height + bottom];
  const [background, fill] = editor.random() < 0.7 ? ['white', 'black'] : ['#202124', 'white'];
  const page = `<rect width="100%" height="100%" fill="${background}"/>
    <rect width="100%" height="${0.6 * top}" fill="#35508a"/>${renderText(8, 0.45 * top, 0.35 * top, 'white')}
    ${[0.55, 0.15].map((offset) => renderText(left, height - offset * bottom, 0.3 * bottom, fill)).join('')}`;
  return editor.encode(
    sharp(renderSvg(width, height, page))
      .composite([{ input, left, top }])
      .removeAlpha(),
  );
}

/** The photo as a HEIC, and that file converted to JPEG, both by libheif's command-line tools. */
async function convertFromHeic(editor: Editor): Promise<FilePair> {
  const directory = await scratchFolder();
  const [png, heic, jpeg] = ['photo.png', 'photo.heic', 'photo.jpg'].map((name) =>
    join(directory.path, name),
  );
  const runTool = (
    tool: string,
    minQuality: number,
    maxQuality: number,
    ...paths: string[]
  ): Promise<unknown> =>
    promisify(execFile)(tool, ['-q', editor.drawNumber(minQuality, maxQuality).toFixed(), ...paths]);
  try {
    await sharp(editor.path).png().toFile(png);
    await runTool('heif-enc', 40, 70, '-p', 'preset=ultrafast', png, '-o', heic);
    await runTool('heif-convert', 75, 98, heic, jpeg);
    return { original: await readFile(heic), derivative: await readFile(jpeg) };
  } finally {
    await directory.remove();
  }
}

/** A photo that is out of focus, and a smaller copy of it, which has lost little. */
async function shrinkSoftPhoto(editor: Editor): Promise<FilePair> {
  const original = await sharp(editor.path)
    .blur(editor.drawNumber(0.7, 2.5))
    .jpeg({ quality: 92 })
    .toBuffer();
  const width = editor.drawLength(editor.width, 0.35, 0.9);
  return { original, derivative: await editor.encode(sharp(original).resize(width)) };
}

const DERIVATIVES = {
  framed: addFrame,
  captioned: addCaption,
  enlarged: (editor) => editor.encode(editor.resize(1.2, 3)),
  'grey PNG': ({ path }) => sharp(path).greyscale().png().toBuffer(),
  screenshot: takeScreenshot,
  'converted from HEIC': convertFromHeic,
  'exported as PNG': ({ path }) => sharp(path).png().toBuffer(),
  cropped: ({ path, random }) => editedCopy(path, 'cropped', random),
  shrunken: (editor) => editor.encode(editor.resize(0.35, 0.9)),
  'shrunken from a soft photo': shrinkSoftPhoto,
  recompressed: ({ path, random }) => editedCopy(path, 'recompressed', random),
  watermarked: ({ path, random }) => editedCopy(path, 'watermarked', random),
} satisfies Record<string, (editor: Editor) => Promise<Buffer | FilePair>>;

export type DerivativeKind = keyof typeof DERIVATIVES;
export const DERIVATIVE_KINDS = Object.keys(DERIVATIVES) as DerivativeKind[];

export async function createDerivative(
  path: string,
  kind: DerivativeKind,
  random: () => number,
): Promise<FilePair> {
  const { width, height } = await sharp(path).metadata();
  const result = await DERIVATIVES[kind](new Editor(path, width, height, random));
  return Buffer.isBuffer(result) ? { original: await readFile(path), derivative: result } : result;
}
