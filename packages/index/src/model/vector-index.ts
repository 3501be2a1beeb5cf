/**
 * What a search needs of an index. Everything is addressed by image id, and every order that similarity leaves
 * open is hash order (see `compareKeys`). `test/contract.ts` holds the tests that an implementation must pass.
 */
import type { TaskTable } from '@kolmo/core';
import type { ImageKeys } from './keys.js';
import type { FieldName, Sketches } from './sketch.js';
import type { VectorList } from './vector-list.js';

/** What every index offers. It has one writer at a time, and any number of readers. */
export interface PointIndex<Keys, Reader> {
  readonly size: number;
  /** Whether removed and replaced images waste enough space to justify a rebuild. */
  readonly needsCompaction: boolean;
  /** A hint that `count` images are about to be added. */
  reserve(count: number): void;
  /** Adds or replaces images by id. */
  putSketches(keys: Keys, sketches: Sketches): Promise<void>;
  /** Returns how many of `ids` were stored. */
  removeIds(ids: Iterable<number>): Promise<number>;
  openReader(): Reader;
}

/** An index of sketches. Its reader is a snapshot: later writes do not change what it returns. */
export interface VectorIndex extends PointIndex<ImageKeys, IndexReader> {
  /** The present content, for `importChunk`. Each chunk is built when it is read. */
  exportChunks(): Iterable<Uint8Array>;
  importChunk(chunk: Uint8Array): Promise<void>;
}

/** Its methods ignore ids that are not stored. */
export interface IndexReader {
  readonly size: number;
  /** Increases with every write to the index. */
  readonly revision: number;
  /** Set by an index that stores the images' copy codes too, so that no process has to hold them in memory. */
  readonly codeIndex?: CodeIndex;
  findNearest(request: NearestRequest): Promise<Hits>;
  countIds(filter: IdFilter): Promise<number>;
  /** In hash order. */
  listIds(filter?: IdFilter): Promise<Uint32Array>;
  /** Returns a few `ids` in hash order, at a cost that does not depend on `size`. */
  sortIds(ids: ArrayLike<number>): Promise<Uint32Array>;
  /** The first `count` ids in hash order that differ in content. */
  sampleIds(count: number): Promise<Uint32Array>;
  /** In the order of `ids`. Without `ids`, of all images in any order. */
  readKeys(ids?: ArrayLike<number>): Promise<ImageKeys>;
  readSketches(ids: ArrayLike<number>): Promise<Sketches>;
  /** The embeddings, in hash order. */
  readVectors(filter?: IdFilter): Promise<ListedVectors>;
  /** What must be removed and added so that exactly the images of `keys` are stored. */
  diffKeys(keys: ImageKeys): Promise<{ staleIds: Uint32Array; missingKeys: ImageKeys }>;
}

/** Hash tables of 64-bit codes, one for each 32-bit word, which its low `bucketBits` bits address. */
export interface CodeIndex {
  readonly bucketBits: number;
  /** The ids of the matching images, each with its least Hamming distance. */
  findCodes(request: CodeRequest): Promise<Map<number, number>>;
}

/** Asks for the images in `buckets` whose code is within `maxDistance` of one of `codes`. */
export interface CodeRequest {
  /** Each is a list of words. */
  readonly codes: readonly (readonly number[])[];
  /** For each word, the buckets to read. */
  readonly buckets: readonly (readonly number[])[];
  readonly maxDistance: number;
}

export interface IdSubset {
  readonly ids: ArrayLike<number>;
  /** Lets a reader cache what it derives from `ids`. Subsets with equal keys must have equal `ids`. */
  readonly cacheKey?: string;
}

export interface IdFilter {
  /** By default, all images. */
  readonly within?: IdSubset;
  readonly excludedIds?: readonly ArrayLike<number>[];
}

export interface NearestRequest {
  /** One sketch per example. The query vector is their sum under `exampleWeights`. */
  readonly examples: readonly Sketches[];
  readonly exampleWeights: readonly number[];
  readonly field: FieldName;
  readonly limit: number;
  readonly filter?: IdFilter;
  /** Ids that earlier pages returned. They are no hits, but stay in the shortlist, so that its order is stable. */
  readonly seenIds?: readonly ArrayLike<number>[];
  /** Allows a faster search with a recall of at least 0.99. */
  readonly approximate?: boolean;
  /** Orders the `size` nearest images by `scorer`. The others follow in their exact order. */
  readonly shortlist?: { readonly size: number; readonly scorer: ShortlistScorer };
  readonly background?: boolean;
}

export interface Hits {
  /** The best first. */
  readonly ids: Uint32Array;
  /** How many ranks only the hash order decided. */
  readonly tieCount: number;
  /** For each hit of a search in the embedding: the scorer's value in a shortlist, else its cosine to the query vector. */
  readonly similarities?: Float64Array;
}

export interface ListedVectors {
  readonly ids: Uint32Array;
  readonly vectors: VectorList;
  /** How unlike the collection each image is: 0 for a typical one. */
  readonly novelties?: Float32Array;
}

/** The input of a `ShortlistScorer`. */
export interface Shortlist<Options = unknown> {
  /** The embeddings of the examples, then of the shortlist. Images with equal sketches share one. */
  readonly vectors: VectorList;
  readonly exampleWeights: readonly number[];
  readonly options: Options;
}

/**
 * Names a worker task that returns a score for each row of a `Shortlist`; higher is better. The index runs it on the
 * thread that has the vectors, so retrieval and re-ranking are one task.
 */
export interface ShortlistScorer {
  readonly moduleUrl: string;
  readonly name: string;
  readonly options: unknown;
}

export function createScorer<Name extends string, Options>(
  table: TaskTable<NoInfer<Record<Name, (shortlist: Shortlist<Options>) => Float64Array>>>,
  name: Name,
  options: Options,
): ShortlistScorer {
  return { moduleUrl: table.moduleUrl.href, name, options };
}

export function concatHits(head: Hits, tail: Hits): Hits {
  const ids = new Uint32Array(head.ids.length + tail.ids.length);
  ids.set(head.ids);
  ids.set(tail.ids, head.ids.length);
  let similarities: Float64Array | undefined;
  if (head.similarities && tail.similarities) {
    similarities = new Float64Array(ids.length);
    similarities.set(head.similarities);
    similarities.set(tail.similarities, head.ids.length);
  }
  return { ids, tieCount: head.tieCount + tail.tieCount, similarities };
}
