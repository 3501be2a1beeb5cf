import { findClusters } from '@kolmo/analysis';
import { KolmoError, TimeSlicer } from '@kolmo/core';
import { LRUCache } from 'lru-cache';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { readMatchingIds } from '../images/filter-repository.js';
import { computeSha256 } from '../images/originals.js';
import { openDefaultIndex } from '../search/default-index.js';
import { getCurrentTruth } from '../tuning/classes.js';
import { getReview } from './suggestions.js';

export interface ImageCluster {
  /** The count that was asked for (0 for none), or `new` for a candidate class, and a digest of the members, so it never names other images. */
  id: string;
  /** The most typical first. */
  members: Uint32Array;
}

const DIGEST_DIGITS = 16;
const MAX_RETAINED_BYTES = 32 * 2 ** 20;

/** The members of recent clusters by collection id and cluster id, which outlive a change of the images. */
const retainedMembers = new LRUCache<string, Uint32Array>({
  max: 50 * LIMITS.clusters,
  maxSize: MAX_RETAINED_BYTES,
  sizeCalculation: ({ byteLength }) => byteLength || 1,
});

/** Independent of the order of `ids`. */
export async function digestMembers(ids: Uint32Array): Promise<string> {
  return (await computeSha256(new Uint8Array(ids.toSorted().buffer))).slice(0, DIGEST_DIGITS);
}

/**
 * The unlabelled members of each cluster. The clusters are those of the whole collection, so that naming one
 * leaves the others as they are.
 */
async function computeClusters(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
  count?: number,
): Promise<ImageCluster[]> {
  const { index } = await openDefaultIndex(services, collection);
  const find = async (): Promise<ImageCluster[]> =>
    Promise.all(
      (await findClusters(index, { count, background: true })).map(async ({ ids }) => {
        const id = `${count ?? 0}-${await digestMembers(ids)}`;
        retainedMembers.set(`${collection.id} ${id}`, ids);
        return { id, members: ids };
      }),
    );
  const { classes, digest } = await getCurrentTruth(services.db, index, collection);
  const snapshot = index.getSnapshot();
  return snapshot
    .getCache<ImageCluster[]>('unlabelled clusters', 3)
    .getOrCompute(`${count} ${digest}`, async () => {
      const clusters = await snapshot
        .getCache<ImageCluster[]>('clusters', 3)
        .getOrCompute(String(count), find);
      const timeSlicer = new TimeSlicer();
      const labelled = new Set<number>();
      for (const ids of classes) await timeSlicer.forEach(ids, (id) => labelled.add(id));
      return timeSlicer.map(clusters, ({ id, members }) => ({
        id,
        members: members.filter((image) => !labelled.has(image)),
      }));
    });
}

/** The clusters with unlabelled images, by descending count of those. */
export async function listClusters(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
  count?: number,
): Promise<ImageCluster[]> {
  if (count !== undefined && count < 1)
    throw invalidInput(`Expected 1 to ${LIMITS.clusters} for "count", but received ${count}.`);
  checkLimit(count ?? 0, LIMITS.clusters, 'clusters');
  return (await computeClusters(services, collection, count))
    .filter(({ members }) => members.length > 0)
    .sort((a, b) => b.members.length - a.members.length);
}

const NEW_CLASS_PREFIX = 'new-';

/** Groups of unlabelled images that look alike and fit no label, the largest first. */
export async function listNewClassCandidates(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
): Promise<ImageCluster[]> {
  const { newClasses } = await getReview(services, collection);
  return Promise.all(
    newClasses.map(async (members) => {
      const id = NEW_CLASS_PREFIX + (await digestMembers(members));
      retainedMembers.set(`${collection.id} ${id}`, members);
      return { id, members };
    }),
  );
}

/** The cluster's members that still exist and have no label. Images that were added since do not join it. */
export async function requireCluster(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
  id: string,
): Promise<ImageCluster> {
  const members = retainedMembers.get(`${collection.id} ${id}`);
  if (members) {
    const unlabelledIds = new Set(
      await readMatchingIds(services.db, collection.id, { unlabelled: true }, members),
    );
    return { id, members: members.filter((imageId) => unlabelledIds.has(imageId)) };
  }
  const count = Number(/^(\d+)-/.exec(id)?.[1]);
  let clusters: ImageCluster[] = [];
  if (id.startsWith(NEW_CLASS_PREFIX)) clusters = await listNewClassCandidates(services, collection);
  else if (count <= LIMITS.clusters)
    clusters = await computeClusters(services, collection, count || undefined);
  const found = clusters.find((item) => item.id === id);
  if (found) return found;
  throw new KolmoError(
    'UNKNOWN_CLUSTER',
    `Collection "${collection.name}" has no cluster "${id}". Clusters change with the images, so list them again.`,
  );
}
