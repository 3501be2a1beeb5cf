import type { Job } from '@/api/job';
import { formatCount, formatPlural } from '@/lib/format';

/** What the server reports of an upload or a job. An absent count is 0. */
export type Counts = Partial<NonNullable<Job['counts']> & { skipped: number }>;

const formatImageCount = (count: number): string => formatPlural(count, 'image');

const SENTENCES: [name: keyof Counts, format: (count: number) => string][] = [
  ['added', (count) => `Added ${formatImageCount(count)}.`],
  ['renamed', (count) => `${formatCount(count)} got a numbered key, as a different image has the same name.`],
  ['unchanged', (count) => `${formatCount(count)} ${count === 1 ? 'was' : 'were'} already here.`],
  ['replaced', (count) => `Replaced ${formatImageCount(count)}.`],
  ['moved', (count) => `${formatPlural(count, 'file')} had moved.`],
  ['edited', (count) => `${formatPlural(count, 'file')} had been edited.`],
  ['restored', (count) => `Restored ${formatImageCount(count)}.`],
  ['missing', (count) => `${formatPlural(count, 'file')} ${count === 1 ? 'is' : 'are'} missing.`],
  ['removed', (count) => `Moved ${formatImageCount(count)} to the trash.`],
  ['skipped', (count) => `Skipped ${formatPlural(count, 'file')}.`],
  [
    'decodedNames',
    (count) => `Check ${formatPlural(count, 'name')}: a wrong encoding garbles names without an error.`,
  ],
];

/** One sentence for each count above 0. */
export function describeCounts(counts: Counts): string {
  return SENTENCES.flatMap(([name, format]) => (counts[name] ? format(counts[name]) : [])).join(' ');
}

export function describeJobCounts({ state, counts, skippedCount }: Job): string {
  const text = describeCounts({ ...counts, skipped: skippedCount });
  return text || (counts && state === 'SUCCEEDED' ? 'No images found.' : '');
}
