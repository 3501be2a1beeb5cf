import { KolmoError } from '@kolmo/core';
import { WORKING_SIZE } from '@kolmo/distance';
import { MAX_SELECTED_CHANNELS, WORKING_SIZES } from './limits.js';

/** The sample values that become black and white. */
export type IntensityWindow = [low: number, high: number];

/** How a collection looks at its images. */
export interface View {
  /** The working raster has about this many pixels, squared. */
  size?: number;
  /** Whether the working raster is the whole image shrunk, or patches of it at native scale. */
  mode?: 'whole' | 'patches';
  /** Fixes the intensity range of images with more than 8 bits a sample. */
  window?: IntensityWindow;
  /** The channels of a multi-channel TIFF that make its composite, counted from 1, in the order of their colours. */
  channels?: number[];
  /** Whether a stack in a directory is one image, or one for each page. */
  stacks?: 'projection' | 'pages';
}

/** A short, stable name for cache keys: empty for the default view. `stacks` changes no content's features. */
export function viewKey({ size = WORKING_SIZE, mode, window, channels }: View = {}): string {
  const parts = [
    size !== WORKING_SIZE && `s${size}`,
    mode === 'patches' && 'p',
    window && `w${window.join(':')}`,
    channels && `c${channels.join(':')}`,
  ];
  return parts.filter(Boolean).join(',');
}

function isChannelList(channels: readonly number[]): boolean {
  const validCount = new Set(
    channels.filter((number) => Number.isInteger(number) && number >= 1 && number < 2 ** 16),
  ).size;
  return validCount === channels.length && validCount >= 1 && validCount <= MAX_SELECTED_CHANNELS;
}

export function checkView({ size = WORKING_SIZE, window, channels }: View = {}): void {
  const { min, max } = WORKING_SIZES;
  if (!Number.isInteger(size) || size < min || size > max) {
    throw new KolmoError(
      'INVALID_OPTION',
      `Expected a whole number from ${min} to ${max} for the working size, but received ${size}.`,
    );
  }
  if (channels && !isChannelList(channels)) {
    throw new KolmoError(
      'INVALID_OPTION',
      `Expected 1 to ${MAX_SELECTED_CHANNELS} different channel numbers, counted from 1, but received "${channels.slice(0, 2 * MAX_SELECTED_CHANNELS).join()}".`,
    );
  }
  if (window && !(window.length === 2 && window.every(Number.isFinite) && window[0] < window[1])) {
    throw new KolmoError(
      'INVALID_OPTION',
      `Expected two numbers, the lower first, for the intensity window, but received ${window.join(':')}.`,
    );
  }
}
