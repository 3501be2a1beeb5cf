/**
 * An inverted file of keypoints. A write adds a segment, and the newest segments are merged once they are about
 * as large as the one before, so a write costs its own images and a query reads few segments.
 */
import { packByteTable } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { MAX_SEGMENT_ROWS, type Segment } from './segment.js';
import { keypointIndexTasks } from './task-table.js';
import type { Candidate } from './vote.js';

/** A segment is merged with the newer ones unless it has more than this many times their images. */
const MERGE_RATIO = 8;
/** A segment with a greater share of removed images is rewritten. */
const MAX_REMOVED_SHARE = 0.3;

function countImages({ ids }: Segment): number {
  return ids.reduce((count, id) => count + Math.sign(id), 0);
}

/** Consecutive segments that are to become one, with their number of images. */
function planMerges(segments: readonly Segment[]): { segments: Segment[]; imageCount: number }[] {
  const groups: ReturnType<typeof planMerges> = [];
  for (const segment of segments.toReversed()) {
    const [imageCount, newer] = [countImages(segment), groups[0]];
    const joins =
      newer &&
      imageCount <= MERGE_RATIO * newer.imageCount &&
      imageCount + newer.imageCount <= MAX_SEGMENT_ROWS;
    if (joins)
      groups[0] = { segments: [segment, ...newer.segments], imageCount: imageCount + newer.imageCount };
    else groups.unshift({ segments: [segment], imageCount });
  }
  return groups.filter(({ imageCount }) => imageCount > 0);
}

/** It is immutable. A write returns another index, which shares the unchanged segments. */
export class KeypointIndex {
  constructor(
    private readonly workerPool: WorkerPool,
    private readonly segments: readonly Segment[] = [],
  ) {}

  get byteLength(): number {
    return this.segments
      .flatMap(({ ids, offsets, tags, signatures, poses }) => [ids, offsets, tags, signatures, poses])
      .reduce((sum, { byteLength }) => sum + byteLength, 0);
  }

  /** Of at most `MAX_SEGMENT_ROWS` images, for `addSegments`. */
  buildSegment(
    ids: readonly number[],
    features: readonly Uint8Array[],
    background = false,
  ): Promise<Segment> {
    return this.workerPool.run(
      keypointIndexTasks,
      'buildSegment',
      { ids, features: packByteTable(features) },
      background,
    );
  }

  /** Their images must not be stored yet. */
  async addSegments(added: readonly Segment[], background = false): Promise<KeypointIndex> {
    const merged: Segment[] = [];
    for (const { segments, imageCount } of planMerges([...this.segments, ...added])) {
      const isCompact =
        segments.length === 1 && imageCount >= (1 - MAX_REMOVED_SHARE) * segments[0].ids.length;
      merged.push(
        isCompact
          ? segments[0]
          : await this.workerPool.run(keypointIndexTasks, 'mergeSegments', segments, background),
      );
    }
    return new KeypointIndex(this.workerPool, merged);
  }

  removeIds(ids: ReadonlySet<number>): KeypointIndex {
    const segments = this.segments.map((segment) => {
      if (ids.size === 0 || !segment.ids.some((id) => ids.has(id))) return segment;
      const remainingIds = new Uint32Array(new SharedArrayBuffer(segment.ids.byteLength));
      remainingIds.set(segment.ids.map((id) => (ids.has(id) ? 0 : id)));
      return { ...segment, ids: remainingIds };
    });
    return new KeypointIndex(this.workerPool, segments);
  }

  /** The images that probably share an area with the image of `feature`, the likeliest first. */
  findCandidates(feature: Uint8Array, background = false): Promise<Candidate[]> {
    return this.workerPool.run(
      keypointIndexTasks,
      'findCandidates',
      { segments: this.segments, feature },
      background,
    );
  }
}
