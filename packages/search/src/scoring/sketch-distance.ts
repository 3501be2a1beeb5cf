/** How a match under `auto` gets its score, from the cosine of two embeddings and the novelty of the example. */
import { scoreDistance } from './verdict.js';

/** Keeps an example of extreme novelty from being similar to an image that its embedding happens to lie on. */
const MIN_COSINE_DISTANCE = 0.03;

/** Below this cosine, a match is weak in any collection. Unrelated images have a cosine of about 0. */
const MIN_SIMILAR_COSINE = 0.25;

/** The cosine distance, magnified for an example that is unlike the collection, whose embedding means less. */
export function computeSketchDistance(cosine: number, novelty: number): number {
  return (1 - Math.min(1, cosine) + MIN_COSINE_DISTANCE) * Math.exp(novelty);
}

/** `similarDistance` is the collection's largest `computeSketchDistance` of a similar match. */
export function scoreCosine(cosine: number, novelty: number, similarDistance: number): number {
  const similar = Math.min(similarDistance, computeSketchDistance(MIN_SIMILAR_COSINE, novelty));
  const scale = { self: MIN_COSINE_DISTANCE, similar, unrelated: 3 * similar };
  return scoreDistance(computeSketchDistance(cosine, novelty), scale);
}
