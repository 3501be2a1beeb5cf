import { formatCount } from '@kolmo/core';

const MAX_NOTED = 10;

/**
 * One spelling for labels that differ only in letter case: the collection's own, or else the file's most frequent.
 * A label that the collection has stays as it is. So does a single letter, since "a" and "A" are two classes of
 * handwriting. Returns the spellings that change.
 */
export function chooseSpellings(
  fileLabels: readonly string[],
  existing: readonly string[],
): Map<string, string> {
  const counts = new Map<string, number>();
  for (const name of fileLabels) counts.set(name, (counts.get(name) ?? 0) + 1);
  const namesByFrequency = [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const preferred = new Map(
    [...existing, ...namesByFrequency].reverse().map((name) => [name.toLowerCase(), name]),
  );
  const known = new Set(existing);
  return new Map(
    namesByFrequency.flatMap((name) => {
      const spelling = preferred.get(name.toLowerCase())!;
      return spelling === name || known.has(name) || [...name].length === 1
        ? []
        : [[name, spelling] as const];
    }),
  );
}

export function describeSpellings(spellings: ReadonlyMap<string, string>): string[] {
  if (spellings.size === 0) return [];
  const changes = [...spellings].slice(0, MAX_NOTED).map(([from, to]) => `“${from}” as “${to}”`);

  return [
    `Letter case was ignored in ${formatCount(spellings.size, 'label')}, reading ${changes.join(', ')}.`,
  ];
}
