// Bit-plane packing. A run of 8 bytes is written as one byte for each bit that its largest needs, and two runs
// share a header with those two numbers. Most cells of a signature are small, so this more than halves it, and
// it unpacks ten times faster than it would inflate. Both functions touch up to 8 bytes past the packed ones.

@inline function swapBits(runs: v128, distance: i32, mask: i64): v128 {
  const changes = v128.and(v128.xor(runs, i64x2.shr_u(runs, distance)), i64x2.splat(mask));
  return v128.xor(runs, v128.xor(changes, i64x2.shl(changes, distance)));
}

/** Transposes each half as a matrix of 8 × 8 bits, which turns values into planes and back. */
@inline function transpose(runs: v128): v128 {
  const pairs = swapBits(runs, 7, 0x00aa00aa00aa00aa);
  return swapBits(swapBits(pairs, 14, 0x0000cccc0000cccc), 28, 0x00000000f0f0f0f0);
}

/** Gives the number of planes that are in use. */
@inline function storePlanes(to: usize, planes: u64): usize {
  store<u64>(to, planes);
  return <usize>((71 - clz(planes)) >> 3);
}

@inline function loadPlanes(from: usize, count: usize): u64 {
  // In two steps, because a shift by 64 is a shift by none.
  const half = <u64>count << 2;
  return load<u64>(from) & (((<u64>1 << half) << half) - 1);
}

export function packPlanes(from: usize, length: i32, to: usize): i32 {
  let out = to;
  for (let at = 0; at < length; at += 16) {
    const planes = transpose(v128.load(from + at));
    const first = storePlanes(out + 1, i64x2.extract_lane(planes, 0));
    const second = storePlanes(out + 1 + first, i64x2.extract_lane(planes, 1));
    store<u8>(out, <u8>(first | (second << 4)));
    out += 1 + first + second;
  }
  return <i32>(out - to);
}

export function unpackPlanes(from: usize, length: i32, to: usize): void {
  for (let at = 0; at < length; at += 16) {
    const header = <usize>load<u8>(from);
    const first = header & 15;
    const second = header >> 4;
    v128.store(to + at, transpose(i64x2(loadPlanes(from + 1, first), loadPlanes(from + 1 + first, second))));
    from += 1 + first + second;
  }
}
