/** JSON whose long integers, such as 64-bit ids, keep their digits. They become `JSON.rawJSON` values. */

const LONG_INTEGER = /^-?\d{16,}$/;
const HAS_LONG_INTEGER = /(?:^|[:,[\s])-?\d{16,}(?:[,}\]\s]|$)/;

/** The number with these digits, or a raw value if a double would change them. */
export function parseExactNumber(source: string): unknown {
  return LONG_INTEGER.test(source) && String(Number(source)) !== source
    ? JSON.rawJSON(source)
    : Number(source);
}

/** Whether `JSON.parse` may round an integer of this text. */
export function hasLongInteger(text: string): boolean {
  return HAS_LONG_INTEGER.test(text);
}

export function parseExactJson(text: string): unknown {
  if (!hasLongInteger(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' ? parseExactNumber(context!.source!) : value,
  );
}

// TypeScript 6, through which ESLint reads types, does not declare it.
declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}
