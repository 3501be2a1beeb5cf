import { splitIntoSubarrays, TaskTable } from '@kolmo/core';
import { stackRows } from '@kolmo/core/math';
import type { SearchIndex, WorkOptions } from '@kolmo/search';
import { QUANTITIES, type AuditedImage } from './issues.js';
import type { DescribedImages } from './tasks.js';

const auditTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/audit/tasks.js', import.meta.url),
);

export const MIN_OUTLIER_SCORE = 0.5;
/** Every image is compared with this many, chosen by content, so the cost is linear. */
const SAMPLE_SIZE = 1024;
const IMAGES_PER_TASK = 5000;

/** Resolves to the inspection of each id, or to null where it has none. */
export type InspectionLoader = (
  ids: number[],
) => Promise<readonly ((AuditedImage & { readonly appearance: readonly number[] }) | null)[]>;

/**
 * By id, a score from 0 to 1 that rises with an image's distance from the rest. By default it scores all images that
 * have an inspection.
 */
export async function scoreOutliers(
  index: SearchIndex,
  loadInspections: InspectionLoader,
  { ids, background, signal }: WorkOptions & { ids?: readonly number[] } = {},
): Promise<Map<number, number>> {
  const { reader, dependencies } = index.getSnapshot();
  async function describeImages(requestedIds: Uint32Array): Promise<DescribedImages> {
    const inspections = await loadInspections(Array.from(requestedIds));
    const inspectedIds = requestedIds.filter((_, position) => inspections[position]);
    const images = inspections.filter((image) => image !== null);
    const appearances = images.map((image) => [
      ...image.appearance,
      5 * image.sharpness,
      3 * image.shadowLevel,
      3 * image.highlightLevel,
      image.information,
    ]);
    return {
      ids: inspectedIds,
      sketches: await reader.readSketches(inspectedIds),
      appearances: stackRows(appearances, appearances[0]?.length ?? 0),
      sizes: stackRows(
        images.map((image) => [QUANTITIES.logSide(image), QUANTITIES.logAspect(image)]),
        2,
      ),
    };
  }
  const scores = new Map<number, number>();
  let sample: DescribedImages | undefined;
  for (const batch of splitIntoSubarrays(
    await (ids ? reader.sortIds(ids) : reader.listIds()),
    IMAGES_PER_TASK,
  )) {
    signal?.throwIfAborted();
    sample ??= await describeImages(await reader.sampleIds(SAMPLE_SIZE));
    const scored = await describeImages(batch);
    if (scored.ids.length === 0) continue;
    const values = await dependencies.workerPool.run(
      auditTasks,
      'computeOutlierScores',
      { scored, sample },
      background,
    );
    scored.ids.forEach((id, position) => scores.set(id, values[position]));
  }
  return scores;
}
