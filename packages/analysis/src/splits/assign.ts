/** Divides images among splits, such as training and test, so that related images are never apart. No I/O. */
import { hash as digest } from 'node:crypto';
import { KolmoError } from '@kolmo/core';
import { createLinks, findComponents } from '../duplicates/graph.js';

export const MAX_SPLIT_COUNT = 20;

export interface SplitImage {
  readonly id: number;
  readonly hash: string;
  readonly labels: readonly string[];
}

export interface SplitOptions {
  /** Their sum need not be 1. */
  readonly ratios: readonly number[];
  readonly seed?: number;
}

export function checkRatios(ratios: readonly number[]): void {
  if (
    ratios.length >= 2 &&
    ratios.length <= MAX_SPLIT_COUNT &&
    ratios.every((ratio) => ratio > 0 && ratio < Infinity)
  )
    return;
  throw new KolmoError(
    'INVALID_OPTION',
    `Expected 2 to ${MAX_SPLIT_COUNT} positive ratios, such as 0.8 and 0.2, but received ${ratios.join(', ') || 'none'}.`,
  );
}

export function getDefaultSplitNames(count: number): string[] {
  if (count <= 3)
    return ['train', 'validation', 'test'].filter((name) => count === 3 || name !== 'validation');
  return Array.from({ length: count }, (_, index) => `fold ${index + 1}`);
}

/** The sets of images that equal content or `relatedIds` connect, directly or through others. Most have one image. */
export function findRelatedSets<Image extends Pick<SplitImage, 'id' | 'hash'>>(
  images: readonly Image[],
  relatedIds: readonly (readonly number[])[],
): Image[][] {
  const byId = new Map(images.map((image) => [image.id, image]));
  const identicalIds = [...Map.groupBy(images, ({ hash }) => hash).values()].map((same) =>
    same.map(({ id }) => id),
  );
  const pairs = [...relatedIds, ...identicalIds].flatMap((ids) =>
    ids.slice(1).map((id): [number, number] => [ids[0], id]),
  );
  return findComponents([...byId.keys()], createLinks(pairs)).map((ids) => ids.map((id) => byId.get(id)!));
}

/**
 * Each related set, the largest first and otherwise in seeded order, goes to the split that lacks most of its share
 * of the set's labels. The result depends on the contents, and not on their ids or order.
 */
export function assignSplits<Image extends SplitImage>(
  images: readonly Image[],
  relatedIds: readonly (readonly number[])[],
  { ratios, seed = 1 }: SplitOptions,
): Image[][] {
  checkRatios(ratios);
  const ratioSum = ratios.reduce((sum, ratio) => sum + ratio);
  // Unlabelled images are a class of their own. The last stratum counts all images, and breaks ties.
  const [unlabelled, all] = [Symbol('unlabelled'), Symbol('all')];
  const getStrata = ({ labels }: SplitImage): (string | symbol)[] => [
    ...(labels.length > 0 ? labels : [unlabelled]),
    all,
  ];
  const deficits = new Map<string | symbol, number[]>();
  const sets = findRelatedSets(images, relatedIds)
    .map((members) => ({
      members,
      rank: digest(
        'sha256',
        `${seed} ${members.reduce((min, { hash }) => (hash < min ? hash : min), members[0].hash)}`,
      ),
    }))
    .sort((a, b) => b.members.length - a.members.length || (a.rank < b.rank ? -1 : 1));
  for (const stratum of images.flatMap(getStrata)) {
    const values = deficits.getOrInsertComputed(stratum, () => ratios.map(() => 0));
    ratios.forEach((ratio, split) => (values[split] += ratio / ratioSum));
  }
  const splits = ratios.map((): Image[] => []);
  for (const { members } of sets) {
    const strata = members.flatMap(getStrata);
    const needs = ratios.map((_, split) =>
      strata.reduce(
        (sum, stratum) => sum + deficits.get(stratum)![split] / (stratum === all ? images.length : 1),
        0,
      ),
    );
    const split = needs.indexOf(Math.max(...needs));
    for (const stratum of strata) deficits.get(stratum)![split]--;
    for (const member of members) splits[split].push(member);
  }
  return splits.map((members) => members.sort((a, b) => a.id - b.id));
}

/** The related sets that have images in more than one split. An image with no split is ignored. */
export function findLeaks<Image extends Pick<SplitImage, 'id' | 'hash'>>(
  images: readonly Image[],
  relatedIds: readonly (readonly number[])[],
  getSplit: (image: Image) => string | undefined,
): Image[][] {
  return findRelatedSets(images, relatedIds)
    .map((members) => members.filter((image) => getSplit(image) !== undefined))
    .filter((members) => new Set(members.map(getSplit)).size > 1);
}
