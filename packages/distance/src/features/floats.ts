import type { RasterFeature } from '../base/measure.js';
import type { Raster } from '../base/raster.js';

/** A list of numbers as a feature: 32-bit floats. */
export function packFloats(values: ArrayLike<number>): Uint8Array {
  return new Uint8Array(Float32Array.from(values).buffer);
}

/** The result may share the feature's memory, so it must not be written to. */
export function unpackFloats(feature: Uint8Array): Float32Array {
  const aligned = feature.byteOffset % 4 === 0 ? feature : new Uint8Array(feature);
  return new Float32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4);
}

/** A feature of numbers that `describe` takes from a picture at the working size. */
export function floatsFeature(key: string, describe: (raster: Raster) => ArrayLike<number>): RasterFeature {
  return { input: 'raster', key, size: 'working', extract: (raster) => packFloats(describe(raster)) };
}
