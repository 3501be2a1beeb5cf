/**
 * Chooses the pairs of linked contents to compare in detail, in a number that grows as the contents do. In a small
 * component every pair is a candidate. A large one, such as thousands of filled forms, is divided into clusters, each
 * of the contents that are copies or variants of one reference, and residuals then propose the copies in a cluster.
 */
import type { PairComparer } from './comparer.js';
import type { ContentPair, Contents } from './contents.js';
import { createLinks, expandNeighbours, findComponents, type Links } from './graph.js';
import type { LinkGraph } from './links.js';
import { duplicateTasks } from './task-table.js';

const MAX_SMALL_COUNT = 8;

function listAllPairs(contents: readonly number[]): ContentPair[] {
  return contents.flatMap((reference, index) =>
    contents.slice(index + 1).map((image): ContentPair => [image, reference]),
  );
}

export class PairSelector {
  /** The reference of each content of a large component. */
  readonly #references = new Map<number, number>();

  /** `onCompared` receives the number of further contents that have been compared with a reference. */
  constructor(
    private readonly contents: Contents,
    private readonly graph: LinkGraph,
    private readonly comparer: PairComparer,
    private readonly onCompared: (count: number) => void,
  ) {}

  /** Compares the chosen pairs of `candidates`, and returns the links along which to look for a content's copies. */
  async linkCandidates(candidates: readonly number[]): Promise<Links> {
    const components = findComponents(candidates, this.graph.links);
    const isSmall = ({ length }: number[]): boolean => length <= MAX_SMALL_COUNT;
    const small = components.filter(isSmall);
    const [, ...largePairs] = await Promise.all([
      this.#compareSmallComponents(small),
      ...components
        .filter((component) => !isSmall(component))
        .map((component) => this.#compareLargeComponent(component)),
    ]);
    const crossingPairs = this.graph.confirmedPairs.filter((pair) => {
      const [first, second] = pair.map((content) => this.#references.get(content));
      return first !== undefined && second !== undefined && first !== second;
    });
    await this.comparer.comparePairs(crossingPairs);
    return createLinks([...small.flatMap(listAllPairs), ...largePairs.flat(), ...crossingPairs]);
  }

  /** Two copies of a component's first content are not compared here, since one of the three will be the keeper. */
  async #compareSmallComponents(components: readonly number[][]): Promise<void> {
    const firstPairs = components.flatMap(([reference, ...others]) =>
      others.map((image): ContentPair => [image, reference]),
    );
    this.onCompared(components.length);
    const results = await this.comparer.comparePairs(firstPairs, this.onCompared);
    const copies = new Set(
      firstPairs.filter((_, index) => results[index].verdict === 'copy').map(([image]) => image),
    );
    await this.comparer.comparePairs(
      components
        .flatMap((component) => listAllPairs(component.slice(1)))
        .filter((pair) => !pair.every((content) => copies.has(content))),
    );
  }

  async #compareLargeComponent(component: readonly number[]): Promise<ContentPair[]> {
    const unclustered = new Set(component);
    const pairs: ContentPair[][] = [];
    for (const reference of unclustered) {
      const members: number[] = [];
      const residuals = new Map<number, readonly number[]>();
      await expandNeighbours(
        reference,
        this.graph.links,
        (content) => unclustered.has(content),
        async (neighbours) => {
          const results = await this.comparer.comparePairs(
            neighbours.map((image): ContentPair => [image, reference]),
          );
          const related = neighbours.filter((content, index) => {
            const { verdict, residual } = results[index];
            if (residual) residuals.set(content, residual);
            return verdict !== 'unrelated' && members.push(content);
          });
          this.onCompared(related.length);
          return related;
        },
      );
      for (const content of [reference, ...members]) {
        unclustered.delete(content);
        this.#references.set(content, reference);
      }
      this.onCompared(1);
      pairs.push(
        members.map((image): ContentPair => [image, reference]),
        await this.#compareVariants(residuals),
      );
    }
    return pairs.flat();
  }

  /** Returns the pairs of one reference's variants that are copies. */
  async #compareVariants(residuals: ReadonlyMap<number, readonly number[]>): Promise<ContentPair[]> {
    const variants = [...residuals.keys()];
    let pairs = variants.length <= MAX_SMALL_COUNT ? listAllPairs(variants) : undefined;
    if (!pairs) {
      const { workerPool, options } = this.contents;
      const indices = await workerPool.run(
        duplicateTasks,
        'findResidualNeighbours',
        [...residuals.values()],
        options.background,
      );
      pairs = indices.map(([a, b]): ContentPair => [variants[a], variants[b]]);
    }
    const results = await this.comparer.comparePairs(pairs);
    return pairs.filter((_, index) => results[index].verdict === 'copy');
  }
}
