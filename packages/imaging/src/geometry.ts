import { WORKING_SIZE, type Raster } from '@kolmo/distance';
import { MAX_ASPECT, MAX_NATIVE_PIXELS } from './base/limits.js';
import type { Box, Size } from './base/region.js';
import type { Pixels } from './base/samples.js';

/** A power of two, so that halving a mosaic does not blend its patches. */
const PATCH_SIDE = 32;

function scaled({ width, height }: Size, scale: number): Size {
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** About `side` × `side` pixels, in the image's aspect. */
export function workingSize({ width, height }: Size, side: number): Size {
  const stretch = Math.sqrt(Math.min(MAX_ASPECT, Math.max(1 / MAX_ASPECT, width / height)));
  return scaled({ width: stretch, height: 1 / stretch }, side);
}

export function nativeSize(image: Size, maxPixels = MAX_NATIVE_PIXELS): Size {
  return scaled(image, Math.min(1, Math.sqrt(maxPixels / (image.width * image.height))));
}

export function thumbnailSize(image: Size, side: number): Size {
  return scaled(image, Math.min(1, side / Math.max(image.width, image.height)));
}

/** A `side` × `side` grid of patches at native scale, each from the middle of its cell of `box`. */
export function patchMosaic(image: Pixels, box: Box, side: number): Raster {
  const columns = patchPositions(box.width, side);
  const rows = patchPositions(box.height, side);
  const data = new Uint8Array(side * side * 3);
  const step = image.colours >> 1;
  let to = 0;
  for (const row of rows) {
    for (const column of columns) {
      const from = ((box.top + row) * image.width + box.left + column) * image.colours;
      data[to++] = image.data[from];
      data[to++] = image.data[from + step];
      data[to++] = image.data[from + 2 * step];
    }
  }
  return { width: side, height: side, data };
}

/** An image has detail that its working raster lacks if both its sides are at least this many working sizes. */
const MIN_DETAIL_SCALE = 5;

/** The detail raster has this many patches along each side. */
const DETAIL_GRID_SIDE = 4;

/**
 * The band of `box` that detail patches come from, or undefined if `box` is too small to have detail. It is near the top,
 * because a decoder reads from there and can stop after it, but leaves out the very edge.
 */
export function getDetailBand(box: Box, workingSide: number): Box | undefined {
  if (Math.min(box.width, box.height) < MIN_DETAIL_SCALE * Math.max(WORKING_SIZE, workingSide))
    return undefined;
  return { ...box, top: box.top + PATCH_SIDE + (box.height >> 6), height: PATCH_SIDE };
}

/** Evenly spaced patches of a band from `getDetailBand`, arranged in a square. */
export function arrangeDetailPatches(band: Raster): Raster {
  const side = DETAIL_GRID_SIDE * PATCH_SIDE;
  const data = new Uint8Array(side * side * 3);
  for (let patch = 0; patch < DETAIL_GRID_SIDE ** 2; patch++) {
    const left = Math.round(((patch + 0.5) * band.width) / DETAIL_GRID_SIDE ** 2 - PATCH_SIDE / 2);
    const corner = (Math.floor(patch / DETAIL_GRID_SIDE) * side + (patch % DETAIL_GRID_SIDE)) * PATCH_SIDE;
    for (let y = 0; y < PATCH_SIDE; y++) {
      const start = (y * band.width + left) * 3;
      data.set(band.data.subarray(start, start + PATCH_SIDE * 3), (corner + y * side) * 3);
    }
  }
  return { width: side, height: side, data };
}

/** Where each pixel along one side of the mosaic comes from. An image smaller than a patch repeats. */
function patchPositions(length: number, side: number): number[] {
  const patches = Math.ceil(side / PATCH_SIDE);
  return Array.from({ length: side }, (_, at) => {
    const middle = ((Math.floor(at / PATCH_SIDE) + 0.5) * length) / patches;
    const start = Math.max(0, Math.min(length - PATCH_SIDE, Math.round(middle - PATCH_SIDE / 2)));
    return (start + (at % PATCH_SIDE)) % length;
  });
}
