import type { Analysis, View } from '@kolmo/imaging';
import { intArray, records } from '../../platform/database/bulk.js';
import { sql } from '../../platform/database/database.js';
import { deleteImageVectors } from '../features/vector-repository.js';
import type { Change } from '../images/change.js';
import { Matcher } from '../images/matcher.js';
import { restoreAnnotations } from '../trash/annotation-repository.js';
import { assignNumberedKeys } from './numbered-keys.js';

export interface NewImage {
  key: string;
  /** If `features` is empty, the index reads the signature from the database. */
  analysis: Analysis;
  /** Undefined for an upload. */
  file?: { sourceId: number; path: string; stamp: string };
}

export interface StoreResult {
  id: number;
  /** False for an image that was replaced or restored. */
  added: boolean;
  /** Whether it returned from the trash. */
  isRestored: boolean;
  /** Whether it was added under a numbered key. */
  isRenamed: boolean;
  /** `restored` also covers an image that was missing. */
  outcome: 'added' | 'unchanged' | 'replaced' | 'restored';
}

/** For each way to treat a key that is taken, the condition under which the image that has it is overwritten. */
const OVERWRITE_CONDITIONS = {
  replace: sql`true`,
  keepBoth: sql`old.hash = excluded.hash`,
  skipIfDifferent: sql`old.hash = excluded.hash`,
  skip: sql`false`,
};

export type ConflictPolicy = keyof typeof OVERWRITE_CONDITIONS;

/** The policy of an upload's options. */
export function getConflictPolicy(options: { replace: boolean; keepBoth?: boolean }): ConflictPolicy {
  if (options.replace) return 'replace';
  return options.keepBoth ? 'keepBoth' : 'skipIfDifferent';
}

interface WrittenRow {
  id: number;
  key: string;
  isInserted: boolean;
  /** Null for an inserted row. */
  updateOutcome: StoreResult['outcome'] | null;
}

const CONTENT_COLUMNS = 'hash text, width int, height int, "byteSize" int, format text, notes text[]';

/** Finds the deleted image that each new one continues: for a file by content, for an upload by content and key. */
async function findDeletedIds(
  { tx, collection }: Change,
  images: readonly NewImage[],
): Promise<Map<NewImage, number>> {
  const deletedImages = await tx.deletedImage.findMany({
    where: { collectionId: collection.id, hash: { in: images.map(({ analysis }) => analysis.hash) } },
    select: { id: true, key: true, hash: true },
    orderBy: { deletedAt: 'desc' },
  });
  const matcher = new Matcher(deletedImages, images);
  matcher.matchBy(
    ({ hash, key }) => hash + key,
    ({ analysis, key }) => analysis.hash + key,
  );
  matcher.matchBy(
    ({ hash }) => hash,
    ({ analysis, file }) => file && analysis.hash,
  );
  return new Map([...matcher.matches].map(([{ id }, image]) => [image, id]));
}

/**
 * Adds, restores or replaces images, whose keys must differ and whose signatures were made under `view`. Returns
 * those that were stored, with their stored keys. An upload of the bytes that a source's present image already has leaves it in its source.
 */
