import type { Job } from '@/api/job';
import { getCollectionHref, getRunHref } from '@/lib/params';

export type ListedJob = Job & { run: { id: string; progress: { secondsLeft: number } | null } | null };

interface ResultLink {
  label: string;
  href: string;
}

const GALLERY = { label: 'Gallery', page: '' };

/** The page that shows what each kind of job has done. `param` passes the job's id to it. */
const RESULTS: Partial<Record<string, { label: string; page: string; param?: string; view?: string }>> = {
  import: GALLERY,
  unzip: GALLERY,
  demo: GALLERY,
  index: { label: 'Settings', page: 'settings' },
  rebuild: { label: 'Settings', page: 'settings' },
  scan: { label: 'Results', page: 'similar', param: 'scan' },
  duplicates: { label: 'Duplicates', page: 'duplicates' },
  comparison: { label: 'Results', page: 'duplicates', view: 'compare' },
  audit: { label: 'Audit', page: 'audit' },
  map: { label: 'Map', page: 'map' },
  split: { label: 'Splits', page: 'audit' },
  tuning: { label: 'Results', page: 'settings' },
};

export function getResultLink({ id, kind, state, collectionName, run }: ListedJob): ResultLink | undefined {
  if (run)
    return { label: state === 'SUCCEEDED' ? 'Results' : 'Open', href: getRunHref(collectionName, run.id) };
  const result = state === 'SUCCEEDED' ? RESULTS[kind] : undefined;
  if (!result) return undefined;
  const { label, page, param, view } = result;
  return { label, href: getCollectionHref(collectionName, page, param ? { [param]: id } : { view }) };
}
