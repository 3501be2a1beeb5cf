/** Resolves what a client asked for against the labels as they are now, while the collection is locked. */
import { KolmoError } from '@kolmo/core';
import { normaliseName } from '../../platform/common/text.js';
import { intArray } from '../../platform/database/bulk.js';
import type { EditTransaction } from '../history/edit-repository.js';
import { readLabelMerges } from '../history/name-repository.js';
import { formatNames } from '../history/summary.js';

/** The current name of each label. A label that has been merged stands for the label that it was merged into. */
export async function resolveLabelIds(
  { tx, collectionId }: EditTransaction,
  ids: readonly number[],
): Promise<string[]> {
  if (ids.length === 0) return [];
  const labels = await tx.label.findMany({ where: { collectionId, id: { in: [...ids] } } });
  if (labels.length === new Set(ids).size) return labels.map(({ name }) => name);
  const targets = new Map(
    (await readLabelMerges(tx, collectionId)).map(({ fromId, toId }) => [fromId, toId]),
  );
  const targetIds = new Set(ids.map((id) => targets.get(id) ?? id));
  const resolved = await tx.label.findMany({ where: { collectionId, id: { in: [...targetIds] } } });
  if (resolved.length === targetIds.size) return resolved.map(({ name }) => name);
  throw new KolmoError('UNKNOWN_LABEL', 'A label in "addIds" has been deleted. Choose another label.');
}

/** Replaces each name that no label has by the oldest label that differs from it only in letter case. */
export async function resolveLetterCase(
  { tx, collectionId }: EditTransaction,
  names: readonly string[],
): Promise<string[]> {
  if (names.length === 0) return [];
  const labels = await tx.label.findMany({
    where: { collectionId },
    select: { name: true },
    orderBy: { id: 'asc' },
  });
  const existing = labels.map(({ name }) => name);
  return names.map((name) =>
    existing.includes(name)
      ? name
      : (existing.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name),
  );
}

/** Throws CONFLICT unless each image has exactly `expectedLabels`. */
export async function requireExpectedLabels(
  { tx }: EditTransaction,
  imageIds: readonly number[],
  expectedLabels: readonly string[],
): Promise<void> {
  const expected = expectedLabels.map(normaliseName);
  const [conflict] = await tx.$queryRaw<{ key: string; labels: string[]; author: string | null }[]>`
    SELECT key, labels, (SELECT author FROM "EditedFact" JOIN "Edit" e ON e.id = "editId"
        WHERE "imageId" = i.id AND kind = 'LABEL' ORDER BY e.id DESC LIMIT 1) AS author
    FROM "Image" i, LATERAL (SELECT ARRAY(SELECT name FROM "ImageLabel" JOIN "Label" l ON l.id = "labelId"
      WHERE "imageId" = i.id ORDER BY name) AS labels) own
    WHERE id = ANY (${intArray(imageIds)}) AND NOT (labels @> ${expected}::text[] AND labels <@ ${expected}::text[])
    LIMIT 1`;
  if (!conflict) return;
  const { key, labels, author } = conflict;
  throw new KolmoError(
    'CONFLICT',
    `${author ? `“${author}”` : 'Someone'} changed “${key}” first: it has ${formatNames(labels, 'label') || 'no label'}. Nothing was changed.`,
  );
}
