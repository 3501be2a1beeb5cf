import { KolmoError } from '@kolmo/core';
import type { Failure } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { parseKeyPrefix } from '../../platform/common/text.js';
import { builder, FailureType } from '../../platform/graphql/builder.js';
import { receiveBase64File } from '../../platform/http/base64-files.js';
import { requireCollection } from '../collections/lookup.js';
import { getEditor } from '../history/editor.js';
import { EditType, resolveEdit } from '../history/graphql.js';
import { ImageSelectionInput, ImageType } from '../images/graphql.js';
import { setMetadata } from '../labels/metadata-repository.js';
import { encodeUploads } from '../vectors/encode-job.js';
import { putImage, putImages, type PutResult } from './put.js';

const FILE = 'The file in base64, or as a `data:` URI.';

const SetVectorInput = builder.inputType('SetVector', {
  fields: (t) => ({ set: t.string({ required: true }), vector: t.floatList({ required: true }) }),
});

const ImageInputType = builder.inputType('ImageInput', {
  description: 'Omitted labels and metadata are kept. Omitted vectors are kept unless the content changes.',
  fields: (t) => ({
    key: t.string({ required: true }),
    base64: t.string({ required: true, description: FILE }),
    labels: t.stringList(),
    metadata: t.field({ type: 'JSON' }),
    vector: t.floatList({ description: 'For the vector set `default`.' }),
    vectors: t.field({ type: [SetVectorInput] }),
  }),
});

const PutOutcomeType = builder.enumType('PutOutcome', {
  values: {
    ADDED: { value: 'added' },
    UNCHANGED: { value: 'unchanged', description: 'These bytes were already here under this key.' },
    REPLACED: { value: 'replaced', description: 'The key had other bytes.' },
    RESTORED: { value: 'restored', description: 'The image was in the trash, or missing.' },
    SKIPPED: { value: 'skipped', description: '`error` has the cause.' },
  } as const,
});

const PutImageResultType = builder
  .objectRef<{ key: string; error?: Failure } & Partial<PutResult>>('PutImageResult')
  .implement({
    fields: (t) => ({
      key: t.exposeString('key', { description: 'As it was sent. `image.key` is the stored one.' }),
      outcome: t.field({ type: PutOutcomeType, resolve: ({ outcome }) => outcome ?? 'skipped' }),
      renamed: t.boolean({
        description: 'Whether `keepBoth` added it under a numbered key.',
        resolve: ({ isRenamed }) => isRenamed ?? false,
      }),
      image: t.expose('image', { type: ImageType, nullable: true }),
      error: t.expose('error', { type: FailureType, nullable: true }),
    }),
  });

builder.mutationFields((t) => ({
  putImage: t.field({
    authScopes: { role: 'curator' },
    type: ImageType,
    description:
      'Adds the image, or replaces the one with this key. It is searchable when this returns. Omitted labels are kept.',
    args: {
      collection: t.arg.string({ required: true }),
      key: t.arg.string({ required: true }),
      base64: t.arg.string({ required: true, description: FILE }),
      labels: t.arg.stringList(),
      metadata: t.arg({ type: 'JSON', description: 'Omitted, it is kept. Null clears it.' }),
    },
    resolve: async (_, { collection, base64, ...input }, context) =>
      putImage(context, await requireCollection(context, collection), {
        ...input,
        file: await receiveBase64File(context, base64),
      }),
  }),
  putImages: t.field({
    authScopes: { role: 'curator' },
    type: [PutImageResultType],
    description: `Like putImage, for up to ${LIMITS.imagesPerRequest} images. Each has its result, in order; one that fails stops no other.`,
    args: {
      collection: t.arg.string({ required: true }),
      images: t.arg({ type: [ImageInputType], required: true }),
      replace: t.arg.boolean({
        defaultValue: true,
        description: 'If false, a key that holds other bytes fails with KEY_TAKEN, unless `keepBoth`.',
      }),
      keepBoth: t.arg.boolean({
        defaultValue: false,
        description:
          'With `replace: false`, other bytes are added under a numbered key, such as `1 (2).jpg`.',
      }),
      keyPrefix: t.arg.string({ description: 'Goes before each key, and is no part of a folder label.' }),
      labelsFromFolders: t.arg.boolean({
        defaultValue: false,
        description: 'Labels each new image with the folder in its key.',
      }),
    },
    async resolve(_, { collection: name, images, replace, keepBoth, keyPrefix, labelsFromFolders }, context) {
      const collection = await requireCollection(context, name);
      const options = {
        replace: replace ?? true,
        keepBoth: keepBoth ?? false,
        keyPrefix: parseKeyPrefix(keyPrefix),
        labelsFromFolders: labelsFromFolders ?? false,
        author: getEditor(context).author,
      };
      checkLimit(images.length, LIMITS.imagesPerRequest, 'images a request');
      const inputs = await Promise.all(
        images.map(async ({ base64, ...input }) => ({
          ...input,
          file: await receiveBase64File(context, base64),
        })),
      );
      const outcomes = await putImages(context.services, collection, inputs, options);
      const ids = outcomes.flatMap((result) => (result instanceof KolmoError ? [] : result.image.id));
      await encodeUploads(context.services, collection, ids);
      return outcomes.map((result, index) => ({
        key: images[index].key,
        // GraphQL would throw an error that a resolver returns.
        ...(result instanceof KolmoError
          ? { error: { code: result.code, message: result.message } }
          : result),
      }));
    },
  }),
  setMetadata: t.field({
    authScopes: { role: 'curator' },
    type: EditType,
    description: 'Gives images this metadata. Null clears it.',
    args: {
      collection: t.arg.string({ required: true }),
      images: t.arg({ type: ImageSelectionInput, required: true }),
      metadata: t.arg({ type: 'JSON' }),
      expectedMetadata: t.arg({
        type: 'JSON',
        description: 'Fails with CONFLICT unless each image has this metadata.',
      }),
      merge: t.arg.boolean({
        defaultValue: false,
        description: 'Sets only the fields of the given object, and removes those that are null in it.',
      }),
    },
    resolve: (_, { collection, images, metadata, merge, expectedMetadata }, context) =>
      resolveEdit(context, collection, (found) =>
        setMetadata(found, images, metadata, merge ?? false, expectedMetadata),
      ),
  }),
}));
