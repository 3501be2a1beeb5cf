// Stochastic gradient descent on UMAP's loss (McInnes, Healy and Melville, 2018) with the kernel 1 / (1 + d²), which
// needs no power function. One vector holds both ends of an edge, as (x, y, x, y).

/** Each end of a sampled edge is repelled by this many other points. */
const NEGATIVE_COUNT = 8;
const MAX_GRADIENT: f32 = 4;
/** Keeps the repulsion finite at distance 0. */
const MIN_SQUARE: f32 = 0.001;

/** For two offsets (x, y, x, y), their squared lengths (a, a, b, b). */
@inline function computeSquares(offsets: v128): v128 {
  const squares = f32x4.mul(offsets, offsets);
  return f32x4.add(squares, f32x4.shuffle(squares, squares, 1, 0, 3, 2));
}

@inline function clipGradient(gradient: v128): v128 {
  return f32x4.pmin(f32x4.pmax(gradient, f32x4.splat(-MAX_GRADIENT)), f32x4.splat(MAX_GRADIENT));
}

/**
 * Samples each edge with the frequency of its weight, and returns the next `randomState`.
 *
 * `points` holds `pointCount` pairs of floats in random order, so consecutive ones serve as negative samples. After them
 * is room for 2 × NEGATIVE_COUNT more. `neighbours`, `weights` and `credits` hold `neighbourCount` values for each point.
 */
export function runEpoch(points: usize, pointCount: i32, neighbours: usize, weights: usize, credits: usize, neighbourCount: i32, learningRate: f32, repulsion: f32, randomState: u32): u32 {
  for (let index = 0; index < 2 * NEGATIVE_COUNT; index++) {
    store<u64>(points + (pointCount + index) * 8, load<u64>(points + (index % pointCount) * 8));
  }
  const one = f32x4.splat(1);
  for (let point = 0, edge = 0; point < pointCount; point++) {
    const head = points + point * 8;
    for (const end = edge + neighbourCount * 4; edge < end; edge += 4) {
      const credit = load<f32>(credits + edge) + load<f32>(weights + edge);
      store<f32>(credits + edge, credit - floor(credit));
      if (credit < 1) continue;
      const tail = points + load<i32>(neighbours + edge) * 8;
      const ends = v128.load64_lane(tail, v128.load64_zero(head), 1);
      const towards = f32x4.sub(f32x4.shuffle(ends, ends, 2, 3, 0, 1), ends);
      let gradient = f32x4.div(f32x4.add(towards, towards), f32x4.add(one, computeSquares(towards)));

      randomState ^= randomState << 13;
      randomState ^= randomState >> 17;
      randomState ^= randomState << 5;
      const negatives = points + <usize>((<u64>randomState * <u64>pointCount) >> 32) * 8;
      for (let index = 0; index < NEGATIVE_COUNT; index++) {
        const away = f32x4.sub(ends, v128.load(negatives + index * 16));
        const squares = computeSquares(away);
        const divisor = f32x4.mul(f32x4.add(squares, f32x4.splat(MIN_SQUARE)), f32x4.add(squares, one));
        gradient = f32x4.add(gradient, clipGradient(f32x4.div(f32x4.mul(away, f32x4.splat(2 * repulsion)), divisor)));
      }
      const moved = f32x4.add(ends, f32x4.mul(gradient, f32x4.splat(learningRate)));
      v128.store64_lane(head, moved, 0);
      v128.store64_lane(tail, moved, 1);
    }
  }
  return randomState;
}
