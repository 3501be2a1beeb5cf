/** Brings a collection's inspections up to date. New images are judged by the stored norm until enough have changed. */
import { findIssues, fitBounds, scoreOutliers, type Bound } from '@kolmo/analysis/audit';
import { splitIntoBatches } from '@kolmo/core';
import { decodeInspection, inspectionMeasure, viewKey, type Inspection } from '@kolmo/imaging';
import type { WorkOptions } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getView } from '../collections/view.js';
import type { BackfillDependency } from '../features/backfill.js';
import { loadFeatures } from '../features/features.js';
import { findUninspectedImages, readAuditedImages, writeFindings, writeInspections } from './repository.js';

export type AuditDependency = BackfillDependency | 'indexes';

const BATCH_SIZE = 2000;
/** A collection of up to this many images has its norm fitted after every change, and a larger one after this share. */
const REFIT = { maxImageCount: 2000, changedShare: 0.05 };

async function loadInspections(
  services: Needs<AuditDependency>,
  collection: Collection,
  ids: number[],
  background = false,
): Promise<(Inspection | null)[]> {
  const features = await loadFeatures(services, getView(collection), inspectionMeasure, ids, background, {
    skipMissing: true,
  });
  return features.map((feature) => feature && decodeInspection(feature));
}

/** An image whose file cannot be read is left for the next update. */
async function inspectNewImages(
  services: Needs<AuditDependency>,
  collection: Collection,
  { background, signal }: WorkOptions,
): Promise<void> {
  for (const images of splitIntoBatches(
    await findUninspectedImages(services.db, collection.id),
    BATCH_SIZE,
  )) {
    signal?.throwIfAborted();
    const inspections = await loadInspections(
      services,
      collection,
      images.map(({ id }) => id),
      background,
    );
    const rows = images.flatMap((image, index) =>
      inspections[index] ? { ...image, ...inspections[index] } : [],
    );
    await writeInspections(services.db, rows);
  }
}

export async function updateAudit(
  services: Needs<AuditDependency>,
  collection: Collection,
  options: WorkOptions = {},
): Promise<void> {
  const { db } = services;
  const { id: collectionId, revision, imageCount } = collection;
  const key = viewKey(getView(collection));
  const stored = await db.prisma.audit.findUnique({ where: { collectionId } });
  const previous = stored?.viewKey === key ? stored : undefined;
  if (previous && previous.revision >= revision) return;
  if (stored && !previous) await db.prisma.inspection.deleteMany({ where: { image: { collectionId } } });
  await inspectNewImages(services, collection, options);

  const unjudgedImages = await readAuditedImages(db, collectionId, { isUnjudged: true });
  const changeCount = (previous?.changeCount ?? 0) + unjudgedImages.length;
  const norm =
    imageCount > REFIT.maxImageCount && changeCount <= REFIT.changedShare * imageCount ? previous : undefined;
  const images = norm ? unjudgedImages : await readAuditedImages(db, collectionId, { isUnjudged: false });
  const { index } = await services.indexes.open(collection);
  const outlierScores = await scoreOutliers(
    index,
    (ids) => loadInspections(services, collection, ids, options.background),
    { ...options, ids: norm && images.map(({ id }) => id) },
  );
  const bounds = (norm?.bounds as Bound[] | undefined) ?? fitBounds(images);
  for (const batch of splitIntoBatches(images, BATCH_SIZE))
    await writeFindings(
      db,
      batch.map((image) => ({
        id: image.id,
        issues: findIssues(image, bounds),
        outlierScore: outlierScores.get(image.id) ?? 0,
      })),
    );

  const audit = {
    revision,
    viewKey: key,
    bounds,
    changeCount: norm ? changeCount : 0,
  };
  await db.prisma.$transaction([
    // A cached filter on issues may match other images now.
    db.prisma.collection.update({ where: { id: collectionId }, data: { truthRevision: { increment: 1 } } }),
    db.prisma.audit.upsert({ where: { collectionId }, create: { collectionId, ...audit }, update: audit }),
  ]);
}
