import { invalidInput } from './errors.js';
import { checkLimit, LIMITS } from './limits.js';

/** Normalises the name of a collection, label or set, so that names that look equal compare equal. */
export function normaliseName(text: string): string {
  return text.trim().normalize();
}

export function parseName(text: string, what: string): string {
  const name = normaliseName(text);
  if (name === '') throw invalidInput(`${what} cannot be empty.`);
  checkLimit(name.length, LIMITS.nameCharacters, `characters in ${what.toLowerCase()}`);
  return name;
}

export function parseKey(text: string): string {
  if (text === '') throw invalidInput("An image's key cannot be empty.");
  const key = text.normalize();
  checkLimit(Buffer.byteLength(key), LIMITS.keyBytes, "bytes in an image's key");
  return key;
}

export function parseKeyPrefix(text: string | null | undefined): string | undefined {
  checkLimit(text?.length ?? 0, LIMITS.nameCharacters, 'characters in a key prefix');
  return text?.normalize();
}

/** Parses a row id. Invalid text returns 0, which matches no row. */
export function parseId(text: string): number {
  return /^\d{1,9}$/.test(text) ? Number(text) : 0;
}

/** The bytes of base64 text or of a `data:` URI. */
export function decodeBase64(text: string): Buffer {
  return Buffer.from(text.replace(/^\s*data:[^,]*,/, ''), 'base64');
}

/** PostgreSQL can store neither a NUL nor half a surrogate pair. */
export function checkStorable(value: unknown, name: string, depth = 0): void {
  if (typeof value === 'string' && /[\0\p{Surrogate}]/u.test(value)) {
    throw invalidInput(`"${name}" holds a NUL or a broken Unicode character. Remove it.`);
  }
  if (typeof value !== 'object' || value === null) return;
  checkLimit(depth, LIMITS.inputDepth, `levels of nesting in "${name}"`);
  if (Array.isArray(value)) return value.forEach((item) => checkStorable(item, name, depth + 1));
  for (const [key, item] of Object.entries(value)) {
    // Files are large, and are never stored as text.
    if (key === 'base64' && typeof item === 'string' && item.length > LIMITS.metadataBytes) continue;
    checkStorable(key, name, depth);
    checkStorable(item, depth === 0 ? key : name, depth + 1);
  }
}

export function isKeyTooLong(key: string): boolean {
  return Buffer.byteLength(key) > LIMITS.keyBytes;
}
