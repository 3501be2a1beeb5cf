import { DuplicateState, type DuplicateDecision } from '../../generated/prisma/client.js';
import { parseId } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import {
  definePageType,
  parseCursor,
  parseOffset,
  parsePageSize,
  toPage,
} from '../../platform/graphql/paging.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { ImageType } from '../images/graphql.js';
import { readImagesById, requireImage, type Image } from '../images/repository.js';
import { JobType } from '../jobs/graphql.js';
import { recordDecision, undoDecision } from './decision-repository.js';
import {
  countGroups,
  readGroups,
  readMembers,
  type DuplicateGroupRow,
  type DuplicateMember,
} from './group-repository.js';
import { findLatestScan, startDuplicateScan } from './scan-job.js';

type GroupView = DuplicateMember & { image: Image };

const loadMembers = batched(
  async ({ db }, request: readonly { group: DuplicateGroupRow; first: number; offset: number }[]) => {
    const found = new Map<string, GroupView[]>();
    const getName = ({ collectionId, keeper }: DuplicateGroupRow | DuplicateMember, range: string): string =>
      `${collectionId} ${keeper} ${range}`;
    const getRange = ({ first, offset }: (typeof request)[0]): string => `${first} ${offset}`;
    for (const [range, { first, offset }] of new Map(request.map((item) => [getRange(item), item]))) {
      const groups = request.filter((item) => getRange(item) === range).map(({ group }) => group);
      const members = await readMembers(db, groups, first, offset);
      const images = await readImagesById(
        db,
        members.map(({ id }) => id),
      );
      for (const group of groups) found.set(getName(group, range), []);
      for (const member of members) {
        const image = images.get(member.id);
        if (image) found.get(getName(member, range))?.push({ ...member, image });
      }
    }
    return request.map((item) => found.get(getName(item.group, getRange(item))) ?? []);
  },
);

const StateType = builder.enumType('DuplicateState', { values: Object.values(DuplicateState) });

const VerdictType = builder.enumType('DuplicateVerdict', {
  values: {
    KEEP: { description: 'This is the image to keep, and the others of its group are its copies.' },
    DISMISS: {
      description: 'This image is no copy of the others. For the best original, it dismisses the group.',
    },
    DISMISS_GROUP: { description: 'No two images of its group are copies.' },
    REOPEN: { description: 'Its group is open again, with all its members.' },
  },
});

const MemberType = builder.objectRef<GroupView>('DuplicateMember').implement({
  fields: (t) => ({
    image: t.expose('image', { type: ImageType }),
    distance: t.exposeFloat('distance', {
      description: "From the group's best original, under the measure `copy`.",
    }),
    kept: t.exposeBoolean('kept', {
      description: 'The image to keep: the best original, until a decision names another.',
    }),
    dismissed: t.exposeBoolean('dismissed', {
      description: 'It was dismissed from a group that goes on without it.',
    }),
  }),
});

const GroupType = builder.objectRef<DuplicateGroupRow>('DuplicateGroup').implement({
  description:
    'Images that are each a copy of the best original among them, judged by real detail, colour and framing.',
  fields: (t) => ({
    id: t.exposeID('keeper', { description: 'The hash of the best original.' }),
    state: t.expose('state', { type: StateType }),
    imageCount: t.exposeInt('imageCount'),
    members: t.field({
      type: [MemberType],
      description: 'The image to keep comes first.',
      args: { first: t.arg.int({ defaultValue: 20 }), offset: t.arg.int({ defaultValue: 0 }) },
      resolve(group, { first, offset }, context) {
        return loadMembers(context, { group, first: parsePageSize(first), offset: parseOffset(offset) });
      },
    }),
  }),
});

const GroupPageType = definePageType(GroupType);

const CountsType = builder.objectRef<Record<DuplicateState, number>>('DuplicateCounts').implement({
  description: 'How many groups are in each state.',
  fields: (t) => ({
    open: t.exposeInt('OPEN'),
    kept: t.exposeInt('KEPT'),
    dismissed: t.exposeInt('DISMISSED'),
  }),
});

