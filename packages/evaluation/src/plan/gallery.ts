import type { TimeSlicer } from '@kolmo/core';
import { append } from '../util/collections.js';
import type { Qrels } from '../metrics/judged-ranking.js';
import type { Item } from './items.js';

export interface GalleryRules {
  readonly includeQuery: boolean;
  readonly excludeGroup: boolean;
  readonly excludeCopies: boolean;
  readonly split: boolean;
  readonly minGrade: number;
}

/** The images that are ranked: which of them a query may find, and which of those are relevant to it. */
export class Gallery {
  readonly #members = new Set<Item>();
  readonly #byClass = new Map<string, Item[]>();
  readonly #idsByGroup = new Map<string, number[]>();
  readonly #byHash = new Map<string, Item[]>();

  private constructor(
    readonly items: readonly Item[],
    readonly rules: GalleryRules,
  ) {}

  static async of(items: readonly Item[], rules: GalleryRules, timeSlicer: TimeSlicer): Promise<Gallery> {
    const gallery = new Gallery(items, rules);
    await timeSlicer.forEach(items, (item) => gallery.#add(item));
    return gallery;
  }

  #add(item: Item): void {
    const { group, hash } = item.image;
    this.#members.add(item);
    for (const name of item.classes) append(this.#byClass, name, item);
    if (this.rules.excludeGroup && group) append(this.#idsByGroup, group, item.id);
    if (this.rules.excludeCopies) append(this.#byHash, hash, item);
  }

  /** The ids that the ranker must leave out for this query. A group's queries share one list where they can. */
  excluded(query: Item): readonly number[] {
    const group = this.#idsByGroup.get(query.image.group ?? '') ?? [];
    const copies = (this.#byHash.get(query.image.hash) ?? []).filter(
      (item) => item !== query && !this.#sharesGroup(query, item),
    );
    if (copies.length === 0 && !this.rules.includeQuery) return group;
    return [...group.filter((id) => id !== query.id), ...copies.map((item) => item.id)];
  }

  /** How many images the query's ranking holds. */
  candidates(query: Item): number {
    const excluded = this.excluded(query);
    const itself = !this.rules.split && !this.rules.includeQuery && !excluded.includes(query.id);
    return this.items.length - excluded.length - Number(itself);
  }

  /** Whether any image but the query itself is relevant to it. */
  answers(query: Item): boolean {
    if (query.grades) return this.#judged(query).some(([, grade]) => grade >= this.rules.minGrade);
    return query.seeks.some((name) => this.#byClass.get(name)?.some((item) => this.#offers(query, item)));
  }

  qrels(query: Item): Qrels {
    if (query.grades) {
      const judged = this.#judged(query).sort(([, a], [, b]) => b - a);
      if (this.rules.includeQuery) judged.unshift([query, judged[0][1]]);
      return { ids: judged.map(([item]) => item.id), grades: judged.map(([, grade]) => grade) };
    }
    const ids = this.rules.includeQuery ? [query.id] : [];
    query.seeks.forEach((name, index) => {
      const earlier = query.seeks.slice(0, index);
      for (const item of this.#byClass.get(name) ?? []) {
        const counted = index > 0 && earlier.some((other) => item.classes.includes(other));
        if (!counted && this.#offers(query, item)) ids.push(item.id);
      }
    });
    return { ids, grades: ids.map(() => 1) };
  }

  #judged(query: Item): [Item, number][] {
    return [...query.grades!].filter(
      ([item, grade]) => grade > 0 && this.#members.has(item) && this.#offers(query, item),
    );
  }

  #offers(query: Item, item: Item): boolean {
    if (item === query || this.#sharesGroup(query, item)) return false;
    return !this.rules.excludeCopies || item.image.hash !== query.image.hash;
  }

  #sharesGroup(query: Item, item: Item): boolean {
    return this.rules.excludeGroup && !!query.image.group && item.image.group === query.image.group;
  }
}
