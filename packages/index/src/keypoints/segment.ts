/**
 * A segment is an immutable inverted file over up to 65,536 images, in shared memory, at 8 bytes a keypoint.
 *
 * Its postings are sorted by key. A posting's 16-bit tag has the image's row in its low `rowBits` bits. The bits that
 * a small segment does not need for the row hold the key's low bits, and `offsets` resolves only the rest. So
 * `offsets` grows with the segment, and the answers do not depend on how the images are divided among segments.
 */
import { unpackByteTable, type ByteTable } from '@kolmo/core';
import { getDataView, getStoredCount, HEADER_BYTES, RECORD_BYTES } from '@kolmo/distance/keypoints';
import { KEY_BITS, readKey, readPose, readSignature } from './posting.js';

export const TAG_BITS = 16;
export const MAX_SEGMENT_ROWS = 2 ** TAG_BITS;

/** Only the first keypoints of an image are indexed: a few votes suffice to nominate it, and verification reads all. */
const INDEXED_SHARE = 3 / 8;

export interface Segment {
  /** The image of each row, or 0 if it has been removed. A removal replaces this array. */
  readonly ids: Uint32Array;
  readonly rowBits: number;
  /** Where the postings start for each value of the key's high bits, and where the last ones end. */
  readonly offsets: Uint32Array;
  readonly tags: Uint16Array;
  readonly signatures: Int32Array;
  readonly poses: Uint16Array;
}

type PostingVisitor = (key: number, row: number, signature: number, pose: number) => void;

/** A counting sort, which calls `visitPostings` twice. */
function sortPostings(
  ids: readonly number[] | Uint32Array,
  visitPostings: (visit: PostingVisitor) => void,
): Segment {
  const starts = new Uint32Array(2 ** KEY_BITS + 1);
  visitPostings((key) => starts[key + 1]++);
  for (let key = 1; key < starts.length; key++) starts[key] += starts[key - 1];
  const count = starts.at(-1)!;
  const rowBits = 32 - Math.clz32(Math.max(1, ids.length - 1));
  const lowKeyBits = TAG_BITS - rowBits;
  const segment = {
    ids: new Uint32Array(new SharedArrayBuffer(4 * ids.length)),
    rowBits,
    offsets: new Uint32Array(new SharedArrayBuffer(4 * (2 ** (KEY_BITS - lowKeyBits) + 1))),
    tags: new Uint16Array(new SharedArrayBuffer(2 * count)),
    signatures: new Int32Array(new SharedArrayBuffer(4 * count)),
    poses: new Uint16Array(new SharedArrayBuffer(2 * count)),
  };
  const { offsets, tags, signatures, poses } = segment;
  segment.ids.set(ids);
  for (let index = 0; index < offsets.length; index++) offsets[index] = starts[index << lowKeyBits];
  visitPostings((key, row, signature, pose) => {
    const position = starts[key]++;
    tags[position] = (key << rowBits) | row;
    signatures[position] = signature;
    poses[position] = pose;
  });
  return segment;
}

export function buildSegment({ ids, features }: { ids: readonly number[]; features: ByteTable }): Segment {
  const views = unpackByteTable(features).map(getDataView);
  return sortPostings(ids, (visit) =>
    views.forEach((view, row) => {
      const budget = getStoredCount({ width: view.getUint32(0, true), height: view.getUint32(4, true) });
      const end = Math.min(view.byteLength, HEADER_BYTES + RECORD_BYTES * Math.round(INDEXED_SHARE * budget));
      for (let offset = HEADER_BYTES; offset < end; offset += RECORD_BYTES)
        visit(readKey(view, offset), row, readSignature(view, offset), readPose(view, offset));
    }),
  );
}

/** Removed images are left out. */
export function mergeSegments(segments: readonly Segment[]): Segment {
  const ids: number[] = [];
  const newRows = segments.map((segment) =>
    Int32Array.from(segment.ids, (id) => (id ? ids.push(id) - 1 : -1)),
  );
  return sortPostings(ids, (visit) =>
    segments.forEach(({ rowBits, offsets, tags, signatures, poses }, index) => {
      const rows = newRows[index];
      for (let highKey = 0, position = 0; position < tags.length; position++) {
        while (offsets[highKey + 1] <= position) highKey++;
        const row = rows[tags[position] & ((1 << rowBits) - 1)];
        const key = (highKey << (TAG_BITS - rowBits)) | (tags[position] >> rowBits);
        if (row >= 0) visit(key, row, signatures[position], poses[position]);
      }
    }),
  );
}
