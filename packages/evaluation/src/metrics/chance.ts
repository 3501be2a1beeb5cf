// What a uniformly random order of N candidates, R of them relevant, scores on average:
//   P@k = (R / N) · min(k, N) / k
//   AP  = (R − 1) / (N − 1) + H(N) · (N − R) / (N (N − 1)), with H the harmonic number.
// AP lies above R / N because each relevant result counts itself in its own precision.

export function chancePrecision(relevant: number, candidates: number, k: number): number {
  return relevant / Math.max(k, candidates);
}

export function chanceAveragePrecision(relevant: number, candidates: number): number {
  if (candidates === 1) return relevant;
  return (relevant - 1 + (harmonic(candidates) * (candidates - relevant)) / candidates) / (candidates - 1);
}

const EULER_GAMMA = 0.5772156649015329;

function harmonic(n: number): number {
  if (n > 100) return Math.log(n) + EULER_GAMMA + 1 / (2 * n) - 1 / (12 * n * n);
  let sum = 0;
  for (let i = 1; i <= n; i++) sum += 1 / i;
  return sum;
}
