import { PREFIX_SIGNATURE_KEYS } from '@kolmo/distance';
import type { View } from '@kolmo/imaging';
import { usesSignature, type FeatureLoader } from '@kolmo/search';
import { LRUCache } from 'lru-cache';
import { CacheAdmission } from '../../platform/common/cache-admission.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { loadFeatures, loadOutdatedSignatures, loadSignatures } from '../features/features.js';

const MAX_CACHE_BYTES = 64 * 2 ** 20;
const TYPICAL_ENTRY_BYTES = 5400;

/** Image ids are unique across collections. */
const admission = new CacheAdmission(MAX_CACHE_BYTES / TYPICAL_ENTRY_BYTES);

/** Recent signatures of all collections, within one bound. */
export type SignatureMemory = LRUCache<string, Uint8Array>;

export function createSignatureMemory(): SignatureMemory {
  return new LRUCache({ maxSize: MAX_CACHE_BYTES, sizeCalculation: ({ length }) => length + 200 });
}

/** `signatureKey` is the version of the signatures that it reads. */
export function createUncachedLoader(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
  view: View,
  signatureKey: string,
): FeatureLoader {
  return (measure, ids, background) => {
    if (!usesSignature(measure)) return loadFeatures(services, view, measure, ids, background);
    return PREFIX_SIGNATURE_KEYS.includes(signatureKey)
      ? loadOutdatedSignatures(services, { view, signatureKey }, ids, background)
      : loadSignatures(services, view, ids, background);
  };
}

let cacheCount = 0;

/** One collection's signatures under one view, by image id. To empty it, make a new one. */
export class SignatureCache {
  readonly #memory: SignatureMemory;
  readonly #prefix = `${cacheCount++} `;
  readonly #getImageCount: () => number;
  #writeCount = 0;

  constructor(memory: SignatureMemory, getImageCount: () => number) {
    this.#getImageCount = getImageCount;
    this.#memory = memory;
  }

  /** Call it for each image that is added or replaced. */
  set(id: number, signature: Uint8Array | undefined): void {
    this.#writeCount++;
    this.#memory.set(this.#prefix + id, signature);
  }

  /** A loader that reads signatures through this cache, and other features directly. `signatureKey` is the collection's. */
  createLoader(
    services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
    view: View,
    signatureKey: string,
  ): FeatureLoader {
    const loadUncached = createUncachedLoader(services, view, signatureKey);
    return (measure, ids, background) =>
      usesSignature(measure)
        ? this.#read(ids, (uncachedIds) => loadUncached(measure, uncachedIds, background))
        : loadUncached(measure, ids, background);
  }

  async #read(
    ids: readonly number[],
    load: (ids: number[]) => Promise<(Uint8Array | null)[]>,
  ): Promise<(Uint8Array | null)[]> {
    const cached = ids.map((id) => this.#memory.get(this.#prefix + id));
    const missing = ids.filter((_, index) => !cached[index]);
    const writeCount = this.#writeCount;
    const loaded = missing.length > 0 ? await load(missing) : [];
    // After a write, the loaded signature may be that of the replaced content.
    if (writeCount === this.#writeCount) {
      missing.forEach((id, index) => {
        if (admission.admitRow(id, this.#getImageCount()))
          this.#memory.set(this.#prefix + id, loaded[index] ?? undefined);
      });
    }
    let next = 0;
    return cached.map((signature) => signature ?? loaded[next++]);
  }
}
