import { assignSplits } from '@kolmo/analysis/splits';
import { formatCount } from '@kolmo/core';
import { duplicateScan } from '../duplicates/scan-job.js';
import type { SearchServiceName } from '../duplicates/search.js';
import { applyEdit } from '../history/editor.js';
import type { JobKind } from '../jobs/kind.js';
import { readRelatedIds, readSplitImages, writeSplits } from './repository.js';

export interface SplitInput {
  ratios: number[];
  names: string[];
  seed: number;
  field: string;
  author: string;
}

/** Scans for duplicates, and then stores the splits in the metadata as one edit, which can be undone. */
export const splitJob: JobKind<SplitInput, SearchServiceName | 'tasks'> = {
  name: 'split',
  role: 'curator',
  async run(services, job) {
    const { db } = services;
    const { collection, input } = job;
    await duplicateScan.run(services, job);
    const images = await readSplitImages(db, collection.id, input.field);
    const splits = assignSplits(images, await readRelatedIds(db, collection.id), input);
    await applyEdit({ db, author: input.author }, collection, async (edit) => {
      await job.progress({ done: images.length, total: images.length }, edit.tx);
      await writeSplits(
        edit,
        input.field,
        new Map(splits.map((members, split) => [input.names[split], members.map(({ id }) => id)])),
      );
      return `Split ${formatCount(images.length, 'image')} into ${input.names.join(', ')}`;
    });
  },
};
