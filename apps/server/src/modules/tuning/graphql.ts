import type { HeldOut } from '@kolmo/analysis';
import type { Tuning } from '../../generated/prisma/client.js';
import { builder } from '../../platform/graphql/builder.js';
import { batchedByCollection } from '../../platform/graphql/context.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { JobType } from '../jobs/graphql.js';
import { tuningJob } from './tuning.js';

const HeldOutType = builder.objectRef<HeldOut>('HeldOut').implement({
  description: 'Precision on labelled images that a trial fit did not see.',
  fields: (t) => ({
    queries: t.exposeInt('queries'),
    cutoff: t.exposeInt('cutoff', { description: 'How many results of each query were scored.' }),
    auto: t.exposeFloat('auto'),
    tuned: t.exposeFloat('tuned'),
    gain: t.float({ description: '`tuned` less `auto`.', resolve: ({ auto, tuned }) => tuned - auto }),
  }),
});

const TuningType = builder.objectRef<Omit<Tuning, 'learned'>>('Tuning').implement({
  description: 'What the measure `tuned` has learned from. Later changes of labels leave it as it is.',
  fields: (t) => ({
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    labelCount: t.exposeInt('labelCount'),
    imageCount: t.exposeInt('imageCount', { description: 'The images that had a label.' }),
    heldOut: t.field({ type: HeldOutType, resolve: ({ heldOut }) => heldOut as unknown as HeldOut }),
  }),
});

const loadTunings = batchedByCollection(({ db }, ids) =>
  db.prisma.tuning.findMany({
    where: { collectionId: { in: ids } },
    omit: { learned: true },
    orderBy: { id: 'desc' },
  }),
);

builder.objectField(CollectionType, 'tuning', (t) =>
  t.field({
    type: TuningType,
    nullable: true,
    description: 'Null until a job of `startTuning` has succeeded.',
    resolve: async ({ id }, _, context) => (await loadTunings(context, id)).at(0),
  }),
);

builder.mutationField('startTuning', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description: "Learns the measure `tuned` from the collection's labels. `auto` is not changed.",
    args: { collection: t.arg.string({ required: true }) },
    async resolve(_, { collection }, context) {
      const { id } = await requireCollection(context, collection);
      return context.services.jobs.add(tuningJob, { collectionId: id, title: 'Tune from labels', input: {} });
    },
  }),
);
