import { KolmoError } from '@kolmo/core';

/** The server's limits. docs/limits.md states these and those of the packages. */
export const LIMITS = {
  requestBytes: 256 * 2 ** 20,
  /** Without a Content-Length, a body must be buffered to detect that it is too large. */
  unannouncedRequestBytes: 32 * 2 ** 20,
  /** Enough to sign in. */
  anonymousRequestBytes: 4096,
  jsonValues: 5_000_000,
  jsonContainers: 200_000,
  jsonDepth: 64,
  requestsAMinute: 30_000,
  wrongKeysPerClient: 20,
  wrongKeysPerPeer: 200,
  wrongKeysPerProcess: 1000,
  socketSubscriptions: 100,
  socketMessageBytes: 64 * 2 ** 10,
  queryTokens: 10_000,
  queryDepth: 20,
  queryFields: 2000,
  rootFields: 100,
  aliases: 200,
  repeats: 100,
  queryCost: 250_000,
  pageSize: 1000,
  imagesPerRequest: 1000,
  /** Their sketches, plus as many deleted rows, fill the 4 GiB of a WebAssembly memory. */
  imagesPerCollection: 15_000_000,
  /** An image's id is a 32-bit integer. */
  imagesPerShardedCollection: 2_000_000_000,
  keyBytes: 1024,
  nameCharacters: 200,
  labelsPerImage: 1000,
  metadataBytes: 64 * 2 ** 10,
  inputDepth: 32,
  vectorDimensions: 65_536,
  /** Per collection. */
  vectorSets: 32,
  exampleTextCharacters: 10_000,
  polygonVertices: 200,
  rangesPerFilter: 100,
  metadataValuesPerFilter: 1000,
  /** Liked and unliked examples together. */
  examplesPerSearch: 100,
  /** Per call. */
  measuresPerPair: 50,
  clusters: 200,
  archiveBytes: 20_000_000_000,
  /** Enough to add five labels to each of a million images. */
  factsPerStep: 5_000_000,
  /** Summed over all images of one edit. */
  metadataBytesPerStep: 256 * 2 ** 20,
  measuresPerRun: 200,
  /** Each answer includes its own page of images. */
  answersPerPage: 100,
  measuresPerPool: 10,
  poolDepth: 100,
  restorableDays: 7,
  sessionDays: 30,
} as const;

export const MIN_ADMIN_KEY_LENGTH = 16;

export const DAY = 24 * 60 * 60 * 1000;

/** Throws if an amount exceeds its limit. `what` completes "At most 1,000 ...". */
export function checkLimit(amount: number, limit: number, what: string): void {
  if (amount > limit) {
    const [max, input] = [limit, amount].map((number) => number.toLocaleString('en'));
    throw new KolmoError('LIMIT_EXCEEDED', `At most ${max} ${what} are allowed, but there are ${input}.`);
  }
}
