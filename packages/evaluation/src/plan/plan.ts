import { createHash } from 'node:crypto';
import { KolmoError, TimeSlicer } from '@kolmo/core';
import type { ReportImage, Summary } from '../model/report.js';
import { DEFAULT_DEPTH, DEFAULT_SEED, type GroundTruth, type Setup } from '../model/setup.js';
import { toViewRecord } from '../model/view.js';
import { checkOptions, checkTruth, chooseCutoffs } from './checks.js';
import { Gallery } from './gallery.js';
import { fingerprintItems, orderItems, type Item } from './items.js';
import { createCopyKey, drawShare, halfOf, sample } from './sampling.js';

/** What is known of an evaluation before anything is ranked. */
export type PlanSummary = Omit<Summary, 'chance' | 'measures' | 'comparisons' | 'notes'>;

export interface Plan {
  readonly outline: PlanSummary;
  readonly items: readonly Item[];
  readonly classes: readonly string[];
  readonly gallery: Gallery;
  readonly queries: readonly Item[];
  readonly depth: number;
  readonly exact: boolean;
  readonly fingerprint: string;
}

/** The most results that a report keeps for one measure: queries times depth. */
export const MAX_KEPT_RESULTS = 50_000_000;
const SHARED_LABEL: GroundTruth = { relevance: 'label' };

/** Checks a setup without ranking, and throws what `evaluate` would. The images are as the report will list them. */
export async function prepareEvaluation(
  setup: Setup,
): Promise<{ outline: PlanSummary; images: ReportImage[] }> {
  const timeSlicer = new TimeSlicer(setup.signal);
  const plan = await makePlan(setup, timeSlicer);
  return { outline: plan.outline, images: await listImages(plan, timeSlicer) };
}

export function listImages({ items }: Plan, timeSlicer: TimeSlicer): Promise<ReportImage[]> {
  return timeSlicer.map(items, ({ image: { id, name, hash }, classes }) => ({ id, name, hash, classes }));
}

export async function makePlan(setup: Setup, timeSlicer: TimeSlicer): Promise<Plan> {
  const { images, truth = SHARED_LABEL, protocol = {}, seed = DEFAULT_SEED, exact = false } = setup;
  checkOptions(setup, protocol);
  const items = await orderItems(images, truth, protocol, timeSlicer);
  const byLabel = truth.relevance === 'label' || truth.relevance === 'class';
  const labelled = byLabel ? await timeSlicer.filter(items, (item) => item.classes.length > 0) : items;
  const names = new Set<string>();
  await timeSlicer.forEach(items, (item) => item.classes.forEach((name) => names.add(name)));
  const classes = [...names].sort();

  const { split, half } = protocol;
  const listed = protocol.queries !== undefined || typeof split === 'object';
  let asking = await timeSlicer.filter(
    items,
    (item) => (item.seeks.length > 0 || !!item.grades) && (item.listed || !listed),
  );
  let ranked = protocol.distractors ? items : labelled;
  checkTruth(
    truth,
    images.length,
    asking.length,
    ranked.length === labelled.length && byLabel ? classes : [],
  );
  if (split !== undefined) {
    const getCopyKey = await createCopyKey(items, protocol.copySets ?? [], timeSlicer);
    const queryKeys =
      typeof split === 'number'
        ? await drawShare(asking, getCopyKey, split, seed, timeSlicer)
        : new Set(await timeSlicer.map(await timeSlicer.filter(items, (item) => item.listed), getCopyKey));
    const isOnQuerySide = (item: Item): boolean => queryKeys.has(getCopyKey(item));
    asking = await timeSlicer.filter(asking, isOnQuerySide);
    ranked = await timeSlicer.filter(ranked, (item) => !isOnQuerySide(item));
  }

  const minGrade = truth.relevance === 'judgements' ? truth.minGrade : undefined;
  const rules = {
    includeQuery: !!protocol.includeQuery,
    excludeGroup: !!protocol.excludeGroup,
    excludeCopies: !!protocol.excludeCopies || split !== undefined,
    split: split !== undefined,
  };
  const gallery = await Gallery.of(ranked, { ...rules, minGrade: minGrade ?? 0 }, timeSlicer);
  if (half) asking = await timeSlicer.filter(asking, (item) => halfOf(item) === half);
  const eligible = await timeSlicer.filter(asking, (item) => gallery.answers(item));
  if (eligible.length === 0) {
    const hint = rules.excludeGroup
      ? 'Each class needs images from two groups or more.'
      : `A class needs two images or more${rules.split ? ' that are not copies of each other' : ''}.`;
    throw new KolmoError(
      'NO_QUERIES',
      `No query has a relevant image among the others. ${byLabel ? hint : 'Check the ground truth.'}`,
    );
  }
  const queries = await sample(eligible, protocol.sample ?? Infinity, seed, timeSlicer);

  const cutoffs = chooseCutoffs(setup.cutoffs, ranked.length, rules.includeQuery || rules.split);
  const depth = Math.min(ranked.length, Math.max(setup.depth ?? DEFAULT_DEPTH, ...cutoffs));
  if (depth * queries.length > MAX_KEPT_RESULTS) {
    throw new KolmoError(
      'LIMIT_EXCEEDED',
      `${queries.length} queries with ${depth} results each are more than the ${MAX_KEPT_RESULTS} that a report keeps. Sample the queries, or lower the cut-offs and depth.`,
    );
  }
  const outline: PlanSummary = {
    images: images.length,
    classes: classes.length,
    queries: queries.length,
    gallery: ranked.length,
    leftOut: { unlabelled: items.length - labelled.length, nothingRelevant: asking.length - eligible.length },
    duplicates: {
      ...(await countDuplicates(protocol.distractors ? items : labelled, timeSlicer)),
      ...(rules.split && protocol.copySets && { copySets: protocol.copySets.length }),
    },
    groundTruth: {
      relevance: truth.relevance,
      ...(minGrade !== undefined && { minGrade }),
      origins: Object.fromEntries(Object.entries(truth.origins ?? {}).sort()),
      fingerprint: await fingerprintItems(items, truth, timeSlicer),
    },
    protocol: { ...rules, half: half ?? null, eligibleQueries: eligible.length, seed },
    ...(setup.view && { view: toViewRecord(setup.view) }),
    cutoffs,
  };
  const digest = createHash('sha256').update(
    JSON.stringify([outline.groundTruth.fingerprint, outline.protocol, cutoffs, depth, exact]),
  );
  for (const list of [queries, ranked])
    digest.update(Uint32Array.from([list.length, ...(await timeSlicer.map(list, ({ id }) => id))]));
  return { outline, items, classes, gallery, queries, depth, exact, fingerprint: digest.digest('hex') };
}

async function countDuplicates(
  items: readonly Item[],
  timeSlicer: TimeSlicer,
): Promise<PlanSummary['duplicates']> {
  let copies = 0;
  const conflicting = new Set<string>();
  await timeSlicer.forEach(items, ({ image, classes }, index) => {
    const previous = items[index - 1];
    if (previous?.image.hash !== image.hash) return;
    copies++;
    if (JSON.stringify(previous.classes) !== JSON.stringify(classes)) conflicting.add(image.hash);
  });
  return { copies, conflicting: conflicting.size };
}
