/** The formats that sharp reads by itself. */
import { KolmoError } from '@kolmo/core';
import type { Raster } from '@kolmo/distance';
import sharp, { type Metadata, type Sharp, type SharpOptions } from 'sharp';
import { damagedBy } from '../base/failures.js';
import { checkSampleBytes } from '../base/limits.js';
import type { Box, Size } from '../base/region.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from './encoded.js';
import type { Format } from './sniff.js';
import { type InterleavedImage, type TiffFields, wrapSamples } from './tiff-structure/container.js';

// No file is read twice, so a cache would only hold memory; and the decoders already fill the cores.
sharp.cache(false);
sharp.concurrency(1);

/** With `fastShrinkOnLoad` off, sharp shrinks a JPEG as it loads only if it is this much too large. */
const SHRINK_ON_LOAD_FROM = 4;
const END_OF_JPEG = Buffer.of(0xff, 0xd9);
const GREY_SPACES = ['b-w', 'grey16', 'multiband'];
const RGB_SPACES = ['srgb', 'rgb', 'rgb16', 'scrgb'];

type Run = <Result>(work: (image: Sharp) => Promise<Result>) => Promise<Result>;

/** The one resampling rule. Leaving the last halving to the Lanczos filter keeps a JPEG close to its PNG twin. */
export async function resample(image: Sharp, { width, height }: Size): Promise<Raster> {
  const resized = image.resize(width, height, { fit: 'fill', kernel: 'lanczos3', fastShrinkOnLoad: false });
  return { width, height, data: await resized.raw().toBuffer() };
}

export async function openWithSharp(file: Buffer, format: Format): Promise<Encoded> {
  const sequence = format === 'avif' && file.toString('latin1', 8, 12) === 'avis';
  // An AVIF sequence carries a still image too, which libvips reads once the brand says so.
  const bytes = sequence ? Buffer.from(file).fill('avif', 8, 12) : file;
  const run = runner(bytes, format);
  const header = await run((image) => image.metadata());
  const { width, height } = header.autoOrient;
  const frames = sequence || (format === 'png' && isAnimatedPng(bytes)) ? 2 : header.pages;

  // AVIF's depth is precision for display. In other formats, deep samples may be an instrument's readings.
  if (
    header.depth !== 'uchar' &&
    format !== 'avif' &&
    [...GREY_SPACES, ...RGB_SPACES].includes(header.space)
  ) {
    return {
      width,
      height,
      frames,
      exif: header.exif,
      decode: () => run((image) => deepSamples(image, header)),
    };
  }
  const direct = (size: Size): Promise<Raster> => run((image) => resample(image, size));
  const crop = (box: Box): Promise<Raster> =>
    run(async (image) => ({
      width: box.width,
      height: box.height,
      data: await image.extract(box).raw().toBuffer(),
    }));
  const isStreamable = (header.orientation ?? 1) === 1 && !header.hasAlpha && header.depth === 'uchar';
  return {
    width,
    height,
    frames,
    exif: header.exif,
    decode: () => run(displaySamples),
    stream: isStreamable ? direct : undefined,
    crop: isStreamable ? crop : undefined,
    shrinkOnLoad: (size) =>
      format === 'jpeg' && Math.min(width / size.width, height / size.height) >= SHRINK_ON_LOAD_FROM
        ? direct(size)
        : undefined,
  };
}

function runner(bytes: Buffer, format: Format): Run {
  const options: SharpOptions = {
    autoOrient: true,
    // libtiff reports missing rows as a plain error, which libvips otherwise fills with black.
    failOn: format === 'tiff' ? 'error' : 'truncated',
    limitInputPixels: false,
    // Scanners write a whole image as one strip, which is past libtiff's default allowance.
    unlimited: format === 'tiff',
  };
  return async (work) => {
    try {
      return await work(sharp(bytes, options)).catch((error: unknown) => {
        if (format !== 'jpeg') throw error;
        // A JPEG that lacks only its end marker is whole. One that lacks pixels still draws a warning.
        return work(sharp(Buffer.concat([bytes, END_OF_JPEG]), { ...options, failOn: 'warning' }));
      });
    } catch (error) {
      throw error instanceof KolmoError ? error : damagedBy(error);
    }
  };
}

/** Eight-bit sRGB samples, with any colour profile applied. */
export async function displaySamples(image: Sharp): Promise<Samples> {
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  const { width, height, channels } = info;
  return { width, height, channels, colours: 3, alpha: channels === 4, data, range: [0, 255] };
}

/** Has libvips apply the colour model, ICC profile and orientation in `fields` to decoded samples. */
export function decodeWrappedSamples(image: InterleavedImage, fields: TiffFields): Promise<Samples> {
  return runner(wrapSamples(image, fields), 'tiff')(displaySamples);
}

async function deepSamples(image: Sharp, header: Metadata): Promise<Samples> {
  const { depth, space } = header;
  const sixteenBits = depth === 'ushort';
  checkSampleBytes(header.width * header.height * header.channels * (sixteenBits ? 2 : 4));
  // sharp leaves a profiled 16-bit image in Display P3 unless it is told otherwise.
  if (header.hasProfile && space === 'rgb16') image.withIccProfile('srgb');
  else image.keepIccProfile();
  const { data: bytes, info } = await image
    .toColourspace(space)
    .raw({ depth: sixteenBits ? 'ushort' : 'float' })
    .toBuffer({ resolveWithObject: true });

  const { width, height, channels } = info;
  const Values = sixteenBits ? Uint16Array : Float32Array;
  const data = new Values(bytes.buffer, bytes.byteOffset, width * height * channels);
  const colours = RGB_SPACES.includes(space) && channels >= 3 ? 3 : 1;
  const alpha = header.hasAlpha && channels === colours + 1;
  const range: Samples['range'] = [0, sixteenBits ? 0xffff : 1];
  return { width, height, channels, colours, alpha, data, range };
}

/** libvips reads an animated PNG as a still one, and does not count its frames. */
function isAnimatedPng(bytes: Buffer): boolean {
  for (let at = 8; at + 12 <= bytes.length; at += 12 + bytes.readUInt32BE(at)) {
    const chunk = bytes.toString('latin1', at + 4, at + 8);
    if (chunk === 'acTL') return bytes.readUInt32BE(at + 8) > 1;
    if (chunk === 'IDAT') break;
  }
  return false;
}
