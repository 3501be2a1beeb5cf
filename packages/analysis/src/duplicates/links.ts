/**
 * Links the contents that may be copies or variants of each other. Each content's candidates are verified by their fingerprints, in
 * order. Confirmed links form connected components, and a candidate in the same component is linked without a
 * comparison, so a thousand copies of one photo cost about a thousand comparisons.
 */
import { randomUUID } from 'node:crypto';
import { duplicateTasks } from './task-table.js';
import type { ContentPair, Contents } from './contents.js';
import { addLink, type Links } from './graph.js';
import { MIN_MATCH, type OutlineTrees, type Candidate } from './tree.js';

const MAX_CANDIDATES = 16;
/** Each rejection raises the match that a content's next candidate needs, which bounds the rejections. */
const MATCH_INCREMENT = 0.012;
/** Until a content has two rejections, a candidate gets a full alignment if it matches this well. Others get only the proposed one. */
const MIN_THOROUGH_MATCH = 0.92;

export interface LinkOptions {
  /** The largest `copy` distance of a confirmed link. */
  readonly maxDistance: number;
  /** If set, only contents with different values are linked. */
  readonly sides?: Uint8Array;
}

export interface LinkGraph {
  readonly links: Links;
  /** The links that were compared. They connect each component. */
  readonly confirmedPairs: readonly ContentPair[];
}

interface CandidateQueue {
  readonly content: number;
  readonly candidates: readonly Candidate[];
  next: number;
  rejectionCount: number;
}

class Linker {
  readonly links = new Map<number, Set<number>>();
  readonly confirmedPairs: ContentPair[] = [];
  readonly #cacheKey = randomUUID();
  readonly #parents: Uint32Array;

  constructor(
    private readonly contents: Contents,
    private readonly trees: OutlineTrees,
    private readonly options: LinkOptions,
  ) {
    this.#parents = new Uint32Array(new SharedArrayBuffer(4 * contents.count));
    for (let content = 0; content < contents.count; content++) this.#parents[content] = content;
  }

  /** The lowest content of the component of `content`. */
  findRoot(content: number): number {
    const parents = this.#parents;
    while (parents[content] !== content) content = parents[content] = parents[parents[content]];
    return content;
  }

  #link([a, b]: ContentPair): void {
    addLink(this.links, [a, b]);
    const [x, y] = [this.findRoot(a), this.findRoot(b)];
    this.#parents[Math.max(x, y)] = Math.min(x, y);
  }

  async findCandidates(
    queries: readonly number[],
    onSearched?: (count: number) => void,
  ): Promise<CandidateQueue[]> {
    const { contents, trees } = this;
    for (const content of this.links.keys()) this.#parents[content] = this.findRoot(content);
    const task = {
      cacheKey: this.#cacheKey,
      trees,
      roots: this.#parents,
      sides: this.options.sides,
      count: MAX_CANDIDATES,
    };
    const search = async (batch: number[]): Promise<Candidate[][]> => {
      const fingerprints = await contents.loadFingerprints(batch);
      return contents.workerPool.run(
        duplicateTasks,
        'findCandidates',
        { ...task, contents: batch, fingerprints },
        contents.options.background,
      );
    };
    const queues: CandidateQueue[] = [];
    for await (const [batch, found] of contents.mapBatches(queries, search)) {
      batch.forEach((content, index) =>
        queues.push({ content, candidates: found[index], next: 0, rejectionCount: 0 }),
      );
      onSearched?.(batch.length);
    }
    return queues;
  }

  /** Moves on to a candidate that needs a comparison, and says whether there is one. */
  #advance(queue: CandidateQueue): boolean {
    const { content, candidates, rejectionCount } = queue;
    for (; queue.next < candidates.length; queue.next++) {
      const { content: candidate, match } = candidates[queue.next];
      if (this.findRoot(candidate) === this.findRoot(content)) this.#link([content, candidate]);
      else if (rejectionCount === 0 || match >= MIN_MATCH + MATCH_INCREMENT * rejectionCount) return true;
    }
    return false;
  }

  /** For each queue, whether its next candidate is confirmed. */
  async #screenCandidates(queues: readonly CandidateQueue[]): Promise<boolean[]> {
    const { contents, options } = this;
    const task = {
      fingerprints: await contents.loadFingerprints(
        queues.flatMap(({ content, candidates, next }) => [content, candidates[next].content]),
      ),
      hypotheses: queues.map(({ candidates, next, rejectionCount }) => ({
        ...candidates[next],
        isThorough: rejectionCount <= 1 && candidates[next].match >= MIN_THOROUGH_MATCH,
      })),
      maxDistance: options.maxDistance,
    };
    return contents.workerPool.run(duplicateTasks, 'screenPairs', task, contents.options.background);
  }

  /** In rounds of one comparison for each content, so that the outcome does not depend on the threads. */
  async verifyCandidates(
    queues: readonly CandidateQueue[],
    onVerified?: (fraction: number) => void,
  ): Promise<void> {
    let pending = queues;
    for (let round = 0; (pending = pending.filter((queue) => this.#advance(queue))).length > 0; round++) {
      let doneCount = 0;
      for await (const [batch, results] of this.contents.mapBatches(pending, (batch) =>
        this.#screenCandidates(batch),
      )) {
        batch.forEach((queue, index) => {
          const pair = [queue.content, queue.candidates[queue.next++].content] as const;
          if (!results[index]) return void queue.rejectionCount++;
          this.#link(pair);
          this.confirmedPairs.push(pair);
        });
        // A round takes about half as long as the one before.
        onVerified?.(1 - (2 - (doneCount += batch.length) / pending.length) / 2 ** (round + 1));
      }
    }
  }
}

/** `onProgress` receives the fraction that is done. */
export async function linkContents(
  contents: Contents,
  options: LinkOptions,
  onProgress: (fraction: number) => void,
): Promise<LinkGraph> {
  let steps = 0;
  const step = (count: number): void => onProgress((steps += count) / (3 * contents.count));
  const linker = new Linker(contents, await contents.buildKdTrees(step), options);
  let queues = await linker.findCandidates([...contents.images.keys()], step);
  await linker.verifyCandidates(queues, (fraction) => onProgress((2 + fraction) / 3));
  for (;;) {
    // A large component may fill every member's list of candidates, so its root searches again for other copies.
    const exhausted = queues.filter(({ content, candidates }) => {
      const last = candidates[MAX_CANDIDATES - 1];
      return last && linker.findRoot(last.content) === linker.findRoot(content);
    });
    if (exhausted.length === 0) return linker;
    queues = await linker.findCandidates([
      ...new Set(exhausted.map(({ content }) => linker.findRoot(content))),
    ]);
    await linker.verifyCandidates(queues);
  }
}
