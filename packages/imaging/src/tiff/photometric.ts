/** Interprets the channels of a TIFF page as colours. */
import { damaged, unsupportedVariant } from '../base/failures.js';
import { convertYcbcrToRgb, getIntegerRange, type Samples } from '../base/samples.js';
import type { IntensityWindow } from '../base/view.js';
import { decodeWrappedSamples } from '../formats/vips.js';
import { readChannels } from './channels.js';
import { convertsYcbcr } from './codecs.js';
import { TAG } from '../formats/tiff-structure/directory.js';
import { PHOTOMETRIC, SAMPLE_FORMAT, type TiffLayout } from '../formats/tiff-structure/layout.js';
import type { SampleArray } from './unpack.js';

/** Decodes the colour channels and alpha of a page, in its stored orientation. */
export async function decodePage(layout: TiffLayout, orientation: number): Promise<Samples> {
  const { directory, width, height, photometric, colourCount, alphaChannel } = layout;
  const needsLibvips = photometric === PHOTOMETRIC.cmyk || photometric === PHOTOMETRIC.cieLab;
  checkColourModel(layout, needsLibvips);
  const alpha = alphaChannel !== undefined;
  const channels = [...Array(colourCount).keys(), ...(alpha ? [alphaChannel] : [])];
  const data = await readChannels(layout, channels);
  const range = getSampleRange(layout);
  if (layout.isPremultiplied) unpremultiplyAlpha(data, channels.length, range[1]);

  const profile = directory.getBytes(TAG.iccProfile);
  if (needsLibvips) {
    return decodeWrappedSamples(
      { width, height, data: data as Uint8Array | Uint16Array },
      {
        [TAG.photometric]: photometric,
        [TAG.orientation]: orientation,
        [TAG.extraSamples]: alpha ? 2 : undefined,
        [TAG.iccProfile]: profile,
      },
    );
  }
  const samples: Samples = {
    width,
    height,
    channels: channels.length,
    colours: colourCount === 1 ? 1 : 3,
    alpha,
    data,
    range,
    orientation,
    profile,
  };
  if (photometric === PHOTOMETRIC.palette) return expandPalette(samples, directory.getNumbers(TAG.colorMap));
  if (holdsYcbcr(layout)) convertYcbcrToRgb(data, channels.length, range[1]);
  return { ...samples, isInverted: photometric === PHOTOMETRIC.whiteIsZero, noData: getNoData(layout) };
}

export function getSampleRange({ bitDepth, sampleFormat }: TiffLayout): IntensityWindow {
  if (sampleFormat === SAMPLE_FORMAT.float) return [0, 1];
  return getIntegerRange(bitDepth, sampleFormat === SAMPLE_FORMAT.signed);
}

function checkColourModel(layout: TiffLayout, needsLibvips: boolean): void {
  const { directory, compression, bitDepth, sampleFormat } = layout;
  if (needsLibvips && !(sampleFormat === SAMPLE_FORMAT.unsigned && [8, 16].includes(bitDepth)))
    throw unsupportedVariant(
      `this CMYK or L*a*b* TIFF, whose ${bitDepth}-bit samples are not 8- or 16-bit unsigned integers`,
    );
  const subsampling = directory.getNumbers(TAG.ycbcrSubsampling);
  // The default subsampling is 2×2.
  if (holdsYcbcr(layout) && subsampling.join() !== '1,1')
    throw unsupportedVariant(`a TIFF of subsampled YCbCr with compression ${compression}`);
}

/** Whether the decoded samples are still YCbCr. */
function holdsYcbcr(layout: TiffLayout): boolean {
  return layout.photometric === PHOTOMETRIC.ycbcr && !convertsYcbcr(layout);
}

/** The tag is decimal text, so it must be rounded to the precision of the samples. */
export function getNoData({ noData, sampleFormat, bitDepth }: TiffLayout): number | undefined {
  if (noData === undefined || sampleFormat !== SAMPLE_FORMAT.float || bitDepth === 64) return noData;
  if (bitDepth === 16) return Math.f16round(noData);
  // Writers print the extreme float with as few as 6 digits, such as -3.40282e+38.
  const MAX_FLOAT32 = 3.4028234663852886e38;
  return Math.abs(noData) >= 3.4028e38 ? Math.sign(noData) * MAX_FLOAT32 : Math.fround(noData);
}

function unpremultiplyAlpha(data: SampleArray, channelCount: number, opaque: number): void {
  for (let alphaIndex = channelCount - 1; alphaIndex < data.length; alphaIndex += channelCount) {
    const alpha = data[alphaIndex];
    if (alpha <= 0 || alpha >= opaque) continue;
    for (let index = alphaIndex - channelCount + 1; index < alphaIndex; index++)
      data[index] = Math.min(opaque, (data[index] * opaque) / alpha);
  }
}

/** `colorMap` holds all red values, then all green, then all blue, from 0 to 65535. */
function expandPalette(samples: Samples, colorMap: readonly number[]): Samples {
  const { width, height, channels, alpha, data: indices, range } = samples;
  const entryCount = Math.floor(colorMap.length / 3);
  if (entryCount === 0) throw damaged('its palette is missing');
  // Some writers store 8-bit values, which libtiff detects in the same way.
  const shift = colorMap.every((value) => value < 256) ? 0 : 8;
  const data = new Uint8Array(width * height * (channels + 2));
  for (let source = 0, target = 0; source < indices.length; source += channels) {
    for (let colour = 0; colour < 3; colour++)
      data[target++] = colorMap[colour * entryCount + indices[source]] >> shift;
    if (alpha) data[target++] = (255 * indices[source + 1]) / range[1];
  }
  return { ...samples, channels: channels + 2, colours: 3, data, range: [0, 255] };
}
