import type { PairComparer } from './comparer.js';
import type { KeeperComparator } from './keepers.js';
import { expandNeighbours, findComponents, type Links } from './graph.js';
import type { ContentPair, Contents } from './contents.js';

/** Pairwise comparisons need not be transitive, so the search for a keeper is bounded. */
const MAX_KEEPER_CHANGES = 8;

/** Each content of a group with its distance from the keeper, from the keeper down to the worst copy. */
export type ContentGroup = Map<number, number>;

/** Splits connected components into groups in which every member is a copy of the keeper itself. */
export class GroupBuilder {
  constructor(
    private readonly contents: Contents,
    private readonly links: Links,
    private readonly comparer: PairComparer,
    private readonly comparator: KeeperComparator,
  ) {}

  /** Puts each of `candidates` into one group, if need be its own. Their order breaks ties. */
  async buildGroups(
    candidates: readonly number[],
    onGrouped: (count: number) => void,
  ): Promise<ContentGroup[]> {
    const copiedContents = new Set(this.comparer.listPairs('copy').flat());
    const splitAll = async (components: number[][]): Promise<ContentGroup[][]> => {
      await this.comparator.prefetchProfiles(
        components.flat().filter((content) => copiedContents.has(content)),
      );
      return Promise.all(components.map((component) => this.#splitComponent(component)));
    };
    const groups: ContentGroup[][] = [];
    for await (const [batch, split] of this.contents.mapBatches(
      findComponents(candidates, this.links),
      splitAll,
    )) {
      groups.push(split.flat());
      onGrouped(batch.flat().length);
    }
    return groups.flat();
  }

  async #splitComponent(component: readonly number[]): Promise<ContentGroup[]> {
    const ungrouped = new Map(component.map((content, rank) => [content, rank]));
    const groups: ContentGroup[] = [];
    for (const seed of component) {
      while (ungrouped.has(seed)) {
        const group = await this.#findBestGroup(seed, ungrouped);
        for (const content of group.keys()) ungrouped.delete(content);
        groups.push(group);
      }
    }
    return groups;
  }

  /** Moves from `seed` to its best copy until no copy is better than the keeper. */
  async #findBestGroup(seed: number, ungrouped: ReadonlyMap<number, number>): Promise<ContentGroup> {
    const visited = new Set<number>();
    for (let keeper = seed; ;) {
      visited.add(keeper);
      const copies = await this.#findCopies(keeper, ungrouped);
      const advantages = await this.comparator.comparePairs(
        copies.map(([copy]): ContentPair => [copy, keeper]),
      );
      const ranked = copies
        .map(([copy, distance], index) => ({ copy, distance, advantage: advantages[index] }))
        .sort((a, b) => b.advantage - a.advantage || ungrouped.get(a.copy)! - ungrouped.get(b.copy)!);
      const better = ranked.find(({ copy, advantage }) => advantage > 0 && !visited.has(copy));
      if (!better || visited.size > MAX_KEEPER_CHANGES) {
        const replaceable = ranked.filter(({ copy }) => !this.comparator.isIrreplaceable(copy));
        return new Map([[keeper, 0], ...replaceable.map(({ copy, distance }) => [copy, distance] as const)]);
      }
      keeper = better.copy;
    }
  }

  /** The copies of `keeper`, with their distances. */
  async #findCopies(keeper: number, ungrouped: ReadonlyMap<number, number>): Promise<[number, number][]> {
    const copies = new Map<number, number>();
    await expandNeighbours(
      keeper,
      this.links,
      (content) => ungrouped.has(content),
      async (neighbours) => {
        const results = await this.comparer.comparePairs(
          neighbours.map((content): ContentPair => [content, keeper]),
        );
        return neighbours.filter(
          (content, index) =>
            results[index].verdict === 'copy' && copies.set(content, results[index].distance),
        );
      },
    );
    return [...copies];
  }
}
