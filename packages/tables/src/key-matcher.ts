import { unescape } from 'node:querystring';
import { TimeSlicer } from '@kolmo/core';

/** The keys that a name may stand for: none, one, or several if it is ambiguous. */
export interface KeyMatch {
  readonly keys: readonly string[];
  /** The directories that were removed from the start of the name to find them. */
  readonly removedPrefix: string;
}

/** Suffixes of more directories than this are not tried. */
const MAX_SUFFIX_DEPTH = 32;

function normalizePath(name: string): string {
  return name
    .normalize()
    .replace(/[\\/]+/g, '/')
    .replace(/^(\.?\/)+/, '');
}

/** A path and each of its suffixes: a/b/c, b/c, c. */
function listPathSuffixes(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(-MAX_SUFFIX_DEPTH).map((_, index, last) => last.slice(index).join('/'));
}

export function foldPath(name: string): string {
  return normalizePath(name).toLowerCase();
}

export function removeExtension(path: string): string {
  return path.replace(/\.[a-z\d]{2,5}$/, '');
}

/** Label Studio stores an upload under eight hexadecimal digits and its name. */
const UPLOAD_PREFIX = /^[\da-f]{8}(-|__)/;

/** What Django, and so Label Studio, keeps of an uploaded file's name. */
function sanitizeName(name: string): string {
  return name
    .trim()
    .replaceAll(' ', '_')
    .replace(/[^\p{L}\p{N}_.-]/gu, '');
}

/** The path in a URL, or in a link to Label Studio's local storage. Undefined for any other name. */
function parseUrlPath(name: string): string | undefined {
  const match = /\/data\/local-files\/?\?d=(.*)|^(?:[a-z][a-z\d]+:\/\/|\/data\/upload\/)([^?]*)/is.exec(name);
  return match ? unescape(match[1] ?? match[2]) : undefined;
}

/** Finds the image that a user's file means by a name. A stricter reading always goes before a looser one. */
export class KeyMatcher {
  readonly #exact = new Set<string>();
  readonly #byPath = new Map<string, string[]>();
  readonly #byFoldedPath = new Map<string, string[]>();
  readonly #bySuffix = new Map<string, string[]>();
  readonly #byStem = new Map<string, string[]>();

  readonly #bySanitizedName = new Map<string, string[]>();

  private constructor() {}

  static async create(keys: Iterable<string>): Promise<KeyMatcher> {
    const matcher = new KeyMatcher();
    await new TimeSlicer().forEach(keys, (key) => matcher.#add(key));
    return matcher;
  }

  #add(key: string): void {
    if (this.#exact.has(key)) return;
    this.#exact.add(key);
    const path = normalizePath(key);
    const folded = path.toLowerCase();
    this.#byPath.getOrInsert(path, []).push(key);
    this.#byFoldedPath.getOrInsert(folded, []).push(key);
    const name = folded.slice(folded.lastIndexOf('/') + 1);
    if (/[^\w.-]/.test(name))
      for (const form of new Set([name, removeExtension(name)].map(sanitizeName)))
        this.#bySanitizedName.getOrInsert(form, []).push(key);
    for (const suffix of listPathSuffixes(folded)) {
      this.#bySuffix.getOrInsert(suffix, []).push(key);
      this.#byStem.getOrInsert(removeExtension(suffix), []).push(key);
    }
  }

  /** The keys that end in `path`, with or without their extension. `path` is a result of `foldPath`. */
  findByStem(path: string): readonly string[] {
    return this.#bySuffix.get(path) ?? this.#byStem.get(path) ?? [];
  }

  match(name: string): KeyMatch {
    const literal = this.#matchPath(name);
    if (literal.keys.length > 0) return literal;
    const urlPath = parseUrlPath(name);
    const linked = urlPath === undefined ? literal : this.#matchPath(urlPath);
    const baseName = foldPath(urlPath ?? name)
      .split('/')
      .at(-1)!;
    if (linked.keys.length > 0 || !UPLOAD_PREFIX.test(baseName)) return linked;
    const uploadedName = baseName.replace(UPLOAD_PREFIX, '');
    const keys = new Set([
      ...this.findByStem(uploadedName),
      ...(this.#bySanitizedName.get(uploadedName) ?? []),
    ]);
    // Two uploads of one name are different files, of which at most one is this image.
    return { keys: [...keys], removedPrefix: baseName.slice(0, -uploadedName.length) };
  }

  #matchPath(name: string): KeyMatch {
    if (this.#exact.has(name)) return { keys: [name], removedPrefix: '' };
    const path = normalizePath(name);
    const folded = path.toLowerCase();
    const keys =
      this.#byPath.get(path) ??
      this.#byFoldedPath.get(folded) ??
      this.#bySuffix.get(folded) ??
      this.#byStem.get(folded);
    if (keys) return { keys, removedPrefix: '' };
    // A path that starts above the collection's directory ends in a whole key.
    for (const suffix of listPathSuffixes(path)) {
      const whole = this.#byPath.get(suffix) ?? this.#byFoldedPath.get(suffix.toLowerCase());
      if (whole) return { keys: whole, removedPrefix: path.slice(0, -suffix.length).toLowerCase() };
    }
    return { keys: [], removedPrefix: '' };
  }
}