export async function storeImages<Item extends NewImage>(
  change: Change,
  requestedImages: readonly Item[],
  view: View,
  onConflict: ConflictPolicy,
): Promise<(Item & StoreResult)[]> {
  if (requestedImages.length === 0) return [];
  const numberedKeys =
    onConflict === 'keepBoth' ? await assignNumberedKeys(change, requestedImages) : undefined;
  const images = requestedImages.map((image) => ({ ...image, key: numberedKeys?.get(image) ?? image.key }));
  const deletedIds = await findDeletedIds(change, images);
  const rows = images.map((image) => ({
    id: deletedIds.get(image),
    key: image.key,
    ...image.analysis,
    features: undefined,
    ...image.file,
  }));
  const staysInSource = sql`old.hash = excluded.hash AND old."missingSince" IS NULL`;
  // A subquery in RETURNING reads the row as it was before the statement.
  const written = await change.tx.$queryRaw<WrittenRow[]>`
    INSERT INTO "Image" AS old (id, "collectionId", key, hash, width, height, "byteSize", format, notes, "sourceId", path, stamp)
    SELECT coalesce(id, nextval('"Image_id_seq"')), ${change.collection.id}, key, hash, width, height, "byteSize", format,
      notes, "sourceId", path, stamp
    FROM ${records(rows, `id int, key text, ${CONTENT_COLUMNS}, "sourceId" int, path text, stamp text`)}
    ON CONFLICT ("collectionId", key) DO UPDATE SET hash = excluded.hash, width = excluded.width,
      height = excluded.height, "byteSize" = excluded."byteSize", format = excluded.format, notes = excluded.notes,
      "sourceId" = CASE WHEN ${staysInSource} THEN old."sourceId" END,
      path = CASE WHEN ${staysInSource} THEN old.path END,
      stamp = CASE WHEN ${staysInSource} THEN old.stamp END,
      "missingSince" = NULL
    WHERE ${OVERWRITE_CONDITIONS[onConflict]}
    RETURNING id, key, xmax = 0 AS "isInserted", CASE WHEN xmax <> 0 THEN (
      SELECT CASE WHEN previous.hash <> old.hash THEN 'replaced'
        WHEN previous."missingSince" IS NULL THEN 'unchanged' ELSE 'restored' END
      FROM "Image" previous WHERE previous.id = old.id) END AS "updateOutcome"`;
  const rowsByKey = new Map(written.map((row) => [row.key, row]));
  const stored = images.flatMap((image, index) => {
    const row = rowsByKey.get(image.key);
    if (!row) return [];
    const { id, isInserted } = row;
    const { hash, features } = image.analysis;
    change.put.push({ id, hash, added: isInserted, signature: features[0], view });
    const isRestored = id === deletedIds.get(image);
    const outcome = row.updateOutcome ?? (isRestored ? 'restored' : 'added');
    const added = outcome === 'added';
    const isRenamed = added && image.key !== requestedImages[index].key;
    return { ...image, id, added, isRestored, isRenamed, outcome };
  });
  const replacedIds = stored.filter(({ outcome }) => outcome === 'replaced').map(({ id }) => id);
  await deleteImageVectors(change, replacedIds, 'all');
  const restoredIds = stored.filter(({ isRestored }) => isRestored).map(({ id }) => id);
  if (restoredIds.length > 0) await restoreAnnotations(change, intArray(restoredIds));
  return stored;
}

/** Gives stored images a new analysis. One that has been deleted, or whose hash is not `expectedHash`, is skipped. */
export async function updateContents(
  change: Change,
  updates: readonly { id: number; expectedHash: string; analysis: Analysis }[],
): Promise<void> {
  if (updates.length === 0) return;
  const rows = updates.map(({ analysis, ...row }) => ({ ...row, ...analysis, features: undefined }));
  const updated = await change.tx.$queryRaw<{ id: number; hash: string }[]>`
    UPDATE "Image" i SET hash = r.hash, width = r.width, height = r.height, "byteSize" = r."byteSize",
      format = r.format, notes = r.notes
    FROM ${records(rows, `id int, "expectedHash" text, ${CONTENT_COLUMNS}`)}
    WHERE i.id = r.id AND i.hash = r."expectedHash" RETURNING i.id, i.hash`;
  for (const image of updated) change.put.push({ ...image, added: false });
  // An edit shows the same picture, so the user's vectors stay. An encoder's are computed again.
  const expectedHashes = new Map(updates.map(({ id, expectedHash }) => [id, expectedHash]));
  const editedIds = updated.filter(({ id, hash }) => hash !== expectedHashes.get(id)).map(({ id }) => id);
  await deleteImageVectors(change, editedIds, 'encoded');
}
