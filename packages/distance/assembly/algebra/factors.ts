// Factors of symmetric matrices of `size` rows, each `stride` floats long and padded with zeros.
import { dotFloats, scale, subtractRows } from './vectors';

/**
 * Replaces A, of which it reads the upper triangle, by the upper triangular U with UᵀU = A + ridge × I.
 * A direction that A lacks keeps the ridge alone, whatever rounding has left of it.
 */
export function cholesky(matrix: usize, size: i32, stride: i32, ridge: f32): void {
  for (let k = 0; k < size; k++) {
    const row = matrix + k * stride * 4;
    const first = k & ~7;
    subtractRows(row + first * 4, matrix + first * 4, stride * 4, matrix + k * 4, stride * 4, k, stride - first, false);
    const pivot = max(load<f32>(row + k * 4), 0) + ridge;
    memory.fill(row, 0, k * 4);
    store<f32>(row + k * 4, pivot);
    scale(row, pivot > 0 ? 1 / sqrt(pivot) : 0, stride);
  }
}

const MAX_SWEEPS = 30;

/**
 * Rotates pairs of rows until no two have a cosine above `tolerance` (one-sided Jacobi). That keeps UᵀU, so
 * the rows of a Cholesky factor become the eigenvectors of its matrix, and `squares` their eigenvalues, each
 * row's squared length. Pairs go by anti-diagonals: one after another they share no row, and so they overlap
 * in the processor.
 */
export function orthogonalise(matrix: usize, size: i32, stride: i32, tolerance: f32, squares: usize): void {
  for (let sweep = 0, turned = true; ; sweep++) {
    for (let i = 0; i < size; i++) {
      store<f32>(squares + i * 4, dotFloats(matrix + i * stride * 4, matrix + i * stride * 4, stride));
    }
    if (!turned || sweep == MAX_SWEEPS) return;
    turned = false;
    for (let sum = 1; sum < 2 * size - 2; sum++) {
      for (let i = max(0, sum - size + 1), j = sum - i; i < j; i++, j--) {
        const x = matrix + i * stride * 4;
        const y = matrix + j * stride * 4;
        const xx = load<f32>(squares + i * 4);
        const yy = load<f32>(squares + j * 4);
        const xy = dotFloats(x, y, stride);
        if (!(xy * xy > tolerance * tolerance * abs(xx * yy))) continue;
        // One more sweep is needed only after a turn that was large enough to undo earlier ones.
        if (xy * xy > tolerance * xx * yy) turned = true;
        const gap = (xx - yy) / 2;
        const tangent = xy / (gap + copysign(sqrt(gap * gap + xy * xy), gap));
        const cosine: f32 = 1 / sqrt<f32>(1 + tangent * tangent);
        const c = f32x4.splat(cosine);
        const s = f32x4.splat(cosine * tangent);
        for (let at = 0; at < stride * 4; at += 16) {
          const a = v128.load(x + at);
          const b = v128.load(y + at);
          v128.store(x + at, f32x4.add(f32x4.mul(c, a), f32x4.mul(s, b)));
          v128.store(y + at, f32x4.sub(f32x4.mul(c, b), f32x4.mul(s, a)));
        }
        store<f32>(squares + i * 4, xx + tangent * xy);
        store<f32>(squares + j * 4, yy - tangent * xy);
      }
    }
  }
}
