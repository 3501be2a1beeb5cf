const COUNT_LABELS = {
  added: 'added',
  renamed: 'of them under a numbered key',
  unchanged: 'already here',
  replaced: 'replaced',
  moved: 'moved',
  edited: 'edited',
  restored: 'restored',
  missing: 'missing',
  removed: 'moved to the trash',
  skipped: 'skipped',
};

/** The server's `JobCounts`, and the number of skipped files. */
export type Counts = Record<keyof typeof COUNT_LABELS, number>;

export const COUNT_NAMES = Object.keys(COUNT_LABELS) as (keyof Counts)[];

export function createCounts(): Counts {
  return Object.fromEntries(COUNT_NAMES.map((name) => [name, 0])) as Counts;
}

/** Such as "2 added, 3 already here". */
export function formatCounts(counts: Counts): string {
  const parts = COUNT_NAMES.filter((name) => counts[name] > 0).map(
    (name) => `${counts[name].toLocaleString('en')} ${COUNT_LABELS[name]}`,
  );
  return parts.join(', ') || 'no images found';
}