const loadImageKey = batched(async ({ db }, ids: readonly number[]) => {
  const images = await readImagesById(db, ids);
  return ids.map((id) => images.get(id)?.key);
});

const DecisionType = builder.objectRef<DuplicateDecision>('DuplicateDecision').implement({
  fields: (t) => ({
    id: t.exposeID('id'),
    verdict: t.expose('verdict', { type: VerdictType }),
    key: t.string({
      nullable: true,
      description: 'Of the image that it was made for. Null if that image has been deleted.',
      resolve: ({ imageId }, _, context) => loadImageKey(context, imageId),
    }),
  }),
});

const DecisionPageType = definePageType(DecisionType);

builder.objectFields(CollectionType, (t) => ({
  duplicateScan: t.field({
    type: JobType,
    nullable: true,
    description: 'The latest job of `findDuplicates`.',
    resolve: ({ id }, _, { services }) => findLatestScan(services, id),
  }),
  duplicateDecisions: t.field({
    type: DecisionPageType,
    description: 'Newest first.',
    args: { first: t.arg.int({ defaultValue: 50 }), after: t.arg.string() },
    async resolve({ id: collectionId }, { first, after }, { services }) {
      const [size, position] = [parsePageSize(first), parseCursor(after)];
      const where = { collectionId, id: position ? { lt: parseId(position) } : undefined };
      const rows = await services.db.prisma.duplicateDecision.findMany({
        where,
        orderBy: { id: 'desc' },
        take: size + 1,
      });
      return toPage(rows, size, ({ id }) => String(id));
    },
  }),
  duplicateCounts: t.field({
    type: CountsType,
    resolve: ({ id }, _, { services }) => countGroups(services.db, id),
  }),
  duplicates: t.field({
    type: GroupPageType,
    description: 'The groups that the last finished scan found, the largest first.',
    args: {
      state: t.arg({ type: StateType, defaultValue: 'OPEN' }),
      first: t.arg.int({ defaultValue: 20 }),
      after: t.arg.string(),
    },
    async resolve({ id }, { state, first, after }, { services }) {
      const [size, position] = [parsePageSize(first), parseCursor(after)];
      const query = { state: state ?? 'OPEN', after: position ? parseId(position) : -1, limit: size + 1 };
      return toPage(await readGroups(services.db, id, query), size, ({ place }) => String(place));
    },
  }),
}));

builder.mutationFields((t) => ({
  findDuplicates: t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description:
      'Starts a scan for copies and variants. `Collection.duplicates` and `variants` list what it found, and earlier decisions hold.',
    args: { collection: t.arg.string({ required: true }) },
    resolve: async (_, { collection }, context) =>
      startDuplicateScan(context.services, await requireCollection(context, collection)),
  }),
  decideDuplicates: t.field({
    authScopes: { role: 'curator' },
    type: DecisionType,
    description: 'Records a decision about the group of an image. It deletes no image and no file.',
    args: {
      collection: t.arg.string({ required: true }),
      key: t.arg.string({ required: true }),
      verdict: t.arg({ type: VerdictType, required: true }),
      expectedState: t.arg({
        type: StateType,
        description: 'Fails with CONFLICT if the group is in another state.',
      }),
    },
    async resolve(_, { collection: name, key, verdict, expectedState }, context) {
      const collection = await requireCollection(context, name);
      const image = await requireImage(context.services.db, collection, key);
      return recordDecision(context.services.db, image, verdict, expectedState);
    },
  }),
  undoDuplicateDecision: t.field({
    authScopes: { role: 'curator' },
    type: DecisionType,
    description: 'Takes a decision back.',
    args: { collection: t.arg.string({ required: true }), id: t.arg.id({ required: true }) },
    async resolve(_, { collection, id }, context) {
      return undoDecision(
        context.services.db,
        (await requireCollection(context, collection)).id,
        parseId(id),
      );
    },
  }),
}));
