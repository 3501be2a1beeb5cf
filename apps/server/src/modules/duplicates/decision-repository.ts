/** Stores groups and decisions, and keeps each group's review state consistent with both. */
import { KolmoError, splitIntoBatches, TimeSlicer } from '@kolmo/core';
import type {
  Duplicate,
  DuplicateDecision,
  DuplicateState,
  DuplicateVerdict,
} from '../../generated/prisma/client.js';
import { records } from '../../platform/database/bulk.js';
import type { Database, Transaction } from '../../platform/database/database.js';
import type { Image } from '../images/repository.js';
import { replayDecisions, type ReviewState } from './review-state.js';
import { INSERT_BATCH_SIZE } from './variant-repository.js';

/** The content hashes of a group, the keeper first. */
export type FoundGroup = readonly Pick<Duplicate, 'hash' | 'distance'>[];

/** Serialises the scans and decisions of one collection until the transaction ends. */
async function lockDecisions(tx: Transaction, collectionId: number): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('duplicates'), ${collectionId}::int)`;
}

/** Computes the review state of each group's contents. */
async function computeReviewStates(
  tx: Transaction,
  collectionId: number,
  groups: readonly string[][],
): Promise<ReviewState[][]> {
  const groupsByHash = new Map(groups.flatMap((hashes, group) => hashes.map((hash) => [hash, group])));
  // One group is looked up; for many, reading every decision is quicker than comparing long lists.
  const hashes = groups.length === 1 ? { hasSome: groups[0] } : undefined;
  const decisions = groups.map((): DuplicateDecision[] => []);
  for (const decision of await tx.duplicateDecision.findMany({
    where: { collectionId, hashes },
    orderBy: { id: 'asc' },
  })) {
    for (const group of new Set(decision.hashes.flatMap((hash) => groupsByHash.get(hash) ?? [])))
      decisions[group].push(decision);
  }
  return new TimeSlicer().map(groups, (members, group) => replayDecisions(members, decisions[group]));
}

/** Replaces the stored groups with those of a new scan. */
export async function replaceGroups(
  tx: Transaction,
  collectionId: number,
  groups: readonly FoundGroup[],
): Promise<void> {
  await lockDecisions(tx, collectionId);
  const judged = await computeReviewStates(
    tx,
    collectionId,
    groups.map((group) => group.map(({ hash }) => hash)),
  );
  const rows = groups
    .flatMap((group, index) =>
      group.map(({ distance }, member) => ({ ...judged[index][member], keeper: group[0].hash, distance })),
    )
    .map((row, position) => ({ ...row, place: position }));
  await tx.duplicate.deleteMany({ where: { collectionId } });
  for (const batch of splitIntoBatches(rows, INSERT_BATCH_SIZE)) {
    await tx.$executeRaw`
      INSERT INTO "Duplicate" ("collectionId", hash, keeper, place, distance, state, "keptImageId")
      SELECT ${collectionId}, r.* FROM ${records(batch, 'hash text, keeper text, place int, distance float8, state "DuplicateState", "keptImageId" int')}`;
  }
}

/** The content hashes of each group that contains one of `hashes`. */
async function findGroupsContaining(
  tx: Transaction,
  collectionId: number,
  hashes: readonly string[],
): Promise<string[][]> {
  const groups = await tx.$queryRaw<{ hashes: string[] }[]>`
    SELECT array_agg(hash ORDER BY place) AS hashes FROM "Duplicate"
    WHERE "collectionId" = ${collectionId} AND keeper IN
      (SELECT keeper FROM "Duplicate" WHERE "collectionId" = ${collectionId} AND hash = ANY (${hashes}::text[]))
    GROUP BY keeper`;
  return groups.map(({ hashes }) => hashes);
}

async function updateReviewStates(
  tx: Transaction,
  { collectionId, hashes }: DuplicateDecision,
): Promise<void> {
  const judged = await computeReviewStates(
    tx,
    collectionId,
    await findGroupsContaining(tx, collectionId, hashes),
  );
  await tx.$executeRaw`
    UPDATE "Duplicate" d SET state = r.state, "keptImageId" = r."keptImageId"
    FROM ${records(judged.flat(), 'hash text, state "DuplicateState", "keptImageId" int')}
    WHERE d."collectionId" = ${collectionId} AND d.hash = r.hash`;
}

/** Decides about the group of an image. Throws CONFLICT if the group is not in `expectedState`. */
export function recordDecision(
  db: Database,
  image: Image,
  requested: DuplicateVerdict,
  expectedState?: DuplicateState | null,
): Promise<DuplicateDecision> {
  const { collectionId, hash, id: imageId } = image;
  return db.prisma.$transaction(async (tx) => {
    await lockDecisions(tx, collectionId);
    const members = await tx.$queryRaw<(ReviewState & { imageIds: number[] })[]>`
      SELECT hash, state::text,
        ARRAY(SELECT id FROM "Image" i WHERE i."collectionId" = d."collectionId" AND i.hash = d.hash) AS "imageIds"
      FROM "Duplicate" d WHERE "collectionId" = ${collectionId}
        AND keeper = (SELECT keeper FROM "Duplicate" WHERE "collectionId" = ${collectionId} AND hash = ${hash})
      ORDER BY place`;
    if (members.length === 0) {
      throw new KolmoError(
        'NOT_A_DUPLICATE',
        `The latest scan put "${image.key}" in no group. Run findDuplicates first.`,
      );
    }
    const [keeper] = members;
    if (expectedState && keeper.state !== expectedState) {
      const message = `Someone decided about the group of "${image.key}" first: it is ${keeper.state.toLowerCase()}. Nothing was changed.`;
      throw new KolmoError('CONFLICT', message);
    }
    // Only REOPEN applies to members that were dismissed earlier.
    const shown = members.filter(
      (item) => requested === 'REOPEN' || item.state === keeper.state || item.hash === hash,
    );
    const filesLeft = shown.reduce((sum, item) => sum + (item.hash === hash ? 0 : item.imageIds.length), 0);
    // Without its keeper, or with one file, no group is left.
    const verdict =
      requested === 'DISMISS' && (hash === keeper.hash || filesLeft < 2) ? 'DISMISS_GROUP' : requested;
    const hashes = shown.map((item) => item.hash);
    const imageIds = shown.flatMap((item) => item.imageIds);
    const data = { collectionId, verdict, hashes, imageIds, hash, imageId };
    const decision = await tx.duplicateDecision.create({ data });
    await updateReviewStates(tx, decision);
    return decision;
  });
}

export function undoDecision(db: Database, collectionId: number, id: number): Promise<DuplicateDecision> {
  return db.prisma.$transaction(async (tx) => {
    await lockDecisions(tx, collectionId);
    const decision = await tx.duplicateDecision.findFirst({ where: { id, collectionId } });
    if (!decision) {
      throw new KolmoError(
        'UNKNOWN_DECISION',
        'This collection has no such decision. It may be undone already.',
      );
    }
    await tx.duplicateDecision.delete({ where: { id } });
    await updateReviewStates(tx, decision);
    return decision;
  });
}
