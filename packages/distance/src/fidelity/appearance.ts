/** What two aligned fingerprints show of lost colour and of text drawn over the image. */
import { containsSquare, visitSamples } from '../copy/geometry.js';
import type { AlignedPair } from '../copy/hypothesis.js';
import type { PlanePair } from '../copy/mismatch.js';

const { max, sqrt } = Math;

/** The mean square of colour differences that rounding leaves in a grey image. */
const CHROMA_NOISE = 0.02;
const BLOCK_SIDE = 6;

/** 1 if only the outer image has colour in the shared area, −1 if only the inner one has, else 0. */
export function compareColour({ chroma }: AlignedPair): number {
  const [inner, outer] = (['inner', 'outer'] as const).map((name) => {
    let sum = 0;
    for (const pair of chroma) visitSamples(pair.region, (index) => (sum += pair[name][index] ** 2));
    return CHROMA_NOISE + sum / (2 * max(1, chroma[0].region.sampleCount));
  });
  return Number(outer > 6 * inner) - Number(inner > 6 * outer);
}

/** The sums of squared slopes of each plane in one block, and of their products. */
function sumSlopes({ inner, outer, region }: PlanePair, left: number, top: number): number[] {
  let [innerEnergy, outerEnergy, product] = [0, 0, 0];
  for (let y = top; y < top + BLOCK_SIDE; y++) {
    for (let index = y * region.width + left, end = index + BLOCK_SIDE; index < end; index++) {
      for (const step of [1, region.width]) {
        const innerSlope = inner[index + step] - inner[index];
        const outerSlope = outer[index + step] - outer[index];
        innerEnergy += innerSlope ** 2;
        outerEnergy += outerSlope ** 2;
        product += innerSlope * outerSlope;
      }
    }
  }
  return [innerEnergy, outerEnergy, product];
}

/**
 * 1 if the inner image has an overlay such as a watermark, −1 if the outer one has, else 0. An overlay adds edges
 * that the other image lacks, in a few blocks only.
 */
export function compareOverlays({ luma }: AlignedPair): number {
  const { region } = luma;
  const blocks: number[][] = [];
  for (let y = 1; y + BLOCK_SIDE < region.height; y += BLOCK_SIDE / 2)
    for (let x = 1; x + BLOCK_SIDE < region.width; x += BLOCK_SIDE / 2)
      if (containsSquare(region, x, y, BLOCK_SIDE)) blocks.push(sumSlopes(luma, x, y));
  const getMedian = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];
  const gain = getMedian(
    blocks.map(([innerEnergy, outerEnergy]) => sqrt((innerEnergy + 1) / (outerEnergy + 1))),
  );
  const residuals = blocks.map(([a, b, product]) => a + gain ** 2 * b - 2 * gain * product);
  const threshold = max(20 * getMedian([...residuals]), 8 * BLOCK_SIDE ** 2);
  let [addedEnergy, residualSum] = [0, 0];
  blocks.forEach(([innerEnergy, outerEnergy], index) => {
    const blockEnergy = innerEnergy + gain ** 2 * outerEnergy;
    if (residuals[index] < max(threshold, 0.1 * blockEnergy)) return;
    // Relative to the block, so that strong edges of the scene under a translucent overlay do not outvote it.
    addedEnergy += (innerEnergy - gain ** 2 * outerEnergy) / blockEnergy;
    residualSum += residuals[index] / blockEnergy;
  });
  return residualSum > 0.5 ? Math.sign(addedEnergy) : 0;
}
