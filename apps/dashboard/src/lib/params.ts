import { BASE_PATH } from '@/lib/base-path';

/** Search parameters to set: a list repeats its name, and null, undefined or '' removes it. */
export type Params = Record<string, string | readonly string[] | null | undefined>;

export function href(path: string, params: Params, base?: URLSearchParams | string): string {
  const search = new URLSearchParams(base);
  for (const [name, value] of Object.entries(params)) {
    search.delete(name);
    for (const item of [value].flat()) if (item) search.append(name, item);
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

/** The current page's path and query as `Link` and the router take them: without the base path, which they add. */
export function getCurrentHref(): string {
  return (location.pathname.replace(BASE_PATH, '') || '/') + location.search;
}

/** Changes the view of the current page, as a step that Back undoes. `useSearchParams` follows. */
export function setParams(params: Params, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', href(location.pathname, params, location.search));
}

/** A page below /collection/, such as 'settings'; '' is the gallery. */
export function getCollectionHref(collection: string, page = '', params: Params = {}): string {
  return href(page ? `/collection/${page}/` : '/collection/', { c: collection, ...params });
}

export function getRunHref(collection: string, run: string): string {
  return getCollectionHref(collection, 'runs/run', { run });
}

/** The measure behind “Find the source”. */
export const SOURCE_MEASURE = 'keypoints';
