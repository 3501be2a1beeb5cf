import { expect, test } from '@jest/globals';
import { CacheAdmission } from '../src/platform/common/cache-admission.js';

test('a collection that fits the cache is stored at once, and a larger one on the second miss of a row', () => {
  const admission = new CacheAdmission(100);
  expect(admission.admitRow(1, 100)).toBe(true);
  expect([7, 8, 7, 9, 8].map((id) => admission.admitRow(id, 101))).toEqual([false, false, true, false, true]);
});

test('a scan of a large collection stores nothing', () => {
  const admission = new CacheAdmission(100);
  const ids = Array.from({ length: 200_000 }, (_, index) => index + 1);
  expect([...ids, ...ids].filter((id) => admission.admitRow(id, ids.length))).toEqual([]);
});
