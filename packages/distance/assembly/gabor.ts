/** A plane of complex numbers is `planeBytes` of real floats and then as many imaginary ones. */

/** to[i] = Σₖ taps[k] × from[i + k × step] for the first `bytes` of a plane. Taps are pairs (real, imaginary). */
export function filter(
  from: usize,
  to: usize,
  planeBytes: usize,
  bytes: usize,
  taps: usize,
  tapCount: usize,
  stepBytes: usize,
): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    let real = f32x4.splat(0);
    let imaginary = f32x4.splat(0);
    for (let tap: usize = 0, source = from + at; tap < tapCount; tap++, source += stepBytes) {
      const a = v128.load(source);
      const b = v128.load(source + planeBytes);
      const c = v128.load32_splat(taps + 8 * tap);
      const d = v128.load32_splat(taps + 8 * tap, 4);
      real = f32x4.add(real, f32x4.sub(f32x4.mul(a, c), f32x4.mul(b, d)));
      imaginary = f32x4.add(imaginary, f32x4.add(f32x4.mul(a, d), f32x4.mul(b, c)));
    }
    v128.store(to + at, real);
    v128.store(to + at + planeBytes, imaginary);
  }
}

/** Writes the mean and the standard deviation of the magnitudes in the top left `width` × `height` of a plane. */
export function moments(
  plane: usize,
  planeBytes: usize,
  rowBytes: usize,
  width: usize,
  height: usize,
  out: usize,
): void {
  let sum: f64 = 0;
  let squares: f64 = 0;
  for (let row: usize = 0; row < height; row++) {
    for (let column: usize = 0; column < width; column++) {
      const at = plane + row * rowBytes + 4 * column;
      const real = <f64>load<f32>(at);
      const imaginary = <f64>load<f32>(at + planeBytes);
      const square = real * real + imaginary * imaginary;
      sum += Math.sqrt(square);
      squares += square;
    }
  }
  const count = <f64>(width * height);
  const mean = sum / count;
  store<f64>(out, mean);
  store<f64>(out, Math.sqrt(max(0, squares / count - mean * mean)), 8);
}
