import type { Collection, MapLayout } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { prepareAudit } from '../audit/audit-job.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { FacetValueType } from '../gallery/graphql.js';
import { filtersByInspection } from '../images/attribute-repository.js';
import { ImageFilterInput, ImageType } from '../images/graphql.js';
import { withImages, type Image } from '../images/repository.js';
import { JobType } from '../jobs/graphql.js';
import { GROUPINGS, readGroupedPoints, type GroupedPoints } from './groups.js';
import { MAP_JOB_TITLE, mapJob, prepareMap } from './map-job.js';
import { readCellSamples, readPositions, type Position } from './repository.js';

const MIN_CELL_SIZE = 1e-9;

const MapPositionType = builder.objectRef<Position>('MapPosition').implement({
  description: 'From 0 to 1, from the top left corner of the map.',
  fields: (t) => ({ x: t.exposeFloat('x'), y: t.exposeFloat('y') }),
});

const GroupingInput = builder.inputType('MapGrouping', {
  fields: (t) => ({
    by: t.field({
      type: builder.enumType('MapGroupKey', {
        description:
          '`SUGGESTION` groups the unlabelled images by their likely label. `ISSUE` has `OUTLIER` too.',
        values: GROUPINGS,
      }),
      required: true,
    }),
    path: t.stringList({ description: 'With `METADATA`, the field.' }),
  }),
});

function encodeBase64({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  return Buffer.from(buffer, byteOffset, byteLength).toString('base64');
}

const MapPointsType = builder.objectRef<GroupedPoints>('MapPoints').implement({
  description: 'All points at once, as little-endian arrays in base64. Both arrays have the same order.',
  fields: (t) => ({
    coordinates: t.string({
      description: 'x and y of each point, as 32-bit floats.',
      resolve: ({ points }) => encodeBase64(points),
    }),
    groupNumbers: t.string({
      description:
        'For each point, its position in `groups` from 1 on, or 0, as a 16-bit integer. Of several groups it is the last.',
      resolve: ({ groupNumbers }) => encodeBase64(groupNumbers),
    }),
    groups: t.expose('groups', { type: [FacetValueType], description: 'The 1,000 largest at most.' }),
  }),
});

const MapSampleType = builder.objectRef<Position & { image: Image }>('MapSample').implement({
  fields: (t) => ({
    x: t.exposeFloat('x'),
    y: t.exposeFloat('y'),
    image: t.expose('image', { type: ImageType }),
  }),
});

const ImageMapType = builder.objectRef<{ collection: Collection; layout: MapLayout }>('ImageMap').implement({
  description: 'A point for each image, so that similar images lie close together.',
  fields: (t) => ({
    layoutId: t.int({
      description: 'No point moves while this stays the same.',
      resolve: ({ layout }) => layout.id,
    }),
    points: t.field({
      type: MapPointsType,
      args: { filter: t.arg({ type: ImageFilterInput }), grouping: t.arg({ type: GroupingInput }) },
      async resolve({ collection, layout }, { filter, grouping }, { services }) {
        if (grouping?.by === 'ISSUE' || (filter && filtersByInspection(filter)))
          await prepareAudit(services, collection);
        return readGroupedPoints(services, collection, { layout, filter }, grouping);
      },
    }),
    samples: t.field({
      type: [MapSampleType],
      description:
        'The most central image of each cell in a block of a square grid. The cell in column 0 and row 0 starts at the origin.',
      args: {
        cellSize: t.arg.float({ required: true }),
        column: t.arg.int({ required: true }),
        row: t.arg.int({ required: true }),
        columnCount: t.arg.int({ required: true }),
        rowCount: t.arg.int({ required: true }),
        filter: t.arg({ type: ImageFilterInput }),
      },
      async resolve({ collection, layout }, { filter, ...range }, { services }) {
        if (range.cellSize < MIN_CELL_SIZE || range.cellSize > 1)
          throw invalidInput(
            `Expected ${MIN_CELL_SIZE} to 1 for "cellSize", but received ${range.cellSize}.`,
          );
        checkLimit(range.columnCount * range.rowCount, LIMITS.pageSize, 'cells');
        if (filter && filtersByInspection(filter)) await prepareAudit(services, collection);
        return withImages(services.db, await readCellSamples(services.db, { layout, filter }, range));
      },
    }),
  }),
});

builder.objectField(CollectionType, 'map', (t) =>
  t.field({
    type: ImageMapType,
    nullable: true,
    description: 'It is computed when it is first read. Null while a long job does that.',
    async resolve(collection, _, { services }) {
      const layout = await prepareMap(services, collection);
      return layout && { collection, layout };
    },
  }),
);

const loadPosition = batched(async (services, images: readonly Image[]) => {
  const positions = new Map<number, Position>();
  for (const [id, members] of Map.groupBy(images, ({ collectionId }) => collectionId)) {
    const collection = await services.db.prisma.collection.findUnique({ where: { id } });
    const layout = collection && (await prepareMap(services, collection));
    const ids = members.map((image) => image.id);
    for (const [imageId, position] of layout ? await readPositions(services.db, layout, ids) : [])
      positions.set(imageId, position);
  }
  return images.map(({ id }) => positions.get(id));
});

builder.objectField(ImageType, 'mapPosition', (t) =>
  t.field({
    type: MapPositionType,
    nullable: true,
    description: 'Its point in `Collection.map`. Null while a long job computes it.',
    resolve: (image, _, context) => loadPosition(context, image),
  }),
);

builder.mutationField('startMapLayout', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description: 'Lays the map out again from the present images, as a job. Every point may move.',
    args: { collection: t.arg.string({ required: true }) },
    async resolve(_, args, context) {
      const { id: collectionId } = await requireCollection(context, args.collection);
      return context.services.jobs.add(mapJob, {
        collectionId,
        title: MAP_JOB_TITLE,
        input: { replacesLayout: true },
      });
    },
  }),
);
