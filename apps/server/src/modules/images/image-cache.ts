import { LRUCache } from 'lru-cache';
import type { Collection } from '../../generated/prisma/client.js';
import { CacheAdmission } from '../../platform/common/cache-admission.js';
import type { Database } from '../../platform/database/database.js';
import type { Page } from '../../platform/graphql/paging.js';
import { readImagePage, readImagesById, requireImageId, type Image } from './repository.js';

/** For each of the two caches. */
const MAX_BYTES = 16 * 2 ** 20;

/** An estimate for an image without its key, labels and metadata. */
const ENTRY_BYTES = 600;

function estimateBytes({ key, labels, metadataJson }: Image): number {
  return ENTRY_BYTES + 2 * (2 * key.length + labels.join().length + (metadataJson?.length ?? 0));
}

/** Every write of an image's row or labels increments one of the two revisions. */
function getVersion({ revision, truthRevision, view }: Collection): string {
  return `${revision} ${truthRevision} ${JSON.stringify(view)}`;
}

/**
 * The rows of recent search results and pages. An entry serves only requests that read the same version of its collection's row
 * as the request that stored it, so a write on any replica invalidates it without a notification.
 */
export class ImageCache {
  readonly #db: Database;
  readonly #admission = new CacheAdmission(MAX_BYTES / ENTRY_BYTES);
  /** By collection id and key. */
  readonly #ids = new Map<string, number>();
  readonly #entries = new LRUCache<number, { version: string; image: Image }>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ image }) => estimateBytes(image),
    dispose: ({ image }) => this.#ids.delete(`${image.collectionId} ${image.key}`),
  });
  readonly #pages = new LRUCache<string, { version: string; page: Page<Image> }>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ page }, key) =>
      page.nodes.reduce((sum, image) => sum + estimateBytes(image), ENTRY_BYTES + 2 * key.length),
  });

  constructor(db: Database) {
    this.#db = db;
  }

  /** The images of `ids` that still exist. */
  async readImages(collection: Collection, ids: readonly number[]): Promise<Map<number, Image>> {
    const version = getVersion(collection);
    const images = new Map<number, Image>();
    for (const id of ids) {
      const entry = this.#entries.get(id);
      if (entry?.version === version) images.set(id, entry.image);
    }
    const uncachedIds = ids.filter((id) => !images.has(id));
    if (uncachedIds.length === 0) return images;
    for (const [id, image] of await readImagesById(this.#db, uncachedIds)) {
      images.set(id, image);
      if (!this.#admission.admitRow(id, collection.imageCount)) continue;
      this.#entries.set(id, { version, image });
      if (this.#entries.has(id)) this.#ids.set(`${image.collectionId} ${image.key}`, id);
    }
    return images;
  }

  /** A page in the order of keys. */
  async readPage(collection: Collection, request: Parameters<typeof readImagePage>[2]): Promise<Page<Image>> {
    const [key, version] = [`${collection.id} ${JSON.stringify(request)}`, getVersion(collection)];
    const entry = this.#pages.get(key);
    if (entry?.version === version) return entry.page;
    const page = await readImagePage(this.#db, collection.id, request);
    this.#pages.set(key, { version, page });
    return page;
  }

  async requireImageId(collection: Collection, key: string): Promise<number> {
    const id = this.#ids.get(`${collection.id} ${key.normalize()}`);
    const isCurrent = id !== undefined && this.#entries.get(id)?.version === getVersion(collection);
    return isCurrent ? id : requireImageId(this.#db, collection, key);
  }
}

declare module '../../platform/dependencies/dependencies.js' {
  interface Services {
    readonly imageCache: ImageCache;
  }
}
