import { builder } from '../../platform/graphql/builder.js';
import { requireCollection } from '../collections/lookup.js';
import { ExampleInput, parseExample } from '../search/graphql.js';
import { classifyImage, type Classification } from './classify.js';

const ClassificationType = builder.objectRef<Classification>('Classification').implement({
  description: '`label` is null if the image fits no known label.',
  fields: (t) => ({
    label: t.exposeString('label', { nullable: true }),
    confidence: t.exposeFloat('confidence', {
      description: 'The probability that the best label is right. It is below 0.5 where `label` is null.',
    }),
  }),
});

builder.queryField('classify', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: ClassificationType,
    description: "Which of the collection's labels an image shows, if any. An upload is not stored.",
    args: {
      collection: t.arg.string({ required: true }),
      image: t.arg({ type: ExampleInput, required: true }),
    },
    resolve: async (_, { collection, image }, context) =>
      classifyImage(
        context.services,
        await requireCollection(context, collection),
        await parseExample(context, image),
      ),
  }),
);
