import { folderLabel } from '@kolmo/imaging';
import { normaliseName } from '../../platform/common/text.js';
import type { Labelling } from './labels.js';

/** The label of a file at this path below its source. Empty at the top level. */
export function getDirectoryLabel(path: string): string {
  return normaliseName(folderLabel(path) ?? '');
}

/** The labels that images get from the directories in their paths. */
export function getDirectoryLabellings(images: readonly { id: number; path: string }[]): Labelling[] {
  return images.flatMap(({ id, path }) => {
    const name = getDirectoryLabel(path);
    return name ? [{ imageId: id, name }] : [];
  });
}
