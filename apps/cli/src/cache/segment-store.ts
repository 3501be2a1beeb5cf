import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { CacheDirectory } from './directory.js';
import { seal, unseal } from './sealed.js';

/** A segment file starts with this table; the features follow in its order. */
type Table = [hash: string, length: number, checksum: number][];

interface Location {
  segment: string;
  start: number;
  length: number;
  checksum: number;
}

const SPARE_SEGMENTS = 16;

/**
 * One kind of feature by content hash. Each write adds a segment file. Opening reads only the tables, so a
 * search reads just the features that it uses.
 */
export class SegmentStore {
  private readonly locations = new Map<string, Location>();
  /** What could not be written. */
  private readonly unwritten = new Map<string, Uint8Array>();
  private readonly segments: string[] = [];
  private storedCount = 0;

  constructor(
    private readonly directory: CacheDirectory,
    private readonly prefix: string,
    /** The features that a merged segment holds, and that are in memory while it is written. */
    private readonly segmentLength = 256,
  ) {
    for (const segment of directory.list(prefix).sort()) {
      const { value, end } = directory.read(segment, (read) => unseal<Table>(read)) ?? { value: [], end: 0 };
      this.register(segment, value, end);
    }
  }

  has(hash: string): boolean {
    return this.locations.has(hash) || this.unwritten.has(hash);
  }

  /** Null where a feature is absent or damaged. */
  get(hashes: readonly string[]): (Uint8Array | null)[] {
    const features = hashes.map((hash) => this.unwritten.get(hash) ?? null);
    const bySegment = new Map<string, [index: number, location: Location][]>();
    for (const [index, hash] of hashes.entries()) {
      const location = this.locations.get(hash);
      if (!location) continue;
      if (!bySegment.has(location.segment)) bySegment.set(location.segment, []);
      bySegment.get(location.segment)!.push([index, location]);
    }
    for (const [segment, requested] of bySegment) {
      this.directory.read(segment, (read) => {
        for (const [index, { start, length, checksum }] of requested) {
          const bytes = read(start, length);
          if (crc32(bytes) === checksum)
            features[index] = new Uint8Array(bytes.buffer, bytes.byteOffset, length);
        }
      });
    }
    return features;
  }

  put(features: ReadonlyMap<string, Uint8Array>): void {
    if (features.size === 0) return;
    const table: Table = [...features].map(([hash, bytes]) => [hash, bytes.length, crc32(bytes)]);
    const head = seal(table);
    // Later segments sort later, so a feature that was computed again wins over its damaged copy.
    const segment = `${this.prefix}-${Date.now()}-${randomUUID()}`;
    if (this.directory.write(segment, Buffer.concat([head, ...features.values()]))) {
      this.register(segment, table, head.length);
    } else {
      for (const [hash, bytes] of features) this.unwritten.set(hash, bytes);
    }
  }

  /** Rewrites the store with only these hashes, once it is mostly stale or split into many small files. */
  compact(live: ReadonlySet<string>): void {
    const liveHashes = [...this.locations.keys()].filter((hash) => live.has(hash));
    const isFragmented = this.segments.length > SPARE_SEGMENTS + (2 * liveHashes.length) / this.segmentLength;
    // An empty directory may be a share that is offline today.
    if (
      live.size === 0 ||
      this.unwritten.size > 0 ||
      !(isFragmented || this.storedCount > 2 * liveHashes.length)
    )
      return;
    const old = this.segments.splice(0);
    for (let start = 0; start < liveHashes.length; start += this.segmentLength) {
      const hashes = liveHashes.slice(start, start + this.segmentLength);
      this.put(new Map(this.get(hashes).flatMap((bytes, index) => (bytes ? [[hashes[index], bytes]] : []))));
      if (this.unwritten.size > 0) return;
    }
    for (const segment of old) this.directory.remove(segment);
  }

  private register(segment: string, table: Table, start: number): void {
    this.segments.push(segment);
    this.storedCount += table.length;
    for (const [hash, length, checksum] of table) {
      this.locations.set(hash, { segment, start, length, checksum });
      start += length;
    }
  }
}
