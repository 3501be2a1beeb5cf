import type { Alignment, Point } from '@kolmo/distance/keypoints';
import { builder } from '../../platform/graphql/builder.js';
import { requireCollection } from '../collections/lookup.js';
import { JobType } from '../jobs/graphql.js';
import { startKeypointJob } from './describe-job.js';

const PointType = builder.objectRef<Point>('Point').implement({
  description: 'In fractions from 0 to 1 of the upright image, from its top left corner.',
  fields: (t) => ({ x: t.exposeFloat('x'), y: t.exposeFloat('y') }),
});

export const AlignmentType = builder.objectRef<Alignment>('Alignment').implement({
  description: 'Where a result and the example show the same thing.',
  fields: (t) => ({
    polygon: t.expose('polygon', {
      type: [PointType],
      description: 'The area that both show, in the result.',
    }),
    examplePolygon: t.expose('examplePolygon', {
      type: [PointType],
      description: 'The same corners in the example. With a `region`, they refer to the whole example too.',
    }),
    inlierCount: t.exposeInt('inlierCount', { description: 'How many keypoints agree with `homography`.' }),
    homography: t.exposeFloatList('homography', {
      description: 'The 3×3 matrix, by rows, that maps a `Point` of the example to the result.',
    }),
  }),
});

builder.mutationField('describeKeypoints', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description:
      'Prepares a collection for the measure `keypoints`, as a job. Otherwise its first such search does.',
    args: { collection: t.arg.string({ required: true }) },
    resolve: async (_, args, context) =>
      startKeypointJob(context.services, await requireCollection(context, args.collection)),
  }),
);
