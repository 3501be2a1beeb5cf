/** Logarithms and powers of four floats at once, to about six digits. WebAssembly has no instruction for them. */

@inline function multiplyAdd(a: v128, b: v128, c: f32): v128 {
  return f32x4.add(f32x4.mul(a, b), f32x4.splat(c));
}

/** log₂ of positive values: the exponent, plus the series of atanh for a mantissa in [√½, √2). */
@inline export function log2(x: v128): v128 {
  const exponent = i32x4.shr_s(i32x4.sub(x, i32x4.splat(0x3f3504f3)), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
  const one = f32x4.splat(1);
  const t = f32x4.div(f32x4.sub(mantissa, one), f32x4.add(mantissa, one));
  const t2 = f32x4.mul(t, t);
  let series = multiplyAdd(t2, f32x4.splat(0.41219858), 0.57707802);
  series = multiplyAdd(t2, series, 0.96179669);
  series = multiplyAdd(t2, series, 2.88539008);
  return f32x4.add(f32x4.convert_i32x4_s(exponent), f32x4.mul(t, series));
}

/** 2ˣ for x below 127: a whole power, times the Taylor series of the rest. It stops falling at 2⁻¹²⁰. */
@inline export function exp2(x: v128): v128 {
  const bounded = f32x4.pmax(x, f32x4.splat(-120));
  // Adding 1.5 × 2²³ rounds to a whole number and leaves it in the low bits.
  const shifter = f32x4.splat(12582912);
  const shifted = f32x4.add(bounded, shifter);
  const rest = f32x4.sub(bounded, f32x4.sub(shifted, shifter));
  let series = multiplyAdd(rest, f32x4.splat(0.0001540353), 0.0013333558);
  series = multiplyAdd(rest, series, 0.0096181291);
  series = multiplyAdd(rest, series, 0.055504109);
  series = multiplyAdd(rest, series, 0.24022651);
  series = multiplyAdd(rest, series, 0.69314718);
  series = multiplyAdd(rest, series, 1);
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

/** xᵖ for x ≥ 0 and p > 0. */
@inline export function power(x: v128, p: v128): v128 {
  return v128.and(exp2(f32x4.mul(log2(x), p)), f32x4.gt(x, f32x4.splat(0)));
}

@inline export function wholePower(x: v128, p: u32): v128 {
  let product = x;
  for (let factors: u32 = 1; factors < p; factors++) product = f32x4.mul(product, x);
  return product;
}
