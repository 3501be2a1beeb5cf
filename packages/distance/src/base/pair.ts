import { KolmoError } from '@kolmo/core/errors';
import type { Measure } from './measure.js';

/** The distance between two features, under a measure that needs no collection. */
export async function pairDistance(measure: Measure, x: Uint8Array, y: Uint8Array): Promise<number> {
  if (measure.fit) {
    throw new KolmoError(
      'NEEDS_COLLECTION',
      `Measure "${measure.spec}" depends on a collection, so two images alone have no distance. Search with it instead.`,
    );
  }
  const scanner = await measure.open([y]);
  return scanner.distances(x, Uint32Array.of(0))[0];
}
