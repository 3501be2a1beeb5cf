import { useState } from 'react';
import type { graphql } from '@/api/graphql';
import { showError } from '@/lib/toast';
import type { ImageFilter } from '@/shared/filter/filter';
import type { GridSelection, ImageList } from '@/shared/images/grid';

export type ImageSelection = ReturnType<typeof graphql.scalar<'ImageSelection'>>;

/** What a list needs to be selected beyond its loaded images. */
export interface FullList {
  /** Selects exactly the list's images. */
  filter: ImageFilter;
  /** See `PatchedImage.listId`. */
  listId: string;
  /** The keys from `first` to `last`, both included. */
  keysBetween: (first: number, last: number) => Promise<string[]>;
}

export interface Selection extends GridSelection {
  count: number;
  /** For the server. */
  images: ImageSelection;
  selectAll: () => void;
  clear: () => void;
  /** Selects again what this selection held, after the action that cleared it has failed. */
  restore: () => void;
}

/** With `inverted`, all of the list is selected but for `keys`. */
const EMPTY_SELECTION = { inverted: false, keys: new Set<string>() as ReadonlySet<string> };

export function useSelection(source: ImageList, fullList?: FullList, isInitiallySelected = false): Selection {
  const [{ inverted, keys }, setState] = useState({ ...EMPTY_SELECTION, inverted: isInitiallySelected });
  const mark = (changedKeys: readonly string[], selected: boolean): void =>
    setState((previous) => {
      const keys = new Set(previous.keys);
      for (const key of changedKeys) keys[selected === previous.inverted ? 'delete' : 'add'](key);
      return { ...previous, keys };
    });
  const addRange = (first: number, last: number): void => {
    const loaded = Array.from(
      { length: last - first + 1 },
      (_, index) => source.getImage(first + index)?.key,
    );
    if (fullList && loaded.includes(undefined))
      fullList.keysBetween(first, last).then((all) => mark(all, true), showError);
    else
      mark(
        loaded.filter((key) => key !== undefined),
        true,
      );
  };
  const has: Selection['has'] = ({ key }) => keys.has(key) !== inverted;
  return {
    count: inverted ? Math.max(0, source.count - keys.size) : keys.size,
    images: inverted ? { filter: fullList?.filter, except: [...keys] } : { keys: [...keys] },
    has,
    toggle: (image) => mark([image.key], !has(image)),
    mark,
    addRange,
    selectAll: () =>
      fullList ? setState({ ...EMPTY_SELECTION, inverted: true }) : addRange(0, source.count - 1),
    clear: () => setState(EMPTY_SELECTION),
    restore: () => (inverted ? setState({ inverted, keys }) : mark([...keys], true)),
  };
}
