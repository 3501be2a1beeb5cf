import type { ImageIssue } from '@kolmo/analysis/audit';
import type { Collection, Inspection } from '../../generated/prisma/client.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { CollectionType } from '../collections/graphql.js';
import { ImageIssueType } from '../images/attribute-graphql.js';
import { ImageType } from '../images/graphql.js';
import { countImages, type Image } from '../images/repository.js';
import { prepareAudit } from './audit-job.js';
import { countFindings, readInspections, type AuditCounts } from './repository.js';

const loadInspection = batched(
  async (services, images: readonly Image[]): Promise<(Inspection | undefined)[]> => {
    const where = { id: { in: [...new Set(images.map(({ collectionId }) => collectionId))] } };
    for (const collection of await services.db.prisma.collection.findMany({ where }))
      await prepareAudit(services, collection);
    const inspections = await readInspections(
      services.db,
      images.map(({ id }) => id),
    );
    return images.map(({ id }) => inspections.get(id));
  },
);

const LocationType = builder.objectRef<{ latitude: number; longitude: number }>('Location').implement({
  description: 'In degrees, positive to the north and the east.',
  fields: (t) => ({ latitude: t.exposeFloat('latitude'), longitude: t.exposeFloat('longitude') }),
});

const SCORE_DESCRIPTIONS = {
  sharpness:
    'The amplitude of fine detail over that of coarser detail: about 0.3 if blurred, and 0.6 if sharp.',
  brightness: 'The mean luma, from 0 to 1.',
  information: 'The entropy of the luma, from 0 to 8 bits.',
  outlierScore: 'From 0 to 1: how unlike its nearest neighbours it is.',
};

for (const [name, description] of Object.entries(SCORE_DESCRIPTIONS)) {
  builder.objectField(ImageType, name, (t) =>
    t.float({
      nullable: true,
      description,
      resolve: async (image, _, context) =>
        (await loadInspection(context, image))?.[name as keyof typeof SCORE_DESCRIPTIONS],
    }),
  );
}

builder.objectFields(ImageType, (t) => ({
  issues: t.field({
    type: [ImageIssueType],
    nullable: true,
    description: 'Null until the image has been audited, and so are its scores.',
    resolve: async (image, _, context) =>
      (await loadInspection(context, image))?.issues as ImageIssue[] | undefined,
  }),
  capturedAt: t.string({
    nullable: true,
    description: "From EXIF: the camera's local time, such as `2024-05-06T14:30:00`.",
    resolve: async (image, _, context) => (await loadInspection(context, image))?.capturedAt,
  }),
  camera: t.string({
    nullable: true,
    resolve: async (image, _, context) => (await loadInspection(context, image))?.camera,
  }),
  location: t.field({
    type: LocationType,
    nullable: true,
    description: "From EXIF. Null for a reader's key.",
    async resolve(image, _, context) {
      if (!context.viewer || context.viewer.role === 'reader') return null;
      const { latitude = null, longitude = null } = (await loadInspection(context, image)) ?? {};
      return latitude === null || longitude === null ? null : { latitude, longitude };
    },
  }),
}));

const IssueCountType = builder.objectRef<AuditCounts['issues'][number]>('IssueCount').implement({
  fields: (t) => ({ issue: t.expose('issue', { type: ImageIssueType }), count: t.exposeInt('count') }),
});

const AuditType = builder.objectRef<AuditCounts & { collection: Collection }>('Audit').implement({
  description: 'Each count has a condition of `ImageFilter` that lists its images.',
  fields: (t) => ({
    auditedCount: t.exposeInt('auditedCount', {
      description: 'Less than `imageCount` while an audit job runs, and where a file could not be read.',
    }),
    issues: t.expose('issues', { type: [IssueCountType] }),
    outlierCount: t.exposeInt('outlierCount'),
    conflictCount: t.int({
      description: 'The images that have a copy with other labels.',
      resolve: ({ collection }, _, { services }) =>
        countImages(services.db, collection, { conflictingLabels: true }),
    }),
  }),
});

builder.objectField(CollectionType, 'audit', (t) =>
  t.field({
    type: AuditType,
    async resolve(collection, _, { services }) {
      await prepareAudit(services, collection);
      return { ...(await countFindings(services.db, collection.id)), collection };
    },
  }),
);
