import type { Raster } from '@kolmo/distance';
import type { Box, Size } from '../base/region.js';
import type { Samples } from '../base/samples.js';
import type { Format } from './sniff.js';

/** A file or page whose header has been read, and nothing more. Its size is that of the upright image. */
export interface Encoded extends Size {
  /** Set if it differs from the format that the file's first bytes give. */
  readonly format?: Format;
  /** Above 1 if the file has frames that neither `decode` nor `stack` gives. */
  readonly frames?: number;
  readonly exif?: Buffer;
  /** True if the file has channels that `decode` cannot give. */
  readonly hasExtraChannels?: boolean;
  /** Set if the channels are measurements, from which a composite is made, and not the components of a colour. */
  readonly channelCount?: number;
  /** Set if this is the first of several pages. */
  readonly stack?: Stack;
  /** `channels` are indices below `channelCount`, and are passed only if that is set. */
  decode(channels?: readonly number[]): Samples | Promise<Samples>;
  /** Decodes straight to a size, where that gives the pixels that shrinking the decoded image would. */
  stream?(size: Size): Promise<Raster>;
  /** Decodes only as many rows as `box` needs, where that gives the pixels that `decode` would. */
  crop?(box: Box): Promise<Raster>;
  /** Decodes at a fraction of the cost where the size allows it. Its pixels differ a little, so it is always used. */
  shrinkOnLoad?(size: Size): Promise<Raster> | undefined;
}

/** The pages, slices or frames of a file. */
export interface Stack {
  readonly pageCount: number;
  /** The number of leading pages that show one subject with one size and sample type. It is 1 for a document. */
  readonly sliceCount: number;
  openPage(index: number): Encoded;
}
