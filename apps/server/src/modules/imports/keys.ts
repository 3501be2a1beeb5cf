/** Assigns keys in an import, so that each stays unique. No I/O. */
import type { Source } from '../../generated/prisma/client.js';
import { isKeyTooLong } from '../../platform/common/text.js';
import { getDisplacedKey } from '../images/displaced-key.js';
import type { StoredImage } from './repository.js';
import type { SourceFile } from './stored-images.js';

export function getFileKey({ keyPrefix }: Source, { relative }: SourceFile): string {
  return (keyPrefix + relative).normalize();
}

export interface KeyRequests {
  /** Every image of the collection. */
  images: readonly StoredImage[];
  renames: ReadonlyMap<StoredImage, string>;
  /** Missing images, which give up their key if a file needs it. */
  displaceableImages: ReadonlySet<StoredImage>;
  newKeys: readonly string[];
}

export interface KeyAssignment {
  changedKeys: Map<StoredImage, string>;
  /** Those of `newKeys` that are taken or too long. */
  refusedKeys: Set<string>;
}

/** Renames go before new files. An image whose requested key is refused keeps its own, if that is still free. */
export function assignKeys({ images, renames, displaceableImages, newKeys }: KeyRequests): KeyAssignment {
  const fixedImages = images.filter((image) => !renames.has(image) && !displaceableImages.has(image));
  const takenKeys = new Set(fixedImages.map(({ key }) => key));
  const claimKey = (key: string): boolean => {
    if (takenKeys.has(key) || isKeyTooLong(key)) return false;
    takenKeys.add(key);
    return true;
  };
  const changedKeys = new Map([...renames].filter(([, key]) => claimKey(key)));
  for (const image of renames.keys())
    if (!changedKeys.has(image) && !claimKey(image.key)) changedKeys.set(image, getDisplacedKey(image));
  const refusedKeys = new Set(newKeys.filter((key) => !claimKey(key)));
  for (const image of displaceableImages)
    if (takenKeys.has(image.key)) changedKeys.set(image, getDisplacedKey(image));
  return { changedKeys, refusedKeys };
}
