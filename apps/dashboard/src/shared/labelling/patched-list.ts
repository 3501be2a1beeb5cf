import type { ImageFilter } from '@/shared/filter/filter';
import type { GridImage } from '@/shared/images/grid-image';
import type { PatchedImage } from '@/shared/images/patches';

/** The conditions on labels, as the server applies them. No other condition depends on a patch. */
function passesLabelFilter({ labels }: GridImage, filter: ImageFilter): boolean {
  const hasLabel = (name: string): boolean => labels.includes(name);
  return (
    (!filter.labels?.length || filter.labels.some(hasLabel)) &&
    (filter.allLabels ?? []).every(hasLabel) &&
    !filter.withoutLabels?.some(hasLabel) &&
    !(filter.unlabelled && labels.length > 0)
  );
}

export interface LoadedRange {
  /** Consecutive images of the list, in key order. */
  images: readonly GridImage[];
  includesStart: boolean;
  includesEnd: boolean;
}

export function getListId(filter: ImageFilter | null): string {
  return JSON.stringify(filter ?? {});
}

/** The loaded images as they will be once the server has saved `patches`. */
export function applyPatches(
  { images, includesStart, includesEnd }: LoadedRange,
  patches: ReadonlyMap<string, PatchedImage>,
  filter: ImageFilter | null,
): GridImage[] {
  // Pages that were read at different times may overlap.
  const byKey = new Map(images.map((image) => [image.key, image]));
  const isInRange = (key: string): boolean =>
    (includesStart || key > (images.at(0)?.key ?? key)) && (includesEnd || key < (images.at(-1)?.key ?? key));
  const returning: GridImage[] = [];
  for (const [key, patched] of patches) {
    if (patched.isDeleted || !passesLabelFilter(patched, filter ?? {})) byKey.delete(key);
    else if (byKey.has(key)) byKey.set(key, patched);
    else if (patched.listId === getListId(filter) && isInRange(key)) returning.push(patched);
  }
  const list = [...byKey.values()];
  for (const image of returning) list.splice(list.findLastIndex(({ key }) => key < image.key) + 1, 0, image);
  return list;
}
