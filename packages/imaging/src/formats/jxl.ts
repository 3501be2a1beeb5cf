/** JPEG XL, by the WebAssembly build of jxl-oxide, whose only output format is PNG. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { brotliDecompressSync } from 'node:zlib';
import { KolmoError } from '@kolmo/core';
import type { JxlImage } from 'jxl-oxide-wasm';
import { cutShort, damaged } from '../base/failures.js';
import { checkSampleBytes } from '../base/limits.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from './encoded.js';
import { openWithSharp } from './vips.js';

type JxlModule = typeof import('jxl-oxide-wasm');

/** The decoder holds four floats per pixel. */
const BYTES_PER_PIXEL = 16;
const MAX_EXIF_BYTES = 2 ** 20;

let jxlModule: Promise<JxlModule> | undefined;
let instanceCount = 0;

async function loadModule(): Promise<JxlModule> {
  const packageUrl = pathToFileURL(createRequire(import.meta.url).resolve('jxl-oxide-wasm/package.json'));
  // The bindings hold one instance per evaluation, so a new instance needs a new URL.
  const url = new URL(`jxl_oxide_wasm.js?instance=${instanceCount++}`, packageUrl);
  const module = (await import(url.href)) as JxlModule;
  module.initSync({ module: readFileSync(new URL('jxl_oxide_wasm_bg.wasm', packageUrl)) });
  return module;
}

async function withJxlImage<Result>(bytes: Buffer, read: (image: JxlImage) => Result): Promise<Result> {
  const image = new (await (jxlModule ??= loadModule())).JxlImage();
  let hasTrapped = false;
  try {
    image.forceSrgb = true;
    image.feedBytes(bytes);
    if (!image.tryInit()) throw cutShort();
    return read(image);
  } catch (error) {
    if (error instanceof KolmoError) throw error;
    // A trap leaves the instance's memory in an unknown state.
    hasTrapped = (error as Partial<Error>).name === 'RuntimeError';
    throw damaged('its JPEG XL data cannot be decoded');
  } finally {
    if (hasTrapped) jxlModule = undefined;
    else image.free();
  }
}

export async function openJxl(bytes: Buffer): Promise<Encoded> {
  const header = await withJxlImage(bytes, ({ width = 0, height = 0, animated }) => ({
    width,
    height,
    frames: animated ? 2 : 1,
  }));
  async function decode(): Promise<Samples> {
    checkSampleBytes(header.width * header.height * BYTES_PER_PIXEL);
    const png = await withJxlImage(bytes, (image) => {
      if (image.numLoadedKeyframes === 0) throw cutShort();
      // `encodeToPng` frees the rendered frame.
      return image.render(0).encodeToPng();
    });
    return (await openWithSharp(Buffer.from(png.buffer, png.byteOffset, png.length), 'png')).decode();
  }
  return { ...header, exif: findExif(bytes), decode };
}

/** The Exif box of a container, which `brob` may wrap in Brotli. It starts with the offset of its TIFF header. */
function findExif(file: Buffer): Buffer | undefined {
  try {
    for (let offset = 0, length; (length = file.readUInt32BE(offset)) >= 8; offset += length) {
      const box = file.subarray(offset + 4, offset + length);
      const types = box.toString('latin1', 0, 8);
      if (!/^(brob)?Exif/.test(types)) continue;
      const content = types.startsWith('brob')
        ? brotliDecompressSync(box.subarray(8), { maxOutputLength: MAX_EXIF_BYTES })
        : box.subarray(4);
      return content.subarray(4 + content.readUInt32BE(0));
    }
  } catch {
    // The file has no Exif box, or a damaged one, which does not affect the pixels.
  }
  return undefined;
}
