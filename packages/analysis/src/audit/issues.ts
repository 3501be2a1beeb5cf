/** Judges each image against its collection's norm, so that a collection of dark micrographs has no dark image. */

export const IMAGE_ISSUES = ['BLURRY', 'DARK', 'BRIGHT', 'LOW_INFORMATION', 'ODD_SIZE'] as const;
export type ImageIssue = (typeof IMAGE_ISSUES)[number];

/** An image's size, and the `QualityScores` of @kolmo/imaging that the issues depend on. */
export type AuditedImage = Readonly<
  Record<
    'width' | 'height' | 'sharpness' | 'shadowLevel' | 'highlightLevel' | 'clippedShare' | 'information',
    number
  >
>;

export const QUANTITIES = {
  sharpness: (image) => image.sharpness,
  highlightLevel: (image) => image.highlightLevel,
  /** Of an image whose highlights are no lighter than grey, raised shadows show a lack of contrast and not of darkness. */
  shadowLevel: (image) => (image.highlightLevel > 0.6 ? image.shadowLevel : 0),
  clippedShare: (image) => image.clippedShare,
  information: (image) => image.information,
  contrast: (image) => image.highlightLevel - image.shadowLevel,
  logSide: ({ width, height }) => Math.log2(width * height) / 2,
  logAspect: ({ width, height }) => Math.abs(Math.log2(width / height)),
} satisfies Record<string, (image: AuditedImage) => number>;

type Quantity = keyof typeof QUANTITIES;

/** An image has `issue` if its `quantity` is below `min` or above `max`. */
export type Bound = { issue: ImageIssue; quantity: Quantity; min?: number; max?: number };

/** Quantiles describe the norm, so that up to a tenth of the images may be spoiled without moving it far. */
export function fitBounds(images: readonly AuditedImage[]): Bound[] {
  const fitBound = (
    issue: ImageIssue,
    quantity: Quantity,
    fit: (getQuantile: (share: number) => number) => Pick<Bound, 'min' | 'max'>,
  ): Bound => {
    const values = Float64Array.from(images, QUANTITIES[quantity]).sort();
    return { issue, quantity, ...fit((share) => values[Math.round(share * (values.length - 1))]) };
  };
  if (images.length === 0) return [];
  // A quantile far from the median is taken only from enough images that it is not the spoiled one itself.
  const tail = images.length >= 20 ? 0.1 : 0.35;
  return [
    fitBound('BLURRY', 'sharpness', (getQuantile) => ({
      min: Math.min(getQuantile(Math.max(tail, 0.25)) - 0.06, getQuantile(tail) - 0.03),
    })),
    fitBound('DARK', 'highlightLevel', (getQuantile) => ({
      min: Math.min(0.42 * getQuantile(0.5), 0.7 * getQuantile(tail)),
    })),
    fitBound('BRIGHT', 'shadowLevel', (getQuantile) => ({
      max: Math.max(getQuantile(0.5) + 0.3, getQuantile(1 - tail) + 0.17),
    })),
    fitBound('BRIGHT', 'clippedShare', (getQuantile) => ({ max: 0.12 + 1.15 * getQuantile(1 - tail) })),
    fitBound('LOW_INFORMATION', 'information', (getQuantile) => ({
      min: Math.min(0.45 * getQuantile(0.5), 0.6 * getQuantile(tail)),
    })),
    fitBound('LOW_INFORMATION', 'contrast', (getQuantile) => ({
      min: Math.min(0.12 * getQuantile(0.5), 0.5 * getQuantile(tail)),
    })),
    fitBound('ODD_SIZE', 'logSide', (getQuantile) => ({
      min: getQuantile(tail) - 0.7,
      max: getQuantile(1 - tail) + 0.8,
    })),
    fitBound('ODD_SIZE', 'logAspect', (getQuantile) => ({ max: getQuantile(1 - tail) + 0.7 })),
  ];
}

/** In the order of `IMAGE_ISSUES`. */
export function findIssues(image: AuditedImage, bounds: readonly Bound[]): ImageIssue[] {
  const violated = bounds.filter(({ quantity, min = -Infinity, max = Infinity }) => {
    const value = QUANTITIES[quantity](image);
    return value < min || value > max;
  });
  const issues = new Set(violated.map(({ issue }) => issue));
  // Without detail, there is nothing to be blurred.
  if (issues.has('LOW_INFORMATION')) issues.delete('BLURRY');
  return IMAGE_ISSUES.filter((issue) => issues.has(issue));
}
