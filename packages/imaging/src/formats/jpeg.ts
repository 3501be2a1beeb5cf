import sharp from 'sharp';
import { damagedBy } from '../base/failures.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from './encoded.js';
import { checkJpegProcess, isPlainCmyk, parseJpegHeader } from './jpeg-header.js';
import { TAG } from './tiff-structure/directory.js';
import { PHOTOMETRIC } from './tiff-structure/layout.js';
import { decodeWrappedSamples, openWithSharp } from './vips.js';

export async function openJpeg(bytes: Buffer): Promise<Encoded> {
  checkJpegProcess(bytes);
  const encoded = await openWithSharp(bytes, 'jpeg');
  if (!isPlainCmyk(parseJpegHeader(bytes))) return encoded;
  return { width: encoded.width, height: encoded.height, decode: () => decodePlainCmyk(bytes) };
}

/** libvips inverts every CMYK JPEG as it loads, so the inks are inverted back before the colour conversion. */
async function decodePlainCmyk(bytes: Buffer): Promise<Samples> {
  const image = sharp(bytes, { failOn: 'truncated', limitInputPixels: false, ignoreIcc: true });
  const { width, height, orientation, icc } = await image.metadata();
  const data = await image
    .pipelineColourspace('cmyk')
    .toColourspace('cmyk')
    .raw()
    .toBuffer()
    .catch((error: unknown) => Promise.reject(damagedBy(error)));
  for (let index = 0; index < data.length; index++) data[index] = 255 - data[index];
  return decodeWrappedSamples(
    { width, height, data },
    { [TAG.photometric]: PHOTOMETRIC.cmyk, [TAG.orientation]: orientation, [TAG.iccProfile]: icc },
  );
}
