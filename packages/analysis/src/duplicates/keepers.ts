import { packByteTable } from '@kolmo/core';
import { fidelityMeasure, type FileEncoding } from '@kolmo/distance';
import type { FeatureLoader } from '@kolmo/search';
import { LRUCache } from 'lru-cache';
import { duplicateTasks } from './task-table.js';
import type { ContentPair, Contents } from './contents.js';

/** A profile has up to 5 KB. */
const MAX_CACHED_PROFILES = 8192;
const PROFILES_PER_LOAD = 256;
/** Exceeds any advantage that the pixels can give. */
const RAW_ADVANTAGE = 1000;

export interface FileInfo extends FileEncoding {
  readonly width: number;
  readonly height: number;
}

/** A content of which at least one file exists. */
export interface KeeperCandidate extends FileInfo {
  /** The images that have its bytes and whose files exist. */
  readonly ids: readonly number[];
}

/** Compares copies as candidates for keeper. It decodes at full resolution only the contents that it is asked about. */
export class KeeperComparator {
  /** Empty for a content that cannot be decoded. */
  readonly #profiles = new LRUCache<number, Uint8Array>({ max: MAX_CACHED_PROFILES });

  constructor(
    private readonly contents: Contents,
    private readonly load: FeatureLoader,
    private readonly candidates: ReadonlyMap<number, KeeperCandidate>,
  ) {}

  /** Loads profiles ahead of their comparisons, because one load for each group would be slow. */
  async prefetchProfiles(contents: readonly number[]): Promise<void> {
    for (let start = 0; start < contents.length; start += PROFILES_PER_LOAD) {
      this.contents.options.signal?.throwIfAborted();
      await this.#loadProfiles(contents.slice(start, start + PROFILES_PER_LOAD));
    }
  }

  async #loadProfiles(contents: readonly number[]): Promise<Map<number, Uint8Array>> {
    const profiles = new Map(contents.map((content) => [content, this.#profiles.get(content)]));
    const uncached = [...profiles.keys()].filter((content) => !profiles.get(content));
    const ids = uncached.map((content) => this.candidates.get(content)!.ids[0]);
    const { background = false } = this.contents.options;
    const loaded = ids.length > 0 ? await this.load(fidelityMeasure, ids, background) : [];
    uncached.forEach((content, index) => {
      const profile = new Uint8Array(loaded[index] ?? []);
      profiles.set(content, profile);
      this.#profiles.set(content, profile);
    });
    return profiles as Map<number, Uint8Array>;
  }

  /** A camera raw file holds sensor data that its preview does not show, so no other file can replace it. */
  isIrreplaceable(content: number): boolean {
    return this.candidates.get(content)!.format === 'raw';
  }

  /** For each pair of copies, the advantage of the first over the second; 0 if either cannot be decoded. */
  async comparePairs(pairs: readonly ContentPair[]): Promise<number[]> {
    const advantages: number[] = [];
    for await (const [, batch] of this.contents.mapBatches(pairs, (batch) => this.#compareBatch(batch)))
      advantages.push(...batch);
    return advantages;
  }

  async #compareBatch(pairs: readonly ContentPair[]): Promise<number[]> {
    const { contents, candidates } = this;
    const { background = false } = contents.options;
    const profiles = await this.#loadProfiles(pairs.flat());
    const isDecoded = (pair: ContentPair): boolean =>
      pair.every((content) => profiles.get(content)!.length > 0);
    const members = pairs.filter(isDecoded).flat();
    const task = {
      fingerprints: await contents.loadFingerprints(members),
      profiles: packByteTable(members.map((content) => profiles.get(content)!)),
      files: members.map((content) => {
        const { format, byteSize } = candidates.get(content)!;
        return { format, byteSize };
      }),
    };
    const advantages = await contents.workerPool.run(duplicateTasks, 'compareFidelities', task, background);
    let index = 0;
    return pairs.map((pair) => {
      const advantage = isDecoded(pair) ? advantages[index++] : 0;
      const [isFirstRaw, isSecondRaw] = pair.map((content) => Number(this.isIrreplaceable(content)));
      return advantage + RAW_ADVANTAGE * (isFirstRaw - isSecondRaw);
    });
  }
}
