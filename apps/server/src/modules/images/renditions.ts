import { KolmoError } from '@kolmo/core';
import { DECODER_VERSION, REVISED_FORMATS } from '@kolmo/imaging';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getView } from '../collections/view.js';
import { decodeOriginal, ORIGINAL_COLUMNS } from './originals.js';

/** The longest side of each kind of rendition, in pixels. */
export const SIDES = { thumbnail: 320, preview: 1600 } as const;
export type Rendition = keyof typeof SIDES;

/** Renders in progress, by collection id and file name, so that equal requests share one. */
const pendingRenders = new Map<string, Promise<Uint8Array>>();

/** Renders a thumbnail or preview on first request, and caches it. */
export async function getRendition(
  services: Needs<'analyser' | 'db' | 'log' | 'renditions' | 'storage' | 'uploads'>,
  collectionId: number,
  hash: string,
  rendition: Rendition,
): Promise<Uint8Array> {
  const { db, renditions, analyser, log } = services;
  const originals = { where: { hash }, select: ORIGINAL_COLUMNS, take: 8 };
  const collection = await db.prisma.collection.findFirst({
    where: { id: collectionId, deletedAt: null },
    select: { view: true, images: originals },
  });
  const copies = collection?.images.length
    ? collection.images
    : await db.prisma.deletedImage.findMany({ ...originals, where: { hash, collectionId } });
  if (!collection || copies.length === 0)
    throw new KolmoError('UNKNOWN_IMAGE', 'This image has been deleted or replaced.');

  const { window, channels } = getView(collection);
  const side = SIDES[rendition];
  // The sweep recognises a name by its numeric parts, so the channels are marked by signs and not by a letter.
  const baseName = [hash, side, ...(window ?? []), ...(channels ? [`+${channels.join('+')}`] : [])].join('_');
  const isRevised = REVISED_FORMATS.includes(copies[0].format);
  const getName = (version: number): string =>
    version > 1 ? `${baseName}_${version}.webp` : `${baseName}.webp`;
  const name = getName(isRevised ? DECODER_VERSION : 1);

  async function loadOrRender(): Promise<Uint8Array> {
    const cached = await renditions.get(name);
    if (cached) return cached;
    for (const copy of copies) {
      const webp = await decodeOriginal(services, copy, (source) =>
        analyser.thumbnail(source, side, { window, channels }),
      );
      if (!webp) continue;
      await renditions
        .put(name, webp)
        .catch((err: unknown) => log.warn({ err }, 'A rendition was not cached.'));
      return webp;
    }
    // While the file is offline, the rendition of an earlier decoder version is the only one.
    for (let version = isRevised ? DECODER_VERSION - 1 : 0; version >= 1; version--) {
      const outdated = await renditions.get(getName(version));
      if (outdated) return outdated;
    }
    throw new KolmoError(
      'UNREADABLE_FILE',
      "This image's file is gone or has changed. Import its folder again.",
    );
  }

  const key = `${collectionId}/${name}`;
  return pendingRenders.getOrInsertComputed(key, () =>
    loadOrRender().finally(() => pendingRenders.delete(key)),
  );
}
