import { aborted } from 'node:util';
import type { Measure, VectorMetric } from '@kolmo/distance';
import { VectorSpace, type SearchIndex } from '@kolmo/search';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import {
  getMetric,
  listVectorImageIds,
  listVectorSets,
  readVectors,
  type VectorSet,
} from '../features/vector-repository.js';
import type { Delta } from './revision-repository.js';

/** A write of more vectors than this is indexed at low priority. */
const MAX_FOREGROUND_WRITE = 1000;

/** One collection's vector sets in this process, and their indexes. An index exists per set and metric in use. */
export class VectorSpaces {
  readonly #services: Needs<'db' | 'log' | 'workerPool'>;
  readonly #collectionId: number;
  readonly #index: SearchIndex;
  readonly #spaces = new Map<string, { set: VectorSet; space: VectorSpace }>();
  #sets?: Promise<VectorSet[]>;
  #knownSets: readonly VectorSet[] = [];

  constructor(services: Needs<'db' | 'log' | 'workerPool'>, collectionId: number, index: SearchIndex) {
    this.#services = services;
    this.#collectionId = collectionId;
    this.#index = index;
  }

  listSets(): Promise<VectorSet[]> {
    if (this.#sets) return this.#sets;
    const sets = (this.#sets = listVectorSets(this.#services.db.prisma, this.#collectionId).then(
      (current) => {
        if (this.#sets === sets) this.#evictDeletedSets(current);
        return current;
      },
    ));
    sets.catch(() => (this.#sets = undefined));
    return sets;
  }

  /** Undefined if no index serves `measure`, which reads `set`. */
  findSpace(set: VectorSet | undefined, { vectorMetric }: Measure): VectorSpace | undefined {
    return set && vectorMetric && this.#getSpace(set, vectorMetric);
  }

  /** Builds each set's index ahead of its first query. After `stop`, it does not wait for the build. */
  async preload(stop: AbortSignal): Promise<void> {
    for (const set of await this.listSets()) {
      if (stop.aborted) return;
      await Promise.race([this.#getSpace(set, getMetric(set)).synchronise(true), aborted(stop, this)]);
    }
  }

  /** It does not wait for the indexes, which a search does. */
  applyDelta({ removed, vectorWrites, featuresChanged }: Delta): void {
    const logError = (err: unknown): void =>
      this.#services.log.warn({ err }, 'An update of a vector index failed. The next query retries it.');
    if (featuresChanged) {
      this.#sets = undefined;
      if (this.#knownSets.length > 0) this.listSets().catch(logError);
    }
    for (const { set, space } of this.#spaces.values()) {
      const writes = vectorWrites.filter((write) => (write.set ?? set.name) === set.name);
      const ids = [removed, ...writes.map((write) => write.ids)].flat();
      if (ids.length === 0) continue;
      space.markStale(ids);
      space.synchronise(ids.length > MAX_FOREGROUND_WRITE).catch(logError);
    }
  }

  #getSpace(set: VectorSet, metric: VectorMetric): VectorSpace {
    const { db, workerPool } = this.#services;
    return this.#spaces.getOrInsertComputed(`${set.id} ${metric}`, () => {
      const source = {
        dimensions: set.dimensions,
        listIds: () => listVectorImageIds(db, set),
        readVectors: (ids: ArrayLike<number>) => readVectors(db, set, ids),
      };
      return { set, space: new VectorSpace({ workerPool, source, metric }) };
    }).space;
  }

  #evictDeletedSets(sets: readonly VectorSet[]): void {
    const setIds = new Set(sets.map(({ id }) => id));
    for (const [key, { set }] of this.#spaces) if (!setIds.has(set.id)) this.#spaces.delete(key);
    for (const { id, name } of this.#knownSets) if (!setIds.has(id)) this.#index.evictVectorSet(name);
    this.#knownSets = sets;
  }
}
