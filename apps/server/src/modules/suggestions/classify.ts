import { classifyExamples, trainLabelModel } from '@kolmo/analysis';
import type { ByteTable } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { openDefaultIndex } from '../search/default-index.js';
import { toExamples, type ExampleSource } from '../search/examples.js';
import { getCurrentTruth } from '../tuning/classes.js';

export interface Classification {
  readonly label?: string;
  readonly confidence: number;
}

/** The model is cached until the labels or the images change. */
export async function classifyImage(
  services: Needs<'analyser' | 'db' | 'imageCache' | 'indexes' | 'storage' | 'uploads'>,
  collection: Collection,
  source: ExampleSource,
): Promise<Classification> {
  if ('vector' in source || 'text' in source)
    throw invalidInput('Expected "key" or "base64" for "image", but received a vector or a text.');
  const open = await openDefaultIndex(services, collection);
  const { like } = await toExamples({ ...open, services, collection }, { to: source });
  const { names, classes, digest } = await getCurrentTruth(services.db, open.index, collection);
  const snapshot = open.index.getSnapshot();
  const model = await snapshot
    .getCache<ByteTable>('label models', 1)
    .getOrCompute(digest, () => trainLabelModel(snapshot, classes));
  const [{ label, confidence }] = await classifyExamples(snapshot, model, like);
  return { label: label === undefined ? undefined : names[label], confidence };
}
