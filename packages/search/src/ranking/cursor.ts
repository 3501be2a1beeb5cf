/**
 * A cursor is the set of ids returned so far. An offset in a ranking would not do: the diffusion, m_p's
 * statistics and the projection all shift as images come and go. With the set, the next page is the best of
 * the rest under today's ranking, so nothing repeats or is skipped, on any replica and after any restart.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { KolmoError } from '@kolmo/core';

/** The most results that one search can page through. */
export const MAX_PAGED = 4_000_000;

/** Allocating and clearing zlib's default buffers takes longer than compressing a few pages. */
const SMALL_BUFFERS = { windowBits: 10, memLevel: 3, chunkSize: 1024 };

export interface Cursor {
  readonly seenIds: Uint32Array;
  /** The score of the last match so far. It caps those of the next page. */
  readonly maxScore: number;
}

export const FIRST_CURSOR: Cursor = { seenIds: new Uint32Array(), maxScore: 1 };

export function writeCursor(
  seenIds: ArrayLike<number>,
  pageIds: ArrayLike<number>,
  maxScore: number,
): string {
  const ids = new Uint32Array(seenIds.length + pageIds.length);
  ids.set(seenIds);
  ids.set(pageIds, seenIds.length);
  ids.sort();
  for (let index = ids.length - 1; index > 0; index--) ids[index] -= ids[index - 1];
  const options = { level: 3, ...(ids.byteLength <= SMALL_BUFFERS.chunkSize && SMALL_BUFFERS) };
  return `${deflateRawSync(ids, options).toString('base64url')}~${maxScore}`;
}

export function readCursor(cursor: string): Cursor {
  try {
    const [idsText, scoreText = '1'] = cursor.split('~');
    const maxScore = Number(scoreText);
    if (!(maxScore >= 0 && maxScore <= 1)) throw new RangeError('maxScore must be from 0 to 1.');
    const bytes = inflateRawSync(Buffer.from(idsText, 'base64url'), { maxOutputLength: MAX_PAGED * 4 });
    const ids = new Uint32Array(new Uint8Array(bytes).buffer);
    for (let index = 1; index < ids.length; index++) ids[index] += ids[index - 1];
    return { seenIds: ids, maxScore };
  } catch {
    throw new KolmoError(
      'INVALID_CURSOR',
      'This is no cursor of a search. Pass the endCursor of the page before, unchanged.',
    );
  }
}
