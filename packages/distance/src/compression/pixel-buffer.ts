import { luma } from '../features/luma.js';
import type { Raster } from '../base/raster.js';

/** What a compressor is given: rows from the top, `channels` bytes a pixel. */
export interface PixelBuffer {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly data: Uint8Array;
}

const HEADER_BYTES = 9;

export function blank(width: number, height: number, channels: number): PixelBuffer {
  return { width, height, channels, data: new Uint8Array(width * height * channels) };
}

/** Bytes that have no layout, as an image of one row. */
export function strip(data: Uint8Array): PixelBuffer {
  return { width: data.length, height: 1, channels: 1, data };
}

export function fromRaster(raster: Raster, input: 'colour' | 'grey'): PixelBuffer {
  return input === 'colour' ? { ...raster, channels: 3 } : { ...raster, channels: 1, data: luma(raster) };
}

export function transpose({ width, height, channels, data }: PixelBuffer): PixelBuffer {
  const turned = blank(height, width, channels);
  for (let column = 0, to = 0; column < width; column++) {
    for (let row = 0; row < height; row++) {
      const from = (row * width + column) * channels;
      for (let channel = 0; channel < channels; channel++) turned.data[to++] = data[from + channel];
    }
  }
  return turned;
}

/**
 * Each new pixel is the old one nearest to its centre. Averaging would invent colours that neither image
 * has, and a lossless compressor finds only exact repeats.
 */
export function resize(image: PixelBuffer, width: number, height: number): PixelBuffer {
  if (width === image.width && height === image.height) return image;
  const { channels, data } = image;
  const resized = blank(width, height, channels);
  for (let row = 0, to = 0; row < height; row++) {
    const start = Math.floor(((row + 0.5) * image.height) / height) * image.width;
    for (let column = 0; column < width; column++) {
      const from = (start + Math.floor(((column + 0.5) * image.width) / width)) * channels;
      for (let channel = 0; channel < channels; channel++) resized.data[to++] = data[from + channel];
    }
  }
  return resized;
}

export function packPixelBuffer({ width, height, channels, data }: PixelBuffer): Uint8Array {
  const feature = new Uint8Array(HEADER_BYTES + data.length);
  const header = new DataView(feature.buffer);
  header.setUint32(0, width);
  header.setUint32(4, height);
  header.setUint8(8, channels);
  feature.set(data, HEADER_BYTES);
  return feature;
}

export function unpackPixelBuffer(feature: Uint8Array): PixelBuffer {
  const header = new DataView(feature.buffer, feature.byteOffset, HEADER_BYTES);
  return {
    width: header.getUint32(0),
    height: header.getUint32(4),
    channels: header.getUint8(8),
    data: feature.subarray(HEADER_BYTES),
  };
}
