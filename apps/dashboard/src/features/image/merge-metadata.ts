import { isJsonObject } from '@/api/exact-json';

const isEqual = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export interface Merge {
  /** Undefined stands for an absent field. */
  value: unknown;
  /** The fields that both sides have changed differently, each with its current value. `value` has the draft's. */
  conflicts: string[];
}

/** Applies the changes from `base` to `draft` to `current`, field by field. */
export function mergeMetadata(base: unknown, draft: unknown, current: unknown, path: string[] = []): Merge {
  if (isEqual(base, draft)) return { value: current, conflicts: [] };
  if (isEqual(base, current) || isEqual(draft, current)) return { value: draft, conflicts: [] };
  if (!isJsonObject(draft) || !isJsonObject(current))
    return {
      value: draft,
      conflicts: [`${path.join('.') || 'the metadata'} to ${JSON.stringify(current) ?? 'nothing'}`],
    };
  const baseFields = isJsonObject(base) ? base : {};
  const fields = Object.keys({ ...current, ...draft }).map((name) => ({
    name,
    ...mergeMetadata(baseFields[name], draft[name], current[name], [...path, name]),
  }));
  return {
    value: Object.fromEntries(
      fields.filter(({ value }) => value !== undefined).map(({ name, value }) => [name, value]),
    ),
    conflicts: fields.flatMap(({ conflicts }) => conflicts),
  };
}
