/** Writes decoded samples as a TIFF, without changing their values. */
import { deflateSync } from 'node:zlib';
import { type Samples, toPixels } from '../base/samples.js';
import { buildTiff } from '../formats/tiff-structure/container.js';
import { TAG } from '../formats/tiff-structure/directory.js';
import { COMPRESSION, PHOTOMETRIC, SAMPLE_FORMAT } from '../formats/tiff-structure/layout.js';
import type { SampleArray } from './unpack.js';

const EXTRA_SAMPLE = { unspecified: 0, unassociatedAlpha: 2 } as const;

function getSampleFormat(data: SampleArray): number {
  if (data.constructor.name.startsWith('Float')) return SAMPLE_FORMAT.float;
  return data.constructor.name.startsWith('Int') ? SAMPLE_FORMAT.signed : SAMPLE_FORMAT.unsigned;
}

/** Scales samples of fewer than 8 bits to the range from 0 to 255, so that a bilevel page does not look black. */
function scaleShallowSamples(samples: Samples): Samples {
  if (!(samples.data instanceof Uint8Array) || samples.range[1] === 255) return samples;
  const { width, height, channels, data, range } = samples;
  const plane: Samples = {
    width: width * channels,
    height,
    channels: 1,
    colours: 1,
    alpha: false,
    data,
    range,
  };
  return { ...samples, data: toPixels(plane).data };
}

export function encodeTiff(samples: Samples): Buffer {
  const { width, height, channels, colours, alpha, isInverted, noData, orientation, profile } = samples;
  const data = scaleShallowSamples(samples).data as SampleArray;
  const greyPhotometric = isInverted ? PHOTOMETRIC.whiteIsZero : PHOTOMETRIC.blackIsZero;
  const extraSamples = Array.from({ length: channels - colours }, (_, index) =>
    alpha && index === 0 ? EXTRA_SAMPLE.unassociatedAlpha : EXTRA_SAMPLE.unspecified,
  );
  const fields = {
    [TAG.imageWidth]: width,
    [TAG.imageLength]: height,
    [TAG.bitsPerSample]: new Array<number>(channels).fill(8 * data.BYTES_PER_ELEMENT),
    [TAG.compression]: COMPRESSION.deflate,
    [TAG.photometric]: colours === 3 ? PHOTOMETRIC.rgb : greyPhotometric,
    [TAG.orientation]: orientation,
    [TAG.samplesPerPixel]: channels,
    [TAG.rowsPerStrip]: height,
    [TAG.extraSamples]: extraSamples.length > 0 ? extraSamples : undefined,
    [TAG.sampleFormat]: new Array<number>(channels).fill(getSampleFormat(data)),
    [TAG.iccProfile]: profile,
    [TAG.gdalNoData]: noData?.toString(),
  };
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return buildTiff(fields, [deflateSync(bytes, { level: 1 })]);
}
