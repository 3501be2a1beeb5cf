/** HEIC, whose header sharp reads but whose pixels need a WebAssembly build of libheif. */
import { createRequire } from 'node:module';
import sharp from 'sharp';
import { damaged } from '../base/failures.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from './encoded.js';
import { applyNclx } from './nclx.js';
import { TAG } from './tiff-structure/directory.js';
import { PHOTOMETRIC } from './tiff-structure/layout.js';
import { decodeWrappedSamples } from './vips.js';

interface Canvas {
  data: Uint8ClampedArray;
  width: number;
  height: number;
}

interface HeifImage {
  get_width(): number;
  get_height(): number;
  display(canvas: Canvas, done: (filled: Canvas | null) => void): void;
  free(): void;
}

interface LibHeif {
  HeifDecoder: new () => { decode(bytes: Uint8Array): HeifImage[] };
}

type Rgba = Samples & { data: Uint8Array };

/** One decoder a thread: it frees the last file's context when it takes the next. */
let decoder: InstanceType<LibHeif['HeifDecoder']> | undefined;

export async function openHeic(bytes: Buffer): Promise<Encoded> {
  const { width, height, pages, pagePrimary, icc, exif } = await sharp(bytes, {
    limitInputPixels: false,
    unlimited: true,
  })
    .metadata()
    .catch(() => Promise.reject(damaged('its HEIC header cannot be read')));
  return {
    width,
    height,
    frames: pages,
    exif,
    async decode() {
      const samples = await decodeImage(bytes, pagePrimary ?? 0);
      if (!icc) {
        applyNclx(samples.data, bytes);
        return samples;
      }
      // Phones write Display P3.
      const fields = { [TAG.photometric]: PHOTOMETRIC.rgb, [TAG.extraSamples]: 2, [TAG.iccProfile]: icc };
      return decodeWrappedSamples(samples, fields);
    },
  };
}

async function decodeImage(bytes: Buffer, index: number): Promise<Rgba> {
  decoder ??= new (createRequire(import.meta.url)('libheif-js/wasm-bundle') as LibHeif).HeifDecoder();
  const images = decoder.decode(bytes);
  try {
    const image = images.at(index);
    if (!image) throw damaged('it holds no HEIC image');
    const [width, height] = [image.get_width(), image.get_height()];
    const data = new Uint8Array(width * height * 4);
    const canvas = { data: new Uint8ClampedArray(data.buffer), width, height };
    const filled = await new Promise((resolve) => image.display(canvas, resolve));
    if (!filled) throw damaged('its HEIC image cannot be decoded');
    return { width, height, channels: 4, colours: 3, alpha: true, data, range: [0, 255] };
  } finally {
    for (const image of images) image.free();
  }
}
