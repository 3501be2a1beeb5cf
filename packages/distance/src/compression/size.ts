import { numeric, type Option } from '../base/options.js';
import { WORKING_SIZE, type RasterSize } from '../base/raster.js';

/** A guess for estimates of time, since pictures' own sizes are not known beforehand. */
const NATIVE_SIDE = 512;

export function sizeOption(fallback: RasterSize): Option<RasterSize> {
  return numeric(
    'The side of the square that pictures are resized to; working and native keep the aspect',
    { min: 8, max: 1024, integer: true },
    fallback,
    ['working', 'native'],
  );
}

export function typicalPixels(size: RasterSize): number {
  return (size === 'native' ? NATIVE_SIDE : size === 'working' ? WORKING_SIZE : size) ** 2;
}
