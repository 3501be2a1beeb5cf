import { builder } from '../../platform/graphql/builder.js';
import { receiveBase64File } from '../../platform/http/base64-files.js';
import { requireCollection } from '../collections/lookup.js';
import { getView } from '../collections/view.js';
import { SIDES } from './renditions.js';

builder.queryField('examplePreview', (t) =>
  t.string({
    authScopes: { role: 'reader' },
    description: `An image file as the collection decodes it: a \`data:\` URI of a WebP of at most ${SIDES.preview} pixels a side. Nothing is stored.`,
    args: {
      collection: t.arg.string({ required: true }),
      base64: t.arg.string({ required: true, description: 'The file in base64, or as a `data:` URI.' }),
    },
    async resolve(_, { collection, base64 }, context) {
      const { window, channels } = getView(await requireCollection(context, collection));
      const source = (await receiveBase64File(context, base64)).content;
      const webp = await context.services.analyser.thumbnail(source, SIDES.preview, { window, channels });
      return `data:image/webp;base64,${Buffer.from(webp).toString('base64')}`;
    },
  }),
);
