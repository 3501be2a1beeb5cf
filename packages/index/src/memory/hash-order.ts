import { argSort } from '@kolmo/core/math';
import { compareKeys, KEY_WORDS, type ImageKeys } from '../model/keys.js';

/** Hash order is pseudo-random, and no name or id changes it. */
export function sortByHash(keys: ImageKeys, rows: Uint32Array): Uint32Array {
  const getHighWord = (row: number): number => keys[row * KEY_WORDS + 1];
  const sorted = argSort(Float64Array.from(rows, getHighWord)).map((index) => rows[index]);
  for (let first = 0, next = 1; first < sorted.length; first = next++) {
    while (next < sorted.length && getHighWord(sorted[next]) === getHighWord(sorted[first])) next++;
    if (next > first + 1) sorted.subarray(first, next).sort((a, b) => compareKeys(keys, a, b));
  }
  return sorted;
}

/** The first `count` of `sortedRows` that differ in content: a sample that depends only on the images' bytes. */
export function takeDistinct(keys: ImageKeys, sortedRows: Uint32Array, count: number): number[] {
  const sample: number[] = [];
  let previous = -1;
  for (let index = 0; index < sortedRows.length && sample.length < count; index++) {
    const offset = sortedRows[index] * KEY_WORDS;
    if (previous < 0 || keys[offset + 1] !== keys[previous + 1] || keys[offset + 2] !== keys[previous + 2])
      sample.push(sortedRows[index]);
    previous = offset;
  }
  return sample;
}
