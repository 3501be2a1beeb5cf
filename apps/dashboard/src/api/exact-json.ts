/** Like `JSON.parse`, but an integer that a double would change, such as a 64-bit id, becomes a `JSON.rawJSON` value. */
export function parseExactJson(text: string): unknown {
  if (!/(?<![.\w])\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value: unknown, { source = '' }: { source?: string } = {}) =>
    /^-?\d{16,}$/.test(source) && String(value) !== source ? JSON.rawJSON(source) : value,
  );
}

/** Whether a JSON value is an object with fields. */
export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

// TypeScript 6, through which ESLint reads types, does not declare it.
declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}
