import * as fc from 'fast-check';
import { argSort } from '../src/math/sort.js';

test('the radix sort is a stable sort that leaves out NaN', async () => {
  const value = fc.oneof(
    fc.double(),
    fc.nat(5),
    fc.nat(9).map((steps) => 1 + steps * 1e-12),
  );
  const check = (values: number[]) => {
    const expected = [...values.keys()]
      .filter((index) => !Number.isNaN(values[index]))
      .sort((a, b) => values[a] - values[b] || 0);
    expect([...argSort(Float64Array.from(values))]).toEqual(expected);
  };
  await fc.assert(fc.property(fc.array(value, { maxLength: 200, size: 'max' }), check), {
    seed: 11,
    numRuns: 100,
    // Long lists are sorted by wider digits.
    examples: [[await fc.sample(value, { seed: 11, numRuns: 3000 })]],
  });
});
