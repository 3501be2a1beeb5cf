/** Shows any number of measured channels as one colour image, in which each of them counts. */
import { createHash } from 'node:crypto';
import { type Samples, toPixels } from './samples.js';
import type { IntensityWindow } from './view.js';

type Colour = readonly number[];

const GREEN_AND_MAGENTA: readonly Colour[] = [
  [0, 1, 0],
  [1, 0, 1],
];
/** Red, green, blue, cyan, magenta, yellow and white. */
const PALETTE: readonly Colour[] = [0b100, 0b010, 0b001, 0b011, 0b101, 0b110, 0b111].map((bits) => [
  bits >> 2,
  (bits >> 1) & 1,
  bits & 1,
]);

function getChannelColour(channel: number, channelCount: number): Colour {
  if (channelCount === 1) return [1, 1, 1];
  if (channelCount === 2) return GREEN_AND_MAGENTA[channel];
  if (channelCount <= PALETTE.length) return PALETTE[channel];
  // The bands of a spectrum run from blue through green to red.
  const position = (2 * channel) / (channelCount - 1);
  return [2, 1, 0].map((peak) => Math.max(0, 1 - Math.abs(position - peak)));
}

/** Maps each channel to 8 bits by its own range, tints it, and adds them up. The sum is scaled so that nothing clips. */
export function composeChannels(samples: Samples, window?: IntensityWindow): Samples {
  const { width, height, channels: channelCount, orientation } = samples;
  const data = samples.data as Uint8Array;
  // Fixed-point numbers, scaled so that the sum of all channels fits.
  const gain = 256 / channelCount;
  const sums = new Uint16Array(width * height * 3);
  const plane = new (data.constructor as Uint8ArrayConstructor)(width * height);
  for (let channel = 0; channel < channelCount; channel++) {
    for (let pixel = 0; pixel < plane.length; pixel++) plane[pixel] = data[pixel * channelCount + channel];
    const levels = toPixels({ ...samples, channels: 1, data: plane }, window).data;
    // Where tints overlap, a channel's constant background would wash out the others.
    const minLevel = channelCount > 3 ? levels.reduce((min, level) => Math.min(min, level)) : 0;
    for (const [component, weight] of getChannelColour(channel, channelCount).entries()) {
      for (let pixel = 0; weight > 0 && pixel < levels.length; pixel++)
        sums[3 * pixel + component] += gain * weight * (levels[pixel] - minLevel);
    }
  }
  let maxSum = 255 * gain;
  for (let index = 0; index < sums.length; index++) if (sums[index] > maxSum) maxSum = sums[index];
  const rgb = new Uint8Array(sums.length);
  for (let index = 0; index < sums.length; index++) rgb[index] = (sums[index] * 255) / maxSum + 0.5;
  let { digest } = samples;
  if (!samples.isPaddedRgb) digest ??= createHash('sha256').update(`${width}`).update(data).digest('hex');
  return {
    width,
    height,
    channels: 3,
    colours: 3,
    alpha: false,
    data: rgb,
    range: [0, 255],
    orientation,
    digest,
  };
}
