import { KolmoError } from '@kolmo/core';
import { viewKey } from '@kolmo/imaging';
import type { Access } from '../../platform/auth/access.js';
import { requireRole } from '../../platform/auth/viewer.js';
import { DAY } from '../../platform/common/limits.js';
import { addBasePath } from '../../platform/common/public-url.js';
import type { Context } from '../../platform/graphql/context.js';
import { getView } from '../collections/view.js';
import type { Rendition } from './renditions.js';
import type { Image } from './repository.js';

/** The last URL of each image object. Cached images recur, and signing was the largest cost of their fields. */
const lastUrls = { thumbnail: new WeakMap<object, SignedUrl>(), preview: new WeakMap<object, SignedUrl>() };

interface SignedUrl {
  readonly digest: string;
  readonly expires: number;
  readonly url: string;
}

/**
 * A URL that an `<img>` can use. It stays the same all day, so that browsers cache it, and lasts a day longer,
 * unless the key that asked for it is revoked.
 */
export function getRenditionUrl(
  { services, viewer }: Context,
  image: Pick<Image, 'collectionId' | 'hash' | 'view'>,
  rendition: Rendition,
): string {
  const { id, digest } = requireRole(viewer, 'reader');
  const expires = ((Math.floor(Date.now() / DAY) + 2) * DAY) / 1000;
  const last = lastUrls[rendition].get(image);
  if (last?.digest === digest && last.expires === expires) return last.url;
  // `view` is in the URL only to invalidate browser caches when it changes.
  const view = Buffer.from(viewKey(getView(image))).toString('base64url');
  const path = `/images/${image.collectionId}/${image.hash}/${rendition}.webp?${view && `view=${view}&`}for=${id}&expires=${expires}`;
  const url = `${addBasePath(path)}&signature=${services.access.sign(`${digest} ${path}`)}`;
  lastUrls[rendition].set(image, { digest, expires, url });
  return url;
}

/** The remaining validity of a rendition URL, in seconds. Throws if it has expired. */
export async function getRemainingSeconds(access: Access, url: string): Promise<number> {
  const [, signed, id, expires, signature] =
    /^(.*[?&]for=(\d{1,9})&expires=(\d+))&signature=([\w-]+)/.exec(url) ?? [];
  const seconds = Number(expires) - Math.floor(Date.now() / 1000);
  const viewer = seconds > 0 && (await access.findViewerById(Number(id)));
  if (viewer && access.verify(`${viewer.digest} ${signed}`, signature)) return seconds;
  throw new KolmoError(
    'FORBIDDEN',
    "This URL's signature is wrong or has expired, or its key was revoked. Ask GraphQL for the URL again.",
  );
}
