import { KolmoError } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { toPage, type Page } from '../../platform/graphql/paging.js';
import type { ImageFilter } from '../images/filter-repository.js';
import { readImagesById, type Image } from '../images/repository.js';
import { readSortedIds, type ImageSort } from './repository.js';

export interface PageRequest {
  size: number;
  after?: string;
  offset: number;
  filter?: ImageFilter | null;
  sort?: ImageSort | null;
}

/** In the order of keys a cursor holds a key, and in any other a position. */
export async function readSortedPage(
  { db, imageCache }: Needs<'db' | 'imageCache'>,
  collection: Collection,
  request: PageRequest,
): Promise<Page<Image>> {
  const { size, after = '0', filter, sort } = request;
  if (!sort || (sort.by === 'KEY' && !sort.descending)) return imageCache.readPage(collection, request);
  if (!/^\d{1,9}$/.test(after))
    throw new KolmoError('INVALID_CURSOR', 'Pass the endCursor of a page with the same "sort" as "after".');
  const offset = Number(after) + request.offset;
  const ids = await readSortedIds(db, collection.id, { sort, filter, limit: size + 1, offset });
  const images = await readImagesById(db, ids);
  return toPage(
    ids.flatMap((id) => images.get(id) ?? []),
    size,
    ({ id }) => String(offset + ids.indexOf(id) + 1),
  );
}
