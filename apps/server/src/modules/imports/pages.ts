/** The pages of stacks, for a collection whose view makes each an image. */
import { listPages, splitPage, type FoundFile } from '@kolmo/imaging';
import { LRUCache } from 'lru-cache';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';

/** Counting reads the whole file, which a rescan of an unchanged directory should not repeat. */
let pageCounts: LRUCache<string, number> | undefined;
const MAX_CACHED_COUNTS = 200_000;

export async function applyStackSetting(
  { backgroundAnalyser }: Needs<'backgroundAnalyser'>,
  { collection, signal }: JobContext<unknown>,
  files: FoundFile[],
): Promise<FoundFile[]> {
  if (getView(collection).stacks !== 'pages') return files;
  pageCounts ??= new LRUCache({ max: MAX_CACHED_COUNTS });
  return listPages(backgroundAnalyser, files, pageCounts, signal);
}

/** Whether one of the two is a page of the other, as after a change of the view's `stacks`. */
export function isSameStack(...files: { path: string | null; stamp: string | null }[]): boolean {
  const [first, second] = files.map(({ path }) => splitPage(path ?? ''));
  return (
    first.filePath === second.filePath && files[0].stamp === files[1].stamp && !first.page !== !second.page
  );
}
