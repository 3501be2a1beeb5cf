/** Recognises pages, forms and line drawings, in which every mark counts. */
import type { SampleRegion } from '../copy/geometry.js';

const { abs, max } = Math;

const PAPER = { tolerance: 10, minShare: 0.6, sufficientShare: 0.87 };
const MIN_INK_COMPLEXITY = 1500;

/** The perimeter² / area of the ones in a mask whose edge is zero. It is 20 for a disc, and hundreds for a word. */
export function computeComplexity(mask: Uint8Array, width: number): number {
  let perimeter = 0;
  let area = 1;
  for (let index = width; index < mask.length; index++) {
    area += mask[index];
    perimeter += (mask[index] ^ mask[index - 1]) + (mask[index] ^ mask[index - width]);
  }
  return perimeter ** 2 / area;
}

/** Whether nearly all of the region has one level, or most of it has and the rest is thin strokes. */
export function isDocument(
  samples: Float32Array,
  { width, height, spans, sampleCount }: SampleRegion,
): boolean {
  const counts = new Uint32Array(256);
  for (let index = 0; index < samples.length; index += 7) counts[(samples[index] + 0.5) | 0]++;
  const paperLevel = counts.indexOf(max(...counts));
  const ink = new Uint8Array(samples.length);
  let inkCount = 0;
  for (let row = 0; row < height; row++) {
    for (
      let index = row * width + spans[2 * row], end = row * width + spans[2 * row + 1];
      index < end;
      index++
    )
      if (abs(samples[index] - paperLevel) > PAPER.tolerance) inkCount += ink[index] = 1;
  }
  const paperShare = 1 - inkCount / sampleCount;
  if (paperShare >= PAPER.sufficientShare) return true;
  return paperShare >= PAPER.minShare && computeComplexity(ink, width) >= MIN_INK_COMPLEXITY;
}
