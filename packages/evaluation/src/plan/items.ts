// Puts the images in an order that content and ground truth alone decide, and renumbers them in it. Samples,
// splits, sums and the ranker's last tie-break all follow that order, so ids, names and file order change nothing.
import { createHash } from 'node:crypto';
import { KolmoError, type TimeSlicer } from '@kolmo/core';
import { append, compareText } from '../util/collections.js';
import type { EvaluationImage, GroundTruth, Protocol } from '../model/setup.js';

/** An image with all that the ground truth and the protocol say of it. */
export interface Item {
  /** Its place in the order, from 1: the only name by which the ranker knows it. */
  id: number;
  /** Its content, and which of the equal files it is. */
  key: string;
  readonly image: EvaluationImage;
  classes: string[];
  /** The classes whose images are relevant to it. */
  seeks: string[];
  /** Its judgements as a query. */
  grades?: Map<Item, number>;
  /** Whether the protocol names it as a query. */
  listed: boolean;
}

export async function orderItems(
  images: readonly EvaluationImage[],
  truth: GroundTruth,
  protocol: Protocol,
  timeSlicer: TimeSlicer,
): Promise<Item[]> {
  const items = await describe(images, truth, protocol, timeSlicer);
  const judgedFor = new Map<Item, string[]>();
  await timeSlicer.forEach(items, (query) =>
    query.grades?.forEach((grade, item) => append(judgedFor, item, `${query.image.hash} ${grade}`)),
  );
  const traits = (item: Item): string => {
    const grades = [...(item.grades ?? [])].map(([{ image }, grade]) => `${image.hash} ${grade}`);
    return JSON.stringify([
      item.classes,
      item.seeks,
      item.listed,
      grades.sort(),
      judgedFor.get(item)?.sort(),
    ]);
  };

  // Many small sorts, because one large one could not pause.
  const buckets = new Map<string, Item[]>();
  await timeSlicer.forEach(items, (item) => append(buckets, item.image.hash.slice(0, 3), item));
  const ordered: Item[] = [];
  await timeSlicer.forEach([...buckets.keys()].sort(), (prefix) => {
    const byHash = new Map<string, Item[]>();
    for (const item of buckets.get(prefix)!) append(byHash, item.image.hash, item);
    for (const hash of [...byHash.keys()].sort()) {
      orderCopies(byHash.get(hash)!, traits).forEach((item, copy) => {
        item.id = ordered.push(item);
        item.key = copy === 0 ? hash.slice(0, 16) : `${hash.slice(0, 16)}-${copy}`;
      });
    }
  });
  return ordered;
}

/**
 * Equal files differ only in their ground truth. Sorting by it would put one class first in every tie, so they
 * are shuffled by its digest. Names decide only among files that are alike in all else.
 */
function orderCopies(copies: Item[], traits: (item: Item) => string): Item[] {
  if (copies.length === 1) return copies;
  const seen = new Map<string, number>();
  return copies
    .sort(
      (a, b) =>
        compareText(a.image.group ?? '', b.image.group ?? '') || compareText(a.image.name, b.image.name),
    )
    .map((item) => {
      const text = traits(item);
      const repeat = seen.get(text) ?? 0;
      seen.set(text, repeat + 1);
      return {
        item,
        digest: createHash('sha256').update(`${item.image.hash} ${repeat} ${text}`).digest('hex'),
      };
    })
    .sort((a, b) => compareText(a.digest, b.digest))
    .map(({ item }) => item);
}

async function describe(
  images: readonly EvaluationImage[],
  truth: GroundTruth,
  protocol: Protocol,
  timeSlicer: TimeSlicer,
): Promise<Item[]> {
  const byId = new Map<number, Item>();
  const items = await timeSlicer.map(images, (image) => {
    const item: Item = { id: 0, key: '', image, classes: [], seeks: [], listed: false };
    byId.set(image.id, item);
    if (truth.relevance === 'groups') return item;
    item.classes = [...new Set(image.labels)].sort();
    if (truth.relevance === 'class' && item.classes.length > 1) item.classes = [item.classes.join(' + ')];
    if (truth.relevance !== 'judgements') item.seeks = item.classes;
    return item;
  });
  const find = (id: number): Item => {
    const item = byId.get(id);
    if (item) return item;
    throw new KolmoError(
      'INVALID_GROUND_TRUTH',
      `The ground truth or protocol names image ${id}, which is not among the images.`,
    );
  };

  if (truth.relevance === 'groups') {
    for (const { name, members, queries = members } of truth.groups) {
      await timeSlicer.forEach([...members, ...queries], (id) => include(find(id).classes, name));
      await timeSlicer.forEach(queries, (id) => include(find(id).seeks, name));
    }
  } else if (truth.relevance === 'judgements') {
    await timeSlicer.forEach(truth.judgements, ({ query, image, grade }) => {
      const grades = (find(query).grades ??= new Map<Item, number>());
      const earlier = grades.get(find(image)) ?? grade;
      if (earlier !== grade || !Number.isFinite(grade)) {
        throw new KolmoError(
          'INVALID_GROUND_TRUTH',
          `"${find(image).image.name}" has the grades ${earlier} and ${grade} for the query "${find(query).image.name}". Give it one number.`,
        );
      }
      grades.set(find(image), grade);
    });
  }
  const listed = typeof protocol.split === 'object' ? protocol.split : protocol.queries;
  await timeSlicer.forEach(listed ?? [], (id) => (find(id).listed = true));
  return items;
}

function include(names: string[], name: string): void {
  if (names.includes(name)) return;
  names.push(name);
  names.sort();
}

/** A digest of which contents there are and what is relevant to what. */
export async function fingerprintItems(
  items: readonly Item[],
  truth: GroundTruth,
  timeSlicer: TimeSlicer,
): Promise<string> {
  const digest = createHash('sha256').update(
    truth.relevance === 'judgements' ? `${truth.minGrade ?? 0}` : '',
  );
  // A group counts by its members, as its name is often a file's.
  const groups = new Map<string, number>();
  await timeSlicer.forEach(items, ({ id, image, classes, seeks, grades }) => {
    if (image.group && !groups.has(image.group)) groups.set(image.group, id);
    const judged = [...(grades ?? [])].map(([item, grade]) => [item.id, grade]).sort(([a], [b]) => a - b);
    digest.update(JSON.stringify([image.hash, classes, seeks, groups.get(image.group ?? ''), judged]));
  });
  return digest.digest('hex');
}
