import { createHash } from 'node:crypto';
import type { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure, seededRandom, type Measure } from '@kolmo/distance';
import { SearchIndex, usesSignature, type Query } from '../src/index.js';

const { sin, cos, floor } = Math;
const SIDE = 24;

export const auto = parseMeasure('auto');
export const KINDS = 5;
export const kindOf = (seed: number) => seed % KINDS;
export const range = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, at) => from + at);

/** Waves whose direction and colour show the picture's kind, and whose phase, pitch and grain are its own. */
function picture(seed: number) {
  const random = seededRandom(seed);
  const [angle, pitch, phase] = [0.6 * kindOf(seed) + 0.15 * random(), 0.8 + 0.3 * random(), 6 * random()];
  const colour = [0, 2, 4].map((shift) => 120 + 50 * sin(1.3 * kindOf(seed) + shift) + 20 * random());
  const data = new Uint8Array(SIDE * SIDE * 3);
  for (let at = 0; at < data.length; at++) {
    const [x, y] = [floor(at / 3) % SIDE, floor(at / 3 / SIDE)];
    data[at] = colour[at % 3] + 35 * sin(phase + pitch * (x * cos(angle) + y * sin(angle))) + 14 * random();
  }
  return { width: SIDE, height: SIDE, data };
}

const hashOf = (seed: number) => createHash('sha256').update(String(seed)).digest('hex');
const features = new Map<string, Uint8Array>();

export function featureOf({ feature }: Measure, seed: number): Uint8Array {
  const name = `${feature.key} ${seed}`;
  if (!features.has(name)) {
    if (feature.input === 'raster') features.set(name, feature.extract(picture(seed)));
    else if (feature.input === 'hash') features.set(name, feature.extract(hashOf(seed)));
    else features.set(name, feature.extract(Float32Array.of(seed % 3, kindOf(seed))));
  }
  return features.get(name)!;
}

export const upload = (seed: number) => ({
  hash: hashOf(seed),
  feature: async (measure: Measure) => featureOf(measure, seed),
});

/** A host whose images are generated pictures. An image's picture is the one seeded by its id, unless `seeds` says otherwise. */
export class Collection {
  readonly seeds = new Map<number, number>();
  /** Images whose features cannot be loaded, except for their signature. */
  readonly unreadableIds = new Set<number>();
  loaded = 0;
  afterLoad?: () => Promise<void>;
  index!: SearchIndex;

  static async of(workerPool: WorkerPool, ids: number[], seedOf = (id: number) => id, saved?: Uint8Array[]) {
    const collection = new Collection();
    const entries = ids.map((id) => collection.entry(id, seedOf(id)));
    const load = async (measure: Measure, ids: readonly number[]) => {
      collection.loaded += ids.length;
      const features = ids.map((id) =>
        collection.unreadableIds.has(id) && !usesSignature(measure)
          ? null
          : featureOf(measure, collection.seeds.get(id)!),
      );
      await collection.afterLoad?.();
      return features;
    };
    collection.index = await SearchIndex.open({ workerPool, load, entries, saved });
    return collection;
  }

  entry(id: number, seed = id) {
    this.seeds.set(id, seed);
    return { id, hash: hashOf(seed) };
  }

  put(ids: number[]) {
    return this.index.update({ put: ids.map((id) => this.entry(id)) });
  }

  async ids(query: Partial<Query> & Pick<Query, 'like'>) {
    return (await this.index.search({ measure: auto, first: 20, ...query })).matches.map(({ id }) => id);
  }

  /** Every page, with `between` called after each. */
  async pages(query: Partial<Query> & Pick<Query, 'like'>, between?: () => Promise<unknown>) {
    const pages = [];
    for (let after; ; await between?.()) {
      const page = await this.index.search({ measure: auto, first: 20, ...query, after });
      pages.push(page.matches);
      if (!page.hasNextPage) return pages;
      after = page.endCursor!;
    }
  }
}
