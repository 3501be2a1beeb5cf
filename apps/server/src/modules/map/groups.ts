/** Divides a map's points into the groups that it colours. */
import { KolmoError } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import { LIMITS } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { readMatchingIds } from '../images/filter-repository.js';
import { getReview } from '../suggestions/suggestions.js';
import { readFacetMembers, readPoints, type MapScope } from './repository.js';

export const GROUPINGS = ['LABEL', 'SUGGESTION', 'ISSUE', 'METADATA'] as const;

export interface Grouping {
  by: (typeof GROUPINGS)[number];
  path?: string[] | null;
}

export interface GroupedPoints {
  points: Float32Array;
  /** For each point, 1 plus the index of its group, or 0 if it has none. */
  groupNumbers: Uint16Array;
  groups: { value: string; count: number }[];
}

interface Members {
  value: string;
  ids: ArrayLike<number>;
}

/** With fewer than two labels there are no suggestions. */
async function listSuggestedMembers(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
): Promise<Members[]> {
  const review = await getReview(services, collection).catch((error: unknown) => {
    if (!(error instanceof KolmoError && error.code === 'TOO_FEW_LABELS')) throw error;
  });
  if (!review) return [];
  const members = review.names.map((value) => ({ value, ids: [] as number[] }));
  for (const { id, label, isUnknown } of review.suggestions) if (!isUnknown) members[label].ids.push(id);
  return members.sort((a, b) => b.ids.length - a.ids.length).slice(0, LIMITS.pageSize);
}

async function listMembers(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
  scope: MapScope,
  { by, path }: Grouping,
): Promise<Members[]> {
  if (by === 'SUGGESTION') return listSuggestedMembers(services, collection);
  const members = await readFacetMembers(services.db, scope, { by, path, limit: LIMITS.pageSize });
  if (by !== 'ISSUE') return members;
  return [
    { value: 'OUTLIER', ids: await readMatchingIds(services.db, collection.id, { outlier: true }) },
    ...members,
  ];
}

/** A point that is in several groups counts in each, and gets the number of the last. */
export async function readGroupedPoints(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
  scope: MapScope,
  grouping?: Grouping | null,
): Promise<GroupedPoints> {
  const [{ ids, points }, memberLists] = await Promise.all([
    readPoints(services.db, scope),
    grouping ? listMembers(services, collection, scope, grouping) : [],
  ]);
  const indicesById = new Map<number, number>();
  if (memberLists.length > 0) ids.forEach((id, index) => indicesById.set(id, index));
  const groupNumbers = new Uint16Array(ids.length);
  const groups: GroupedPoints['groups'] = [];
  for (const members of memberLists) {
    const indices = Int32Array.from(members.ids)
      .map((id) => indicesById.get(id) ?? -1)
      .filter((index) => index >= 0);
    if (indices.length === 0) continue;
    groups.push({ value: members.value, count: indices.length });
    for (const index of indices) groupNumbers[index] = groups.length;
  }
  return { points, groupNumbers, groups };
}
