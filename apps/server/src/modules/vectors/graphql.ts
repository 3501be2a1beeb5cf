import { DEFAULT_VECTOR_SET, unpackFloats, type VectorEncoder, type VectorMetric } from '@kolmo/distance';
import { encoders } from '@kolmo/distance/measure-files';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { decodeBase64 } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { requireCollection } from '../collections/lookup.js';
import {
  deleteVectorSet,
  getMetric,
  listVectorSets,
  openWritableSet,
  parseSetName,
  parseVector,
  selectVectorSet,
  setVectorMetric,
  storeVectors,
  type VectorSet,
} from '../features/vector-repository.js';
import { ImageType } from '../images/graphql.js';
import { requireImage } from '../images/repository.js';
import { JobType } from '../jobs/graphql.js';
import { startEncoding } from './encode-job.js';
import { importVectors, type VectorImport } from './import-vectors.js';
import { putVectors } from './put-vectors.js';
import { countVectors } from './repository.js';
import { createSet, readImageVectors } from './sets.js';

const VectorMetricType = builder.enumType('VectorMetric', {
  values: { EUCLIDEAN: { value: 'euclidean' }, COSINE: { value: 'cosine' } } satisfies Record<
    string,
    { value: VectorMetric }
  >,
});

const VectorSetType = builder.objectRef<VectorSet>('VectorSet').implement({
  fields: (t) => ({
    name: t.exposeString('name'),
    dimensions: t.exposeInt('dimensions'),
    metric: t.field({
      type: VectorMetricType,
      description: 'What the measure `vector` uses when it names no metric.',
      resolve: getMetric,
    }),
    encoder: t.exposeString('encoder', { nullable: true, description: 'Null if you supply the vectors.' }),
    imageCount: t.int({ resolve: (set, _, { services }) => countVectors(services.db.prisma, set) }),
  }),
});

const VectorEncoderType = builder.objectRef<VectorEncoder>('VectorEncoder').implement({
  fields: (t) => ({ name: t.exposeString('name'), dimensions: t.exposeInt('dimensions') }),
});

const VectorImportType = builder.objectRef<VectorImport>('VectorImport').implement({
  fields: (t) => ({
    vectorSet: t.expose('vectorSet', { type: VectorSetType }),
    imported: t.exposeInt('imported'),
    replaced: t.exposeInt('replaced', {
      description: 'How many of the imported vectors replaced a different one.',
    }),
    unknownKeys: t.exposeStringList('unknownKeys', {
      description: 'The rows that name no image. They were left out.',
    }),
  }),
});

const KeyedVectorInput = builder.inputType('KeyedVector', {
  fields: (t) => ({ key: t.string({ required: true }), vector: t.floatList({ required: true }) }),
});

const setArgs = builder.args((t) => ({
  collection: t.string({ required: true }),
  set: t.string({ defaultValue: DEFAULT_VECTOR_SET }),
}));

const loadImageVector = batched(readImageVectors);

builder.objectField(ImageType, 'vector', (t) =>
  t.floatList({
    nullable: true,
    description: 'Null if the image has none in this set.',
    args: { set: t.arg.string({ defaultValue: DEFAULT_VECTOR_SET }) },
    async resolve({ id, collectionId }, { set }, context) {
      const bytes = await loadImageVector(context, { id, collectionId, setName: parseSetName(set) });
      return bytes && [...unpackFloats(bytes)];
    },
  }),
);

builder.queryFields((t) => ({
  vectorSets: t.field({
    authScopes: { role: 'reader' },
    type: [VectorSetType],
    description: "The collection's vector sets, by name.",
    args: { collection: t.arg.string({ required: true }) },
    resolve: async (_, { collection }, context) =>
      listVectorSets(context.services.db.prisma, (await requireCollection(context, collection)).id),
  }),
  vectorEncoders: t.field({
    authScopes: { role: 'reader' },
    type: [VectorEncoderType],
    description: "The encoders that the server's measure files declare.",
    resolve: () => [...encoders.values()],
  }),
}));

