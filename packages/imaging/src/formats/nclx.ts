/** A HEIF colour description by code points (ITU-T H.273), which a file may give in place of an ICC profile. */

/** From linear RGB to linear sRGB, by the code of the colour primaries. */
const PRIMARY_MATRICES: Record<number, readonly number[] | undefined> = {
  // BT.2020
  9: [1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182, -0.1006, 1.1187],
  // Display P3
  12: [1.2249, -0.2249, 0, -0.0421, 1.0421, 0, -0.0196, -0.0786, 1.0983],
};

const TRANSFER = { pq: 16, hlg: 18 } as const;
const OUTPUT_STEPS = 4095;

/** Linear light, in which diffuse white is 1. For HDR, that is 203 cd/m² or 75% of the HLG signal (ITU-R BT.2408). */
function linearize(signal: number, transfer: number): number {
  if (transfer === TRANSFER.pq) {
    const power = signal ** (1 / 78.84375);
    const luminance = (Math.max(0, power - 0.8359375) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578);
    return (10_000 * luminance) / 203;
  }
  if (transfer === TRANSFER.hlg) {
    const scene =
      signal <= 0.5 ? signal ** 2 / 3 : (Math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return scene / 0.265;
  }
  return signal <= 0.04045 ? signal / 12.92 : ((signal + 0.055) / 1.055) ** 2.4;
}

function encodeSrgb(linear: number): number {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
}

/** Converts `rgba` to sRGB in place, if the first `nclx` box of `file` names a wide gamut. */
export function applyNclx(rgba: Uint8Array, file: Buffer): void {
  const offset = file.indexOf('colrnclx');
  if (offset < 0 || offset + 12 > file.length) return;
  const matrix = PRIMARY_MATRICES[file.readUInt16BE(offset + 8)];
  if (!matrix) return;
  const transfer = file.readUInt16BE(offset + 10);
  const linear = Float32Array.from({ length: 256 }, (_, level) => linearize(level / 255, transfer));
  const levels = Uint8ClampedArray.from(
    { length: OUTPUT_STEPS + 1 },
    (_, step) => 255 * encodeSrgb(step / OUTPUT_STEPS),
  );
  for (let index = 0; index < rgba.length; index += 4) {
    const red = linear[rgba[index]];
    const green = linear[rgba[index + 1]];
    const blue = linear[rgba[index + 2]];
    for (let colour = 0; colour < 3; colour++) {
      const value = matrix[3 * colour] * red + matrix[3 * colour + 1] * green + matrix[3 * colour + 2] * blue;
      rgba[index + colour] = levels[Math.round(Math.min(1, Math.max(0, value)) * OUTPUT_STEPS)];
    }
  }
}
