import { KolmoError } from '@kolmo/core/errors';
import type { MeasureDefinition } from './base/measure.js';
import { auto } from './measures/auto.js';
import { context } from './measures/context.js';
import { copy } from './measures/copy.js';
import { gabor } from './measures/gabor.js';
import { gzip } from './measures/gzip.js';
import { irm } from './measures/irm.js';
import { jpeg } from './measures/jpeg.js';
import { jpeg2000 } from './measures/jpeg2000.js';
import { keypoints } from './measures/keypoints.js';
import { lbp } from './measures/lbp.js';
import { nrv } from './measures/nrv.js';
import { random } from './measures/random.js';
import { rgb } from './measures/rgb.js';
import { tuned } from './measures/tuned.js';
import { ufm } from './measures/ufm.js';
import { vector } from './measures/vector.js';
import { zstd } from './measures/zstd.js';

const registry: MeasureDefinition[] = [
  auto,
  context,
  tuned,
  gzip,
  nrv,
  zstd,
  jpeg,
  jpeg2000,
  rgb,
  lbp,
  gabor,
  vector,
  irm,
  ufm,
  copy,
  keypoints,
  random,
];

/** Every measure, in the order that help and forms list them. */
export const measures: readonly MeasureDefinition[] = registry;

/** Makes a measure known to this thread. */
export function addMeasure(definition: MeasureDefinition): void {
  if (registry.some(({ name }) => name === definition.name)) {
    throw new KolmoError(
      'INVALID_MEASURE',
      `There is already a measure "${definition.name}". Choose another name.`,
    );
  }
  registry.push(definition);
}
