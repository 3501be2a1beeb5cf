import type { Raster, VectorEncoder } from '@kolmo/distance';
import type { Analyser } from './analyser.js';
import type { Source } from './base/analysis.js';
import { createPixelExtractor } from './base/extractor.js';
import type { View } from './base/view.js';

/** Decodes `source` to the square that `encoder` takes. Of `view`, the working size and the mode do not apply. */
export async function decodeEncoderInput(
  analyser: Analyser,
  { imageSize }: VectorEncoder,
  source: Source,
  view: View,
): Promise<Raster> {
  const wholeView = { ...view, size: undefined, mode: undefined };
  const { features } = await analyser.analyse(source, [createPixelExtractor(imageSize)], wholeView);
  return { width: imageSize, height: imageSize, data: features[0] };
}
