// Holm's step-down correction: of m p-values, the i-th smallest (from 0) is multiplied by m − i, and none may fall
// below an earlier one. The chance of any false verdict among the m then stays within the level.

export function holm(pValues: readonly number[]): number[] {
  const ascending = pValues.map((_, index) => index).sort((a, b) => pValues[a] - pValues[b]);
  const adjusted = [...pValues];
  let floor = 0;
  ascending.forEach((index, step) => {
    floor = Math.max(floor, Math.min(1, (pValues.length - step) * pValues[index]));
    adjusted[index] = floor;
  });
  return adjusted;
}
