/**
 * Finds the postings that resemble an example's keypoints. Each keypoint probes its own key and the keys with its
 * weakest bits flipped (Lv and others), direct and mirrored, and a posting must agree in its signature too (Jégou,
 * Douze and Schmid).
 */
import {
  countKeypoints,
  FIELD_OFFSETS,
  getDataView,
  HEADER_BYTES,
  RECORD_BYTES,
  WEAK_BIT_COUNT,
} from '@kolmo/distance/keypoints';
import { MIRROR_MASKS, readKey, readSignature } from './posting.js';
import { TAG_BITS, type Segment } from './segment.js';

/** An example with few keypoints flips more of their bits. */
const TARGET_PROBE_COUNT = 4000;
const MIN_FLIPPED_BITS = 2;
/** Of 32 bits. */
export const MAX_SIGNATURE_DISTANCE = 5;
/** Past this many postings, the longest lists are skipped. They hold common patterns, such as letters. */
const MAX_SCANNED_COUNT = 6_000_000;

/** `VOTE_WORDS` words a vote, in the order of the example's keypoints. */
export type Votes = Int32Array;
export const VOTE_WORDS = 3;
/**
 * `slot` numbers the rows of all segments consecutively. `query` is twice the index of the example's keypoint, plus 1
 * if it is mirrored. `pose` has the signatures' distance above its 16 bits.
 */
export const VOTE_FIELDS = { slot: 0, query: 1, pose: 2 } as const;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** For each query in turn, its 2^`flippedBitCount` keys. */
function listProbes(example: DataView, flippedBitCount: number): Int32Array {
  const probeCount = 1 << flippedBitCount;
  const keys = new Int32Array((2 * probeCount * (example.byteLength - HEADER_BYTES)) / RECORD_BYTES);
  for (
    let offset = HEADER_BYTES, first = 0;
    first < keys.length;
    offset += RECORD_BYTES, first += 2 * probeCount
  ) {
    const weakBits = example.getInt32(offset + FIELD_OFFSETS.weakBits, true);
    keys[first] = readKey(example, offset);
    for (let rank = 0; rank <= flippedBitCount; rank++) {
      const mask = rank < flippedBitCount ? 1 << ((weakBits >> (5 * rank)) & 31) : MIRROR_MASKS.key;
      for (let index = first; index < first + (1 << rank); index++)
        keys[index + (1 << rank)] = keys[index] ^ mask;
    }
  }
  return keys;
}

function findLowerBound(tags: Uint16Array, start: number, end: number, tag: number): number {
  for (let length = end - start; length > 0; length >>= 1) {
    const half = length >> 1;
    // Without a branch, which would be mispredicted half of the time.
    start += ((tags[start + half] - tag) >> 31) & (length - half);
  }
  return start;
}

/** The start and the end of each key's postings. */
function findRanges({ rowBits, offsets, tags }: Segment, keys: Int32Array): Int32Array {
  const lowKeyBits = TAG_BITS - rowBits;
  const ranges = new Int32Array(2 * keys.length);
  // These reads are independent, so their cache misses overlap.
  for (let probe = 0; probe < keys.length; probe++) {
    ranges[2 * probe] = offsets[keys[probe] >> lowKeyBits];
    ranges[2 * probe + 1] = offsets[(keys[probe] >> lowKeyBits) + 1];
  }
  for (let probe = 0; lowKeyBits > 0 && probe < keys.length; probe++) {
    const firstTag = (keys[probe] << rowBits) & 0xffff;
    const start = findLowerBound(tags, ranges[2 * probe], ranges[2 * probe + 1], firstTag);
    const isEmpty = start === ranges[2 * probe + 1] || tags[start] >= firstTag + (1 << rowBits);
    ranges[2 * probe + 1] = isEmpty
      ? start
      : findLowerBound(tags, start, ranges[2 * probe + 1], firstTag + (1 << rowBits));
    ranges[2 * probe] = start;
  }
  return ranges;
}

function findMaxLength(lengths: Int32Array): number {
  for (let maxLength = MAX_SCANNED_COUNT; ; maxLength >>= 1) {
    let total = 0;
    for (const length of lengths) total += length <= maxLength ? length : 0;
    if (total <= MAX_SCANNED_COUNT) return maxLength;
  }
}

export function collectVotes(segments: readonly Segment[], feature: Uint8Array): Votes {
  const example = getDataView(feature);
  const affordableBitCount = Math.round(Math.log2(TARGET_PROBE_COUNT / countKeypoints(feature)));
  const flippedBitCount = Math.max(MIN_FLIPPED_BITS, Math.min(WEAK_BIT_COUNT, affordableBitCount));
  const keys = listProbes(example, flippedBitCount);
  const segmentRanges = segments.map((segment) => findRanges(segment, keys));
  const lengths = new Int32Array(keys.length);
  for (const ranges of segmentRanges)
    for (let probe = 0; probe < keys.length; probe++)
      lengths[probe] += ranges[2 * probe + 1] - ranges[2 * probe];
  const maxLength = findMaxLength(lengths);

  let votes = new Int32Array(2 ** 16);
  let wordCount = 0;
  for (let probe = 0; probe < keys.length; probe++) {
    if (lengths[probe] === 0 || lengths[probe] > maxLength) continue;
    const requiredLength = wordCount + VOTE_WORDS * lengths[probe];
    if (requiredLength > votes.length) votes = new Int32Array(votes.buffer.transfer(8 * requiredLength));
    const query = probe >> flippedBitCount;
    const signature =
      readSignature(example, HEADER_BYTES + RECORD_BYTES * (query >> 1)) ^
      (query & 1 ? MIRROR_MASKS.signature : 0);
    for (let index = 0, firstSlot = 0; index < segments.length; firstSlot += segments[index++].ids.length) {
      const { ids, rowBits, tags, signatures, poses } = segments[index];
      const end = segmentRanges[index][2 * probe + 1];
      for (let position = segmentRanges[index][2 * probe]; position < end; position++) {
        const distance = countBits(signature ^ signatures[position]);
        if (distance > MAX_SIGNATURE_DISTANCE) continue;
        const row = tags[position] & ((1 << rowBits) - 1);
        if (ids[row] === 0) continue;
        votes[wordCount++] = firstSlot + row;
        votes[wordCount++] = query;
        votes[wordCount++] = poses[position] | (distance << 16);
      }
    }
  }
  return votes.subarray(0, wordCount);
}
