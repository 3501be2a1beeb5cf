/** What the index holds of one keypoint, besides its image: the key it is filed under, a signature and a pose. */
import { FIELD_OFFSETS, HALF_KEY_BITS, SCALE_STEPS_PER_OCTAVE } from '@kolmo/distance/keypoints';

export const KEY_BITS = 2 * HALF_KEY_BITS;
const HALF_KEY_MASK = 2 ** HALF_KEY_BITS - 1;

/** The bits of a key and of a signature that mirroring inverts. */
export const MIRROR_MASKS = { key: HALF_KEY_MASK << HALF_KEY_BITS, signature: 0xffff << 16 } as const;

/** A pose has 4 bits each of x, y, angle and scale, from the lowest bits up. Its scales are half an octave apart. */
export const POSE_STEPS = 16;
const MIN_SCALE_OCTAVE = 3.5;

/** `offset` is that of a record in `view`. */
export function readKey(view: DataView, offset: number): number {
  const even = view.getInt32(offset, true) & HALF_KEY_MASK;
  return even | ((view.getInt32(offset + FIELD_OFFSETS.oddCode, true) & HALF_KEY_MASK) << HALF_KEY_BITS);
}

/** The 16 bits after the key's in each half of the code. They reject most keypoints that share a key by chance. */
export function readSignature(view: DataView, offset: number): number {
  const even = (view.getInt32(offset, true) >> HALF_KEY_BITS) & 0xffff;
  return even | ((view.getInt32(offset + FIELD_OFFSETS.oddCode, true) >> HALF_KEY_BITS) << 16);
}

export function readPose(view: DataView, offset: number): number {
  const x = view.getUint16(offset + FIELD_OFFSETS.x, true) >> 12;
  const y = view.getUint16(offset + FIELD_OFFSETS.y, true) >> 12;
  const angle = view.getUint8(offset + FIELD_OFFSETS.angle) >> 4;
  const octave = view.getUint8(offset + FIELD_OFFSETS.scale) / SCALE_STEPS_PER_OCTAVE;
  const scale = Math.max(0, Math.min(POSE_STEPS - 1, Math.round(2 * (octave - MIN_SCALE_OCTAVE))));
  return x | (y << 4) | (angle << 8) | (scale << 12);
}

/** For each scale of a pose, the keypoint's scale in the pose's units of x and y. */
export const POSE_SCALES = Float64Array.from(
  { length: POSE_STEPS },
  (_, step) => POSE_STEPS * 2 ** -(MIN_SCALE_OCTAVE + step / 2),
);
