import { DEFAULT_MEASURE, parseMeasure, type Measure } from '@kolmo/distance';

/** The measure whose feature is the signature. */
export const signatureMeasure = parseMeasure(DEFAULT_MEASURE);

export function usesSignature({ feature }: Measure): boolean {
  return feature.key === signatureMeasure.feature.key;
}
