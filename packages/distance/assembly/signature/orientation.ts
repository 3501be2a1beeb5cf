// The orientation moments: how edge directions vary over the image and across scales. Directions are measured from the
// image's own dominant direction, and entries that change sign in a mirror lose their sign, so the moments do not change
// under rotation or mirroring.
//
//   0-19  for each scale: cos 2θ, sin 2θ, cos 4θ, sin 4θ and 1, times the root of the gradient magnitude
//  20-27  the first four of those in the neighbourhood, at scales 0 and 2                28  the constant
import { MAPS_PER_SCALE } from './derivatives';
import { blurPlane, scaleLanes, sumPlane } from './float-planes';
import { FINE_GAIN, poolMoments, writeUniformAmplitudes } from './moments';
import { SCALE_COUNT } from './structure';

const CHANNEL_COUNT = 29;
const CHANNELS_PER_SCALE = 5;

/** The weight of harmonic 2 in the dominant direction, against 1 for harmonic 4, which decides for a grid. */
const STRIPE_WEIGHT: f32 = 4;

const HARMONIC_MEANS = memory.data(16, 16);

/** `channels` takes 32 maps, and `scratch` one. */
export function poolOrientation(maps: usize, columns: i32, rows: i32, cells: i32, channels: usize, scratch: usize, output: usize): void {
  const bytes = cells * 4;
  const count = columns * rows;
  memory.fill(HARMONIC_MEANS, 0, 16);
  for (let scale = 0; scale < SCALE_COUNT; scale++) {
    const scaleMaps = maps + scale * MAPS_PER_SCALE * bytes;
    const scaleChannels = channels + scale * CHANNELS_PER_SCALE * bytes;
    for (let offset = 0; offset < bytes; offset += 16) {
      const magnitude = v128.load(scaleMaps + offset);
      const gain = f32x4.div(f32x4.splat(1), f32x4.sqrt(f32x4.add(magnitude, f32x4.splat(0.5))));
      for (let index = 0; index < 4; index++) {
        v128.store(scaleChannels + index * bytes + offset, f32x4.mul(v128.load(scaleMaps + (6 + index) * bytes + offset), gain));
      }
      v128.store(scaleChannels + 4 * bytes + offset, f32x4.sqrt(magnitude));
    }
    for (let index = 0; index < 4; index++) {
      const mean = HARMONIC_MEANS + index * 4;
      store<f32>(mean, load<f32>(mean) + sumPlane(scaleChannels + index * bytes, count) / f32(count));
    }
  }
  const angle = findDominantAngle();
  for (let scale = 0; scale < SCALE_COUNT; scale++) {
    rotatePair(channels + scale * CHANNELS_PER_SCALE * bytes, bytes, -angle);
    rotatePair(channels + (scale * CHANNELS_PER_SCALE + 2) * bytes, bytes, -2 * angle);
  }
  for (let index = 0; index < 8; index++) {
    const context = channels + (20 + index) * bytes;
    memory.copy(context, channels + ((index >> 2) * 2 * CHANNELS_PER_SCALE + (index & 3)) * bytes, bytes);
    for (let pass = 0; pass < 2; pass++) blurPlane(context, columns, rows, scratch);
  }
  writeUniformAmplitudes(channels + 28 * bytes, count, cells);
  poolMoments(channels, CHANNEL_COUNT, cells, 0, 0.375, FINE_GAIN, output);
  for (let i = 0; i < CHANNEL_COUNT; i++) {
    for (let j = i; j < CHANNEL_COUNT; j++, output++) {
      // The absolute value of a zigzag byte is the next even one.
      if (isSine(i) != isSine(j)) store<u8>(output, (load<u8>(output) + 1) & ~1);
    }
  }
}

@inline function isSine(channel: i32): bool {
  return ((channel < 20 ? channel % CHANNELS_PER_SCALE : channel) & 1) == 1;
}

/** Twice the dominant direction, in radians. */
function findDominantAngle(): f32 {
  const cos2 = load<f32>(HARMONIC_MEANS);
  const sin2 = load<f32>(HARMONIC_MEANS, 4);
  const cos4 = load<f32>(HARMONIC_MEANS, 8) + STRIPE_WEIGHT * (cos2 * cos2 - sin2 * sin2);
  const sin4 = load<f32>(HARMONIC_MEANS, 12) + STRIPE_WEIGHT * 2 * cos2 * sin2;
  const angle = Mathf.atan2(sin4, cos4) / 2;
  return cos2 * Mathf.cos(angle) + sin2 * Mathf.sin(angle) < 0 ? angle + Mathf.PI : angle;
}

/** Rotates the vectors whose components are two consecutive maps. */
function rotatePair(pair: usize, bytes: i32, angle: f32): void {
  const cosine = Mathf.cos(angle);
  const sine = Mathf.sin(angle);
  for (let address = pair; address < pair + bytes; address += 16) {
    const x = v128.load(address);
    const y = v128.load(address + bytes);
    v128.store(address, f32x4.sub(scaleLanes(x, cosine), scaleLanes(y, sine)));
    v128.store(address + bytes, f32x4.add(scaleLanes(x, sine), scaleLanes(y, cosine)));
  }
}
