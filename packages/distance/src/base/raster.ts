/** An upright, opaque sRGB picture: rows from the top, three bytes (R, G, B) a pixel. */
export interface Raster {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
  /**
   * True if the source file has image data that this raster omits: further pages, frames, channels or bands.
   * Pyramid levels and thumbnails do not count. Equal partial rasters do not imply equal files.
   */
  readonly isPartial?: boolean;
  /**
   * Set if the raster reduces several pages or channels: a hash of all their samples. Equal rasters then imply equal
   * files only if this is equal too.
   */
  readonly sampleDigest?: string;
  /** Patches of a much larger source at its native scale, for a feature whose `needsDetail` asks for them. */
  readonly detail?: Raster;
}

/**
 * The size at which a measure wants a picture: `working` has about the area of the working size squared and
 * keeps the aspect, `native` is the picture as it is, and a number is the side of a square.
 */
export type RasterSize = 'working' | 'native' | number;

/** The working size, unless a collection chooses another. */
export const WORKING_SIZE = 128;
