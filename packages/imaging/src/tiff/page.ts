/** One page of a TIFF, decoded block by block. A page of a hyperstack has one IFD per channel. */
import { checkSampleBytes } from '../base/limits.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from '../formats/encoded.js';
import { TAG } from '../formats/tiff-structure/directory.js';
import { PHOTOMETRIC, type TiffLayout } from '../formats/tiff-structure/layout.js';
import { readChannels } from './channels.js';
import { decodePage, getNoData, getSampleRange } from './photometric.js';
import { getSampleArrayType, type SampleArray } from './unpack.js';

export function hasExtraChannels({ channelCount, colourCount, alphaChannel }: TiffLayout): boolean {
  return channelCount > colourCount + (alphaChannel === undefined ? 0 : 1);
}

/** Whether the extra channels are measurements. Those that Photoshop writes are saved selections. */
function isMultiChannel(layout: TiffLayout): boolean {
  const { photometric, directory } = layout;
  const isAdditive = photometric === PHOTOMETRIC.blackIsZero || photometric === PHOTOMETRIC.rgb;
  return isAdditive && hasExtraChannels(layout) && !directory.hasTag(TAG.photoshopResources);
}

/** Whether every pixel has the same values in the channels after the third. */
function hasConstantExtraChannels(data: SampleArray, channelCount: number): boolean {
  for (let offset = channelCount; offset < data.length; offset += channelCount) {
    for (let channel = 3; channel < channelCount; channel++)
      if (data[offset + channel] !== data[channel]) return false;
  }
  return true;
}

/** Interleaves the first sample of each of `planes`, which have one size and sample type. */
async function readPlanes(planes: readonly TiffLayout[]): Promise<SampleArray> {
  const ArrayType = getSampleArrayType(planes[0]);
  const sampleCount = planes[0].width * planes[0].height * planes.length;
  checkSampleBytes(sampleCount * ArrayType.BYTES_PER_ELEMENT);
  const output = new ArrayType(sampleCount);
  for (const [channel, plane] of planes.entries()) {
    const samples = await readChannels(plane, [0]);
    for (let pixel = 0; pixel < samples.length; pixel++)
      output[pixel * planes.length + channel] = samples[pixel];
  }
  return output;
}

/** `planes` holds the page's IFD, or one for each channel. `inheritedOrientation` replaces the page's own. */
export function openPage(planes: readonly TiffLayout[], inheritedOrientation?: number): Encoded {
  const [layout] = planes;
  const { width, height, directory, alphaChannel } = layout;
  const orientation = inheritedOrientation || directory.getNumber(TAG.orientation, 1);
  const size = [5, 6, 7, 8].includes(orientation) ? { width: height, height: width } : { width, height };
  if (planes.length === 1 && !isMultiChannel(layout)) {
    return {
      ...size,
      hasExtraChannels: hasExtraChannels(layout),
      decode: () => decodePage(layout, orientation),
    };
  }
  const sampleIndices = [...Array(layout.channelCount).keys()].filter((index) => index !== alphaChannel);
  async function decode(channels: readonly number[]): Promise<Samples> {
    const data = await (planes.length > 1
      ? readPlanes(channels.map((channel) => planes[channel]))
      : readChannels(
          layout,
          channels.map((channel) => sampleIndices[channel]),
        ));
    const isRgb = layout.photometric === PHOTOMETRIC.rgb && channels.slice(0, 3).join() === '0,1,2';
    const [range, noData] = [getSampleRange(layout), getNoData(layout)];
    return {
      width,
      height,
      channels: channels.length,
      colours: 1,
      alpha: false,
      data,
      range,
      noData,
      isPaddedRgb: isRgb && hasConstantExtraChannels(data, channels.length),
      orientation,
    };
  }
  return { ...size, channelCount: planes.length > 1 ? planes.length : sampleIndices.length, decode };
}
