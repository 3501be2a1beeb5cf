/** The power spectrum of an image along one axis, which shows how much of its resolution holds real detail. */

const { ceil, cos, floor, log2, max, min, PI, sin } = Math;

const STEPS_PER_OCTAVE = 8;
/** Entry k of a spectrum is the variance at frequencies above Nyquist × 2^(−k / STEPS_PER_OCTAVE). */
export const SPECTRUM_LENGTH = 9 * STEPS_PER_OCTAVE + 1;
const MAX_LINE_COUNT = 192;
const MAX_LINE_LENGTH = 4096;

/** The luma samples of an image as parallel lines: its rows, or its columns. */
export interface Lines {
  readonly samples: Uint8Array;
  readonly length: number;
  readonly count: number;
  readonly stride: number;
  readonly lineStride: number;
}

/** In-place radix-2 FFT by decimation in frequency. The output is in bit-reversed order. */
function transformInPlace(real: Float64Array, imaginary: Float64Array, twiddles: Float64Array): void {
  const size = real.length;
  for (let half = size >> 1, step = 2; half >= 1; half >>= 1, step <<= 1) {
    for (let start = 0; start < size; start += 2 * half) {
      for (let low = start, twiddle = 0; low < start + half; low++, twiddle += step) {
        const high = low + half;
        const realDifference = real[low] - real[high];
        const imaginaryDifference = imaginary[low] - imaginary[high];
        real[low] += real[high];
        imaginary[low] += imaginary[high];
        real[high] = realDifference * twiddles[twiddle] - imaginaryDifference * twiddles[twiddle + 1];
        imaginary[high] = realDifference * twiddles[twiddle + 1] + imaginaryDifference * twiddles[twiddle];
      }
    }
  }
}

function reverseBits(index: number, size: number): number {
  let reversed = 0;
  for (let bit = 1; bit < size; bit <<= 1) reversed = (reversed << 1) | (index & bit ? 1 : 0);
  return reversed;
}

/** The mean Hann-windowed periodogram of the central half of the image, which any two copies share. */
function computePeriodogram({ samples, length, count, stride, lineStride }: Lines): Float64Array {
  const windowLength = min(MAX_LINE_LENGTH, ceil(length / 2));
  const size = max(2, 2 ** ceil(log2(windowLength)));
  const window = Float64Array.from(
    { length: windowLength },
    (_, x) => sin((PI * (x + 0.5)) / windowLength) ** 2,
  );
  const twiddles = new Float64Array(size).map((_, index) =>
    (index & 1 ? sin : cos)((-2 * PI * (index >> 1)) / size),
  );
  const [real, imaginary, power] = [0, 1, 2].map(() => new Float64Array(size));
  const lineCount = min(MAX_LINE_COUNT, ceil(count / 2));
  for (let line = 0; line < lineCount; line++) {
    const lineIndex = floor(count * (0.25 + (0.5 * (line + 0.5)) / lineCount));
    const offset = lineIndex * lineStride + ((length - windowLength) >> 1) * stride;
    let mean = 0;
    for (let x = 0; x < windowLength; x++) mean += (real[x] = samples[offset + x * stride]) / windowLength;
    for (let x = 0; x < windowLength; x++) real[x] = (real[x] - mean) * window[x];
    transformInPlace(real.fill(0, windowLength), imaginary.fill(0), twiddles);
    for (let bin = 0; bin < size; bin++) power[bin] += real[bin] ** 2 + imaginary[bin] ** 2;
  }
  // 3/8 is the mean square of the window, and each bin stands for its negative frequency too.
  const scale = 2 / (lineCount * size * windowLength * (3 / 8));
  return new Float64Array(size / 2 + 1).map((_, bin) => scale * power[reverseBits(bin, size)]);
}

function interpolate(values: ArrayLike<number>, position: number): number {
  const clamped = max(0, min(values.length - 1, position));
  const index = min(values.length - 2, floor(clamped));
  return values[index] + (clamped - index) * (values[index + 1] - values[index]);
}

export function computeSpectrum(lines: Lines): Float32Array {
  const power = computePeriodogram(lines);
  const nyquistBin = power.length - 1;
  const varianceAbove = new Float64Array(power.length);
  for (let bin = nyquistBin - 1; bin >= 0; bin--)
    varianceAbove[bin] = varianceAbove[bin + 1] + (power[bin] + power[bin + 1]) / 2;
  return new Float32Array(SPECTRUM_LENGTH).map((_, step) =>
    interpolate(varianceAbove, nyquistBin * 2 ** (-step / STEPS_PER_OCTAVE)),
  );
}

/** The variance between two frequencies, which are fractions of the Nyquist frequency. */
export function getBandVariance(spectrum: Float32Array, low: number, high: number): number {
  const [aboveLow, aboveHigh] = [low, high].map((frequency) =>
    interpolate(spectrum, -STEPS_PER_OCTAVE * log2(frequency)),
  );
  return aboveLow - aboveHigh;
}
