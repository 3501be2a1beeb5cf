import { invalidInput } from './errors.js';
import { setting } from './settings.js';

/** The address at which browsers reach the server through a proxy. */
export interface PublicUrl {
  /** Undefined without KOLMO_PUBLIC_URL. */
  readonly origin?: string;
  /** Such as `/kolmo`, with no trailing slash. Empty at the root. */
  readonly basePath: string;
}

/** The base path is substituted into HTML, scripts and cookies, so it may hold nothing that they would escape. */
const BASE_PATH_PATTERN = /^(\/[\w.~%-]+)*$/;

export function parsePublicUrl(text: string | undefined): PublicUrl {
  if (!text) return { basePath: '' };
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) {
    const basePath = url.pathname.replace(/\/$/, '');
    if (BASE_PATH_PATTERN.test(basePath)) return { origin: url.origin, basePath };
  }
  throw invalidInput(
    'Expected a URL such as https://example.com/kolmo/ for KOLMO_PUBLIC_URL: http or https, with no user, query or fragment, and only letters, digits and "-._~" in the segments of its path.',
  );
}

let cachedPublicUrl: PublicUrl | undefined;

export function getPublicUrl(): PublicUrl {
  return (cachedPublicUrl ??= parsePublicUrl(setting('KOLMO_PUBLIC_URL')));
}

/** Turns the path of a route into the one that a browser must request. */
export function addBasePath(path: string): string {
  return getPublicUrl().basePath + path;
}

/** Routes are served with and without the base path, so that probes and local clients need not know it. */
export function stripBasePath(url: string, basePath: string): string {
  if (!url.startsWith(basePath)) return url;
  const rest = url.slice(basePath.length);
  if (rest.startsWith('/')) return rest;
  return rest === '' || rest.startsWith('?') ? `/${rest}` : url;
}
