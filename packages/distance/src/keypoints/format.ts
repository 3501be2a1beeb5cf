/**
 * The bytes of an image's keypoints, little-endian: the raster's width and height as uint32, then one record each.
 *
 * | bytes | field |
 * | ----- | ----- |
 * | 0–15  | The code. Mirroring the image leaves its first 64 bits, and inverts the others. |
 * | 16–19 | x and y as uint16, in 65,536ths of the longer side. |
 * | 20    | The scale: the longer side is 2^(value / 16) times as large. |
 * | 21    | The angle, in 256ths of a turn. |
 * | 22–25 | The positions of the `WEAK_BIT_COUNT` least reliable bits of its key, 5 bits each, the weakest lowest. |
 */

export const HEADER_BYTES = 8;
export const RECORD_BYTES = 26;
export const FIELD_OFFSETS = { oddCode: 8, x: 16, y: 18, scale: 20, angle: 21, weakBits: 22 } as const;
export const SCALE_STEPS_PER_OCTAVE = 16;

/** The key of a code, under which an index files it, is the first `HALF_KEY_BITS` bits of each of its halves. */
export const HALF_KEY_BITS = 10;
export const WEAK_BIT_COUNT = 5;

/** In pixels, from the raster's top left corner. */
export interface KeypointFrame {
  readonly x: number;
  readonly y: number;
  readonly scale: number;
  /** Radians, clockwise on screen. */
  readonly angle: number;
}

export interface KeypointSet {
  readonly width: number;
  readonly height: number;
  readonly frames: readonly KeypointFrame[];
  readonly records: Uint8Array;
}

export function countKeypoints(feature: Uint8Array): number {
  return (feature.length - HEADER_BYTES) / RECORD_BYTES;
}

export function getDataView({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

export function writeFrame(view: DataView, offset: number, frame: KeypointFrame, longSide: number): void {
  view.setUint16(offset + FIELD_OFFSETS.x, (65536 * frame.x) / longSide, true);
  view.setUint16(offset + FIELD_OFFSETS.y, (65536 * frame.y) / longSide, true);
  const scale = Math.round(SCALE_STEPS_PER_OCTAVE * Math.log2(longSide / frame.scale));
  view.setUint8(offset + FIELD_OFFSETS.scale, Math.min(255, scale));
  view.setUint8(offset + FIELD_OFFSETS.angle, Math.round((128 * frame.angle) / Math.PI));
}

const RELATIVE_SCALES = Float64Array.from(
  { length: 256 },
  (_, step) => 2 ** (-step / SCALE_STEPS_PER_OCTAVE),
);

export function readKeypoints(feature: Uint8Array): KeypointSet {
  const view = getDataView(feature);
  const [width, height] = [view.getUint32(0, true), view.getUint32(4, true)];
  const longSide = Math.max(width, height);
  const frames: KeypointFrame[] = [];
  for (let offset = HEADER_BYTES; offset < feature.length; offset += RECORD_BYTES) {
    frames.push({
      x: (longSide * (view.getUint16(offset + FIELD_OFFSETS.x, true) + 0.5)) / 65536,
      y: (longSide * (view.getUint16(offset + FIELD_OFFSETS.y, true) + 0.5)) / 65536,
      scale: longSide * RELATIVE_SCALES[feature[offset + FIELD_OFFSETS.scale]],
      angle: (Math.PI * feature[offset + FIELD_OFFSETS.angle]) / 128,
    });
  }
  return { width, height, frames, records: feature.subarray(HEADER_BYTES) };
}
