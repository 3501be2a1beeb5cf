import { splitIntoBatches } from '@kolmo/core';
import type { Edit, FactKind } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { intArray } from '../../platform/database/bulk.js';
import { sql, type Sql, type Transaction } from '../../platform/database/database.js';
import type { TransactionSequence } from '../../platform/database/transaction-sequence.js';
import { writeAnnotations } from './annotation-repository.js';
import type { NameChange } from './name-repository.js';

export interface Annotation {
  imageId: number;
  otherId: number;
  value: unknown;
}

/** The summary of an edit until it is complete. Only a batched edit commits it. */
export const INCOMPLETE_SUMMARY = '';

/** A batch takes the embedded database about 40 ms. */
const ANNOTATIONS_PER_BATCH = 1000;

/** An edit's transaction. If it has `restart`, the edit may commit between batches. */
export type EditScope = Pick<TransactionSequence, 'tx'> & Partial<TransactionSequence>;

/** Writes annotations of a locked collection, and records their previous values for undo. */
export class EditTransaction {
  readonly names: NameChange[] = [];
  /** The number of annotations changed so far. */
  changed = 0;

  /** Without `editId` nothing is recorded. For `confirms` see `AnnotationWrite`. */
  constructor(
    private readonly scope: EditScope,
    readonly collectionId: number,
    readonly editId?: number,
    readonly confirms = false,
  ) {}

  /** `iterateBatches` may replace it. */
  get tx(): Transaction {
    return this.scope.tx;
  }

  get isEmpty(): boolean {
    return this.changed + this.names.length === 0;
  }

  /**
   * Yields all of `imageIds` at once or, if the scope allows, in batches with a commit after each. The edit must
   * have no effect that its undo would not revert.
   */
  async *iterateBatches(imageIds: number[], annotationsPerImage = 1): AsyncGenerator<number[], void, void> {
    checkLimit(imageIds.length * annotationsPerImage, LIMITS.factsPerStep, 'changes in one step');
    const batchSize = Math.ceil(ANNOTATIONS_PER_BATCH / Math.max(1, annotationsPerImage));
    if (!this.scope.restart || imageIds.length <= batchSize) return yield imageIds;
    for (const batch of splitIntoBatches(imageIds, batchSize)) {
      await this.tx.edit.update({ where: { id: this.editId }, data: { names: this.names } });
      await this.scope.restart();
      yield batch;
    }
  }

  /** `requested` selects imageId, otherId and value. */
  async write(kind: FactKind, requested: Sql): Promise<number> {
    const { tx, editId, confirms } = this;
    const options = { editId, confirms, keepsOrigin: kind !== 'METADATA' };
    const { changed } = await writeAnnotations(tx, kind, requested, options);
    this.changed += changed;
    return changed;
  }

  /** If an annotation is listed twice, the last value wins. */
  async writeEach(kind: FactKind, annotations: readonly Annotation[]): Promise<number> {
    if (annotations.length === 0) return 0;
    checkLimit(annotations.length, LIMITS.factsPerStep, 'changes in one step');
    const rows = JSON.stringify(annotations.map(({ imageId, otherId, value }) => [imageId, otherId, value]));
    return this.write(
      kind,
      sql`SELECT DISTINCT ON (1, 2) (fact->>0)::int, (fact->>1)::int, nullif(fact->2, 'null')
        FROM jsonb_array_elements(${rows}::jsonb) WITH ORDINALITY AS r(fact, position) ORDER BY 1, 2, position DESC`,
    );
  }

  /** Sets one value for every pair of an image id and another id. Neither list may repeat an id. */
  async writeAll(
    kind: FactKind,
    imageIds: ArrayLike<number>,
    otherIds: readonly number[],
    value: object | null,
  ): Promise<number> {
    if (imageIds.length * otherIds.length === 0) return 0;
    checkLimit(imageIds.length * otherIds.length, LIMITS.factsPerStep, 'changes in one step');
    return this.write(
      kind,
      sql`SELECT image, other, ${value && JSON.stringify(value)}::jsonb
        FROM unnest(${intArray(imageIds)}) image, unnest(${intArray(otherIds)}) other`,
    );
  }
}

/** Performs an edit, and returns its summary for the history. */
export type EditOperation = (edit: EditTransaction) => Promise<string>;

/** Records `work` as one Edit, in a transaction that holds the collection's lock. An empty edit is discarded. */
export async function recordEdit(
  scope: EditScope,
  { collectionId, author, confirms }: { collectionId: number; author: string; confirms: boolean },
  work: EditOperation,
): Promise<Edit> {
  const { id } = await scope.tx.edit.create({ data: { collectionId, author, summary: INCOMPLETE_SUMMARY } });
  const edit = new EditTransaction(scope, collectionId, id, confirms);
  const summary = await work(edit);
  const { tx } = scope;
  if (edit.isEmpty) return { ...(await tx.edit.delete({ where: { id } })), id: 0, summary };
  const changeCount = edit.changed || edit.names.length;
  return tx.edit.update({ where: { id }, data: { summary, changeCount, names: edit.names } });
}

/** Takes the collection's row lock, which excludes other edits and image changes until `tx` ends. */
export async function lockCollection(tx: Transaction, collectionId: number): Promise<void> {
  await tx.$executeRaw`UPDATE "Collection" SET "truthRevision" = "truthRevision" + 1 WHERE id = ${collectionId}`;
}
