import type { ContentPair } from './contents.js';

/** For each content that has any, the contents that it is linked to. */
export type Links = ReadonlyMap<number, ReadonlySet<number>>;

export function addLink(links: Map<number, Set<number>>, [a, b]: ContentPair): void {
  links.getOrInsertComputed(a, () => new Set()).add(b);
  links.getOrInsertComputed(b, () => new Set()).add(a);
}

export function createLinks(pairs: Iterable<ContentPair>): Links {
  const links = new Map<number, Set<number>>();
  for (const pair of pairs) addLink(links, pair);
  return links;
}

/** The connected components of `links`, each with those of `contents` that it has, in their order. */
export function findComponents(contents: readonly number[], links: Links): number[][] {
  const componentsByContent = new Map<number, number[]>();
  const components: number[][] = [];
  for (const first of contents) {
    if (!componentsByContent.has(first)) {
      const component: number[] = [];
      const reached = new Set([first]);
      for (const content of reached) for (const other of links.get(content) ?? []) reached.add(other);
      for (const content of reached) componentsByContent.set(content, component);
      components.push(component);
    }
    componentsByContent.get(first)!.push(first);
  }
  return components;
}

/**
 * Visits the neighbours of `start` that are `isEligible`, then those of the ones that `select` returns, and so on.
 * A long chain of slowly changing frames therefore costs no more than its links.
 */
export async function expandNeighbours(
  start: number,
  links: Links,
  isEligible: (content: number) => boolean,
  select: (neighbours: number[]) => Promise<number[]>,
): Promise<void> {
  const visited = new Set([start]);
  for (let frontier = [start]; frontier.length > 0;) {
    const neighbours = frontier
      .flatMap((content) => [...(links.get(content) ?? [])])
      .filter((content) => isEligible(content) && !visited.has(content) && visited.add(content));
    frontier = await select(neighbours);
  }
}
