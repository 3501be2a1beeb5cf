/**
 * The NID paper's texture baseline has 16 Gabor values and names no filters. These are the mean and the standard
 * deviation of the response's magnitude (Manjunath and Ma) at two wavelengths and four orientations. A filter is
 * exp(−(x² + y²) / 2σ²) · exp(2πi (x cos θ + y sin θ) / λ), so it is one pass along rows and one along columns.
 */
import { wasm, type Exports } from '../generated/gabor.js';
import { Kernel } from '../base/kernel.js';
import type { Raster } from '../base/raster.js';
import { luma } from './luma.js';

const WAVELENGTHS = [3, 6];
const ANGLES = [0, 1, 2, 3].map((eighth) => (eighth * Math.PI) / 4);
/** σ / λ for a bandwidth of one octave. */
const SPREAD = 0.56;

export const GABOR_LENGTH = 2 * WAVELENGTHS.length * ANGLES.length;

let shared: Kernel<Exports> | undefined;

export function gaborEnergies(raster: Raster): number[] {
  const kernel = (shared ??= new Kernel<Exports>(wasm));
  const { width, height } = raster;
  const grey = luma(raster);
  return WAVELENGTHS.flatMap((wavelength) =>
    kernel.scoped(() => {
      const radius = Math.ceil(3 * SPREAD * wavelength);
      const real = centredWithMargin(grey, width, height, radius);
      const [planeBytes, rowBytes] = [real.byteLength + 16, 4 * (width + 2 * radius)];
      const [picture, halfway, response] = [0, 1, 2].map(() => kernel.zeroed(2 * planeBytes));
      const out = kernel.allocate(16);
      kernel.view(Float32Array, picture, real.length).set(real);

      function pass(from: number, to: number, cosine: number, stepBytes: number): void {
        const taps = kernel.put(tapsOf(wavelength, radius, cosine));
        const bytes = real.byteLength - 2 * radius * stepBytes;
        kernel.exports.filter(from, to, planeBytes, bytes, taps, 2 * radius + 1, stepBytes);
      }

      return ANGLES.flatMap((angle) => {
        pass(picture, halfway, Math.cos(angle), 4);
        pass(halfway, response, Math.sin(angle), rowBytes);
        kernel.exports.moments(response, planeBytes, rowBytes, width, height, out);
        return [...kernel.view(Float64Array, out, 2)];
      });
    }),
  );
}

/** The mean is taken off because a Gabor filter responds a little to plain brightness. The edge repeats. */
function centredWithMargin(grey: Uint8Array, width: number, height: number, margin: number): Float32Array {
  let sum = 0;
  for (const value of grey) sum += value;
  const mean = sum / grey.length;
  const plane = new Float32Array((width + 2 * margin) * (height + 2 * margin));
  for (let y = -margin, to = 0; y < height + margin; y++) {
    const row = width * Math.min(Math.max(y, 0), height - 1);
    for (let x = -margin; x < width + margin; x++)
      plane[to++] = grey[row + Math.min(Math.max(x, 0), width - 1)] - mean;
  }
  return plane;
}

/** One axis of a filter whose wave makes an angle of this cosine with the axis. */
function tapsOf(wavelength: number, radius: number, cosine: number): Float32Array {
  const sigma = SPREAD * wavelength;
  const taps: number[] = [];
  for (let offset = -radius; offset <= radius; offset++) {
    const weight = Math.exp(-0.5 * (offset / sigma) ** 2) / (sigma * Math.sqrt(2 * Math.PI));
    const phase = (2 * Math.PI * offset * cosine) / wavelength;
    taps.push(weight * Math.cos(phase), weight * Math.sin(phase));
  }
  return Float32Array.from(taps);
}
