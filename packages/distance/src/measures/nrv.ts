import { compressionDistance, wholeWindowOptions } from '../compression/distance.js';
import { nrv2e } from '../compressors/nrv.js';
import { defineMeasure } from '../base/measure.js';

export const nrv = defineMeasure({
  name: 'nrv',
  summary: 'For textures, as a research baseline. A slow compression distance, with the NRV2E format.',
  options: wholeWindowOptions,
  create: (options) => compressionDistance('nrv', options, nrv2e),
});
