/**
 * TIFF. libvips streams the variants that cameras and scanners write. It rejects or misreads many of those from
 * instruments and GIS software, so their blocks are decoded and assembled by `decodePage`.
 */
import type { Encoded } from '../formats/encoded.js';
import { checkJpegProcess } from '../formats/jpeg-header.js';
import { openWithSharp } from '../formats/vips.js';
import { TAG, TiffDirectory } from '../formats/tiff-structure/directory.js';
import {
  COMPRESSION,
  PHOTOMETRIC,
  readLayout,
  SAMPLE_FORMAT,
  type TiffLayout,
} from '../formats/tiff-structure/layout.js';
import { isCameraRaw, openCameraRaw } from './camera-raw.js';
import { hasExtraChannels } from './page.js';
import { readPages } from './stack.js';

const LIBVIPS_COMPRESSIONS: readonly number[] = [
  COMPRESSION.none,
  COMPRESSION.ccittRle,
  COMPRESSION.ccittGroup3,
  COMPRESSION.ccittGroup4,
  COMPRESSION.lzw,
  COMPRESSION.jpeg,
  COMPRESSION.deflate,
  COMPRESSION.oldDeflate,
  COMPRESSION.packBits,
  COMPRESSION.webp,
];

export async function openTiff(bytes: Buffer): Promise<Encoded> {
  if (isCameraRaw(new TiffDirectory(bytes))) return openCameraRaw(bytes);
  const pages = await readPages(bytes);
  const layout = readLayout(pages.first);
  if (layout.compression === COMPRESSION.jpeg) checkJpegProcess(bytes.subarray(layout.blockOffsets[0]));
  const page = pages.openPage(0);
  const usesLibvips =
    pages.isFirstInChain && !page.channelCount && !hasExtraChannels(layout) && isReadByLibvips(layout);
  return {
    ...(usesLibvips ? await openWithSharp(bytes, 'tiff') : page),
    exif: bytes,
    frames: pages.isComplete ? 1 : 2,
    stack: pages.pageCount > 1 ? pages : undefined,
  };
}

/** An allow-list of the variants that libvips decodes correctly. */
function isReadByLibvips(layout: TiffLayout): boolean {
  const { directory, bitDepth, photometric, compression, channelCount } = layout;
  if (photometric === PHOTOMETRIC.logLuv || compression === COMPRESSION.oldJpeg) return true;
  const isSparse = layout.blockOffsets.includes(0);
  if (
    !LIBVIPS_COMPRESSIONS.includes(compression) ||
    (layout.isPlanar &&
      (layout.isTiled || compression === COMPRESSION.jpeg || photometric === PHOTOMETRIC.cieLab)) ||
    (photometric === PHOTOMETRIC.ycbcr && compression !== COMPRESSION.jpeg) ||
    isSparse ||
    photometric === PHOTOMETRIC.mask ||
    photometric !== directory.getNumber(TAG.photometric, -1)
  )
    return false;
  const isSingleFloat = layout.sampleFormat === SAMPLE_FORMAT.float && bitDepth === 32;
  // libvips writes L*a*b* as signed or floating-point samples.
  if (photometric === PHOTOMETRIC.cieLab) return [8, 16].includes(bitDepth) || isSingleFloat;
  if (layout.sampleFormat !== SAMPLE_FORMAT.unsigned) return false;
  if (bitDepth === 16) {
    const isGreyOrRgb = photometric === PHOTOMETRIC.blackIsZero || photometric === PHOTOMETRIC.rgb;
    return (
      photometric === PHOTOMETRIC.cmyk ||
      (isGreyOrRgb && layout.noData === undefined && !layout.isPremultiplied)
    );
  }
  if (bitDepth === 8) return !(photometric === PHOTOMETRIC.palette && channelCount > 1);
  return channelCount === 1 && [1, 2, 4].includes(bitDepth);
}
