import { KolmoError } from '@kolmo/core/errors';
import type { RasterFeature } from '../base/measure.js';
import type { RasterSize } from '../base/raster.js';
import { fromRaster, packPixelBuffer, transpose } from './pixel-buffer.js';
import { typicalPixels } from './size.js';

/** A feature holds every pixel, and a scan holds many features. */
const MAX_PIXELS = 4096 * 4096;
/** An estimate that keeps a batch of the largest images within 8 times its intended bytes. */
const NATIVE_PIXELS = MAX_PIXELS / 8;

/** The image itself, in the order of the scan, so that no pair has to transpose it again. */
export function pixelsFeature(size: RasterSize, input: 'colour' | 'grey', scan: 'h' | 'v'): RasterFeature {
  return {
    input: 'raster',
    key: `pixels/1/${size}/${input}/${scan}`,
    size,
    estimatedBytes: (size === 'native' ? NATIVE_PIXELS : typicalPixels(size)) * (input === 'colour' ? 3 : 1),
    extract(raster) {
      if (raster.width * raster.height > MAX_PIXELS) {
        throw new KolmoError(
          'LIMIT_EXCEEDED',
          `An image of ${raster.width}×${raster.height} is too large to compress at its native size ` +
            `(the limit is ${MAX_PIXELS.toLocaleString('en')} pixels). Set a size, such as size=512.`,
        );
      }
      const image = fromRaster(raster, input);
      return packPixelBuffer(scan === 'v' ? transpose(image) : image);
    },
  };
}
