/** The CSV from which users delete files, so each row is checked against the file as it is now. */
import { TimeSlicer } from '@kolmo/core';
import { writeCsv } from '@kolmo/tables';
import type { DuplicateDecision } from '../../generated/prisma/client.js';
import { defineDownload } from '../collections/file-routes.js';
import { readCopies, type DuplicateMember } from './group-repository.js';
import { findPresentFiles } from './presence.js';

const CSV_HEADER = ['group', 'file', 'role', 'reviewed', 'distance', 'width', 'height', 'bytes'];

/** The members to list, the keeper first; none if no safe advice is left. `members` are in order of preference. */
function selectListedMembers(
  members: readonly DuplicateMember[],
  presentIds: ReadonlySet<number>,
): DuplicateMember[] {
  const paths = new Set<string>();
  // Two keys can name one file, which must not be listed as a copy of itself.
  const present = members.filter(
    ({ id, path }) => presentIds.has(id) && (path === null || (!paths.has(path) && paths.add(path))),
  );
  if (present.length < 2) return [];
  // The others are known to be copies only of the scan's keeper and of the user's choice.
  const [{ hash, keeper, keptImageId }] = present;
  return hash === keeper || keptImageId !== null ? present : [];
}

function isCovered({ hashes, imageIds }: DuplicateDecision, { id, hash }: DuplicateMember): boolean {
  return hashes.includes(hash) && (imageIds.length === 0 || imageIds.includes(id));
}

export const duplicatesRoute = defineDownload(
  'duplicates.csv',
  { role: 'reader' },
  async ({ context, collection }) => {
    const { db, backgroundAnalyser } = context.services;
    const timeSlicer = new TimeSlicer(context.signal);
    const members = await readCopies(db, collection.id);
    const presentIds = await findPresentFiles(backgroundAnalyser, members, context.signal);
    const decisions = await db.prisma.duplicateDecision.findMany({
      where: { collectionId: collection.id, verdict: 'KEEP' },
      orderBy: { id: 'asc' },
    });
    const latestDecisions = new Map(decisions.map((decision) => [decision.imageId, decision]));

    const rows = [CSV_HEADER] as (string | number)[][];
    let groupNumber = 0;
    await timeSlicer.forEach(Map.groupBy(members, ({ keeper }) => keeper).values(), (group) => {
      const listed = selectListedMembers(group, presentIds);
      if (listed.length === 0) return;
      groupNumber++;
      const [keeper] = listed;
      const isChosen = keeper.groupState === 'KEPT' && keeper.keptImageId === keeper.id;
      const decision = isChosen ? latestDecisions.get(keeper.id) : undefined;
      for (const member of listed) {
        rows.push([
          groupNumber,
          member.key,
          // A decision may have chosen the JPEG of a raw file, which cannot replace it.
          member === keeper || (member.format === 'raw' && member.hash !== keeper.hash) ? 'keep' : 'copy',
          decision && isCovered(decision, member) ? 'yes' : 'no',
          Number(member.distance.toFixed(4)),
          member.width,
          member.height,
          member.byteSize,
        ]);
      }
    });
    return {
      name: `${collection.name} duplicates.csv`,
      type: 'text/csv; charset=utf-8',
      body: await writeCsv(rows, timeSlicer),
    };
  },
);