builder.mutationFields((t) => ({
  createVectorSet: t.field({
    authScopes: { role: 'curator' },
    type: VectorSetType,
    description: 'Creates an empty set. With an `encoder`, a job computes its vectors.',
    args: {
      ...setArgs,
      dimensions: t.arg.int({ description: 'Required without an `encoder`.' }),
      metric: t.arg({ type: VectorMetricType, description: "Omitted, the encoder's, or else EUCLIDEAN." }),
      encoder: t.arg.string(),
    },
    resolve: async (_, { collection, set, ...options }, context) =>
      createSet(context.services, await requireCollection(context, collection), parseSetName(set), options),
  }),
  setVectorMetric: t.field({
    authScopes: { role: 'curator' },
    type: VectorSetType,
    description: "Changes a set's metric. Its vectors stay as they are.",
    args: { ...setArgs, metric: t.arg({ type: VectorMetricType, required: true }) },
    async resolve(_, { collection, set, metric }, context) {
      const { id } = await requireCollection(context, collection);
      return context.services.indexes.write(id, async (change) =>
        setVectorMetric(
          change,
          selectVectorSet(await listVectorSets(change.tx, id), parseSetName(set)),
          metric,
        ),
      );
    },
  }),
  startEncoding: t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description: "Computes the vectors that an encoder's set lacks, as a job.",
    args: setArgs,
    async resolve(_, args, context) {
      const { id } = await requireCollection(context, args.collection);
      const set = selectVectorSet(
        await listVectorSets(context.services.db.prisma, id),
        parseSetName(args.set),
      );
      if (set.encoder === null)
        throw invalidInput(`Vector set "${set.name}" has no encoder. Import its vectors.`);
      return startEncoding(context.services, set);
    },
  }),
  putVector: t.field({
    authScopes: { role: 'curator' },
    type: ImageType,
    description:
      "Adds or replaces an image's vector. A set's first vector creates the set, and fixes its length.",
    args: { ...setArgs, key: t.arg.string({ required: true }), vector: t.arg.floatList({ required: true }) },
    async resolve(_, { collection: name, set, key, vector: values }, context) {
      const { db, indexes } = context.services;
      const collection = await requireCollection(context, name);
      const image = await requireImage(db, collection, key);
      const [setName, vector] = [parseSetName(set), parseVector(values)];
      await indexes.write(collection.id, async (change) =>
        storeVectors(change, await openWritableSet(change, setName, vector.length), [
          { imageId: image.id, vector },
        ]),
      );
      return image;
    },
  }),
  putVectors: t.int({
    authScopes: { role: 'curator' },
    description: `Like putVector, for up to ${LIMITS.imagesPerRequest} images. It stores all or none, and returns their number.`,
    args: { ...setArgs, vectors: t.arg({ type: [KeyedVectorInput], required: true }) },
    async resolve(_, { collection, set, vectors }, context) {
      const found = await requireCollection(context, collection);
      checkLimit(vectors.length, LIMITS.imagesPerRequest, 'images a request');
      await putVectors(context.services, found, parseSetName(set), vectors);
      return vectors.length;
    },
  }),
  importVectors: t.field({
    authScopes: { role: 'curator' },
    type: VectorImportType,
    description: 'Reads vectors from a table (a key, then numbers, in each row) or an NPY file.',
    args: {
      ...setArgs,
      fileName: t.arg.string({ required: true, description: 'Names the file in errors.' }),
      base64: t.arg.string({ required: true }),
      keys: t.arg.stringList({ description: "Each row's image. An NPY file needs it." }),
      metric: t.arg({ type: VectorMetricType, description: "Sets the set's metric." }),
      overwrite: t.arg.boolean({
        defaultValue: false,
        description: 'If false, an import that would change stored vectors fails with CONFLICT.',
      }),
    },
    async resolve(_, { collection: name, set, fileName, base64, keys, metric, overwrite }, context) {
      const collection = await requireCollection(context, name);
      const file = { name: fileName, bytes: decodeBase64(base64), keys };
      return importVectors(context.services, collection, file, {
        setName: parseSetName(set),
        metric,
        overwrite,
      });
    },
  }),
  deleteVectors: t.boolean({
    authScopes: { role: 'curator' },
    description: 'Deletes a set with all its vectors. False if there was no such set.',
    args: setArgs,
    async resolve(_, { collection, set }, context) {
      const { id } = await requireCollection(context, collection);
      return context.services.indexes.write(id, (change) => deleteVectorSet(change, parseSetName(set)));
    },
  }),
}));
