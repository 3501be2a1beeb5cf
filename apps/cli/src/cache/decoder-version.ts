import { DECODER_VERSION, type FoundFile, hasDecodingChanged } from '@kolmo/imaging';
import { type CacheDirectory, cacheName } from './directory.js';

const VERSION_FILE = `decoder-${cacheName('version')}`;
/** The kinds of cache file whose content depends on decoded pixels. */
const DERIVED_PREFIXES = ['contents-', 'features-', 'index-'];

/** Clears a cache that another decoder version wrote, unless all of `files` decode as they did then. */
export function invalidateOutdatedCache(directory: CacheDirectory, files: readonly FoundFile[]): void {
  // An empty directory may be an unmounted share, whose files cannot be checked.
  if (files.length === 0 || directory.readValue(VERSION_FILE) === DECODER_VERSION) return;
  const names = DERIVED_PREFIXES.flatMap((prefix) => directory.list(prefix));
  if (names.length > 0 && files.some(({ path }) => hasDecodingChanged(path))) {
    for (const name of names) directory.remove(name);
  }
  directory.writeValue(VERSION_FILE, DECODER_VERSION);
}
