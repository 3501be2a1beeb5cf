import { formatCount, KolmoError } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { intArray } from '../../platform/database/bulk.js';
import { sql } from '../../platform/database/database.js';
import type { EditOperation, EditTransaction } from '../history/edit-repository.js';
import { readSelectedIds, type ImageSelection } from '../images/selection-repository.js';

/** The metadata as JSON text. */
export function checkMetadata(metadata: unknown): string {
  const text = JSON.stringify(metadata ?? null);
  checkLimit(Buffer.byteLength(text), LIMITS.metadataBytes, 'bytes of metadata');
  return text;
}

/** With `merge`, sets only the fields of `metadata`, and removes those that are null. */
export function setMetadata(
  collection: Collection,
  images: ImageSelection,
  metadata: unknown,
  merge: boolean,
  expectedMetadata?: unknown,
): EditOperation {
  if (metadata === undefined) throw invalidInput('Give "metadata". To clear it, give null.');
  const text = checkMetadata(metadata);
  if (merge && !text.startsWith('{'))
    throw invalidInput('To merge, give an object, such as { "site": "north" }.');
  const cleared = merge
    ? Object.entries(metadata as object).flatMap(([field, value]) => (value === null ? field : []))
    : [];
  const value = merge
    ? sql`(CASE WHEN jsonb_typeof(metadata) = 'object' THEN metadata ELSE '{}' END || ${text}::jsonb) - ${cleared}::text[]`
    : sql`nullif(${text}::jsonb, 'null')`;
  async function writeBatch(edit: EditTransaction, ids: readonly number[]): Promise<void> {
    const chosen = sql`FROM "Image" WHERE id = ANY (${intArray(ids)})`;
    if (expectedMetadata !== undefined) {
      const [conflict] = await edit.tx.$queryRaw<{ key: string }[]>`
        SELECT key ${chosen} AND coalesce(metadata, 'null') <> ${checkMetadata(expectedMetadata)}::jsonb LIMIT 1`;
      if (conflict)
        throw new KolmoError(
          'CONFLICT',
          `Someone changed the metadata of “${conflict.key}” first. Nothing was changed.`,
        );
    }
    await edit.write('METADATA', sql`SELECT id, 0, ${value} ${chosen}`);
    if (merge) {
      const [{ bytes }] = await edit.tx.$queryRaw<{ bytes: number }[]>`
        SELECT coalesce(max(octet_length(metadata::text)), 0) AS bytes ${chosen}`;
      checkLimit(bytes, LIMITS.metadataBytes, 'bytes of metadata');
    }
  }
  return async (edit) => {
    const ids = await readSelectedIds(edit.tx, collection, images);
    checkLimit(
      ids.length * Buffer.byteLength(text),
      LIMITS.metadataBytesPerStep,
      'bytes of metadata in one step',
    );
    for await (const batch of edit.iterateBatches(ids)) await writeBatch(edit, batch);
    return `${text === 'null' ? 'Cleared' : 'Set'} the metadata of ${formatCount(ids.length, 'image')}`;
  };
}
