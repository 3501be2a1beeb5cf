import type { Measure } from '@kolmo/distance';
import type { Extraction } from './loader.js';
import { signatureMeasure, usesSignature } from './signature.js';

/** A stored image, or an external one that provides its own features. */
export type Example =
  { readonly id: number } | { readonly hash: string; feature(measure: Measure): Promise<Uint8Array> };

/**
 * Builds the external example of a search under `measure`. One call of `extract` gives its feature and its signature,
 * which a shortlist needs. `suppliedFeature` replaces the former, for example with an imported vector.
 */
export async function extractExample(
  measure: Measure,
  extract: (measures: Measure[]) => Promise<Extraction>,
  suppliedFeature?: Uint8Array,
): Promise<Example> {
  const { exampleFeature } = measure;
  if (exampleFeature) {
    const { hash, features } = await extract([
      { ...measure, spec: exampleFeature.key, feature: exampleFeature },
    ]);
    return { hash, feature: () => Promise.resolve(features[0]) };
  }
  const { hash, features } = await extract(
    suppliedFeature || usesSignature(measure) ? [signatureMeasure] : [signatureMeasure, measure],
  );
  const [signature, feature = suppliedFeature!] = features;
  return { hash, feature: (requested) => Promise.resolve(usesSignature(requested) ? signature : feature) };
}
