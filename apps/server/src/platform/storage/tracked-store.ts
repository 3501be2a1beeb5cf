import { sql, type Database } from '../database/database.js';
import type { BlobContent, BlobStore } from '../files/blob-store.js';

const HASH_LENGTH = 64;

/** What follows the hash in a file name. `.DIGITS` is the temporary file of an interrupted atomic write. */
export const SUFFIX_PATTERNS = {
  uploads: /^(\.\d+)?$/,
  thumbnails: /^(_[-+.\de]+)+\.webp(\.\d+)?$/,
};

/**
 * A blob store that records in `StoredFile` what it writes, and deletes nothing else. A file name proves nothing:
 * the directory or bucket may be shared with another program that also names files by SHA-256.
 */
export class TrackedStore implements Pick<BlobStore, 'get' | 'put'> {
  readonly name: keyof typeof SUFFIX_PATTERNS;
  readonly #db: Pick<Database, 'rows'>;
  readonly #blobs: BlobStore;

  constructor(name: keyof typeof SUFFIX_PATTERNS, blobs: BlobStore, db: Pick<Database, 'rows'>) {
    this.name = name;
    this.#blobs = blobs;
    this.#db = db;
  }

  get(name: string): Promise<Uint8Array | undefined> {
    return this.#blobs.get(name);
  }

  put(name: string, bytes: Uint8Array): Promise<void> {
    return this.putContent(name, { bytes });
  }

  /** An unrecorded file of this name is left untouched. It has the same content, since the name is its hash. */
  async putContent(name: string, content: BlobContent): Promise<void> {
    const hash = name.slice(0, HASH_LENGTH);
    if (await this.#blobs.has(name)) {
      const rows = await this.#db.rows(
        sql`SELECT FROM "StoredFile" WHERE store = ${this.name} AND hash = ${hash}`,
      );
      if (rows.length === 0) return;
    }
    // The commit is not flushed: losing the record only leaves a file undeleted, and the next commit flushes it.
    await this.#db.rows(
      sql`INSERT INTO "StoredFile" (store, hash)
        SELECT ${this.name}, ${hash} FROM set_config('synchronous_commit', 'off', true)
        ON CONFLICT (store, hash) DO UPDATE SET "recordedAt" = now()`,
      'record a stored file',
    );
    await ('path' in content
      ? this.#blobs.putFile(name, content.path)
      : this.#blobs.put(name, content.bytes));
  }

  /** Deletes the files of these recorded hashes that were written before `cutoff`, and then their records. */
  async deleteRecorded(hashes: readonly string[], cutoff: Date, signal: AbortSignal): Promise<void> {
    for (const [subdirectory, group] of Map.groupBy(hashes, (hash) => hash.slice(0, 2))) {
      const unusedHashes = new Set(group);
      const deletedHashes = new Set(group);
      for await (const names of this.#blobs.list(subdirectory)) {
        for (const name of names) {
          signal.throwIfAborted();
          const hash = name.slice(0, HASH_LENGTH);
          if (!unusedHashes.has(hash) || !SUFFIX_PATTERNS[this.name].test(name.slice(HASH_LENGTH))) continue;
          if (!(await this.#blobs.deleteIfOlder(name, cutoff))) deletedHashes.delete(hash);
        }
      }
      // A recent record may belong to a write that is still in progress.
      await this.#db.rows(sql`DELETE FROM "StoredFile"
        WHERE store = ${this.name} AND hash = ANY (${[...deletedHashes]}::text[]) AND "recordedAt" < ${cutoff}`);
    }
  }
}
