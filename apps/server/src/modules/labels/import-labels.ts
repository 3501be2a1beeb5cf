import { formatCount, KolmoError, splitIntoBatches, TimeSlicer } from '@kolmo/core';
import { checkTableSize, matchLabels, readLabelFile, type LabelPreview } from '@kolmo/tables';
import type { Collection } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { decodeBase64 } from '../../platform/common/text.js';
import type { Database } from '../../platform/database/database.js';
import { ROWS_PER_STATEMENT } from '../history/annotation-repository.js';
import type { EditOperation } from '../history/edit-repository.js';
import { ensureNames } from '../history/name-repository.js';
import { requireIdsByKey } from '../images/selection-repository.js';
import { parseGroup } from './groups.js';
import { storeJudgements } from './judgements.js';
import { assignLabels, parseLabels } from './labels.js';
import { keepOnlyLabels, readLabelsByKey } from './repository.js';

export interface LabelFileInput {
  name: string;
  base64: string;
  replace?: boolean | null;
  keepCase?: boolean | null;
  separator?: string | null;
  encoding?: string | null;
}

export interface RowProblem {
  line: number;
  file: string;
  kind: 'UNKNOWN' | 'AMBIGUOUS' | 'CONFLICT';
  reason: string;
}

/** What importing a file would do. */
export interface LabelImportPlan extends Pick<LabelPreview, 'images' | 'groups' | 'judgements' | 'notes'> {
  labels: { name: string; imageCount: number; isNew: boolean }[];
  addedCount: number;
  removedCount: number;
  problems: RowProblem[];
}

function listProblems({ unknown, ambiguous, conflicts, judgements }: LabelPreview): RowProblem[] {
  return [
    ...unknown.map((row): RowProblem => ({ ...row, kind: 'UNKNOWN', reason: 'No image has this name.' })),
    ...ambiguous.map(({ candidates, ...row }): RowProblem => ({
      ...row,
      kind: 'AMBIGUOUS',
      reason: `${candidates.length > 1 ? `It may be ${candidates.join(' or ')}` : `Another path also ends in ${candidates[0]}`}. Write its whole key.`,
    })),
    // A second group is no conflict here, since an image may belong to several.
    ...(judgements.length > 0 ? conflicts : []).map((row): RowProblem => ({ ...row, kind: 'CONFLICT' })),
  ].sort((a, b) => a.line - b.line);
}

async function plan(db: Database, { id }: Collection, input: LabelFileInput): Promise<LabelImportPlan> {
  const options = {
    name: input.name,
    separator: input.separator ?? undefined,
    encoding: input.encoding ?? undefined,
    consumesBytes: true,
  };
  checkTableSize('labels', Buffer.byteLength(input.base64, 'base64'));
  const file = await readLabelFile(decodeBase64(input.base64), options);
  const stored = await readLabelsByKey(db, id);
  const existing = await db.prisma.label.findMany({ where: { collectionId: id }, orderBy: { id: 'asc' } });
  const known = new Set(existing.map(({ name }) => name));
  const timeSlicer = new TimeSlicer();
  const before = new Map<string, string[]>();
  await timeSlicer.forEach(stored, ({ key, labels }) => before.set(key, labels));
  const preview = await matchLabels(file, before.keys(), {
    known: [...known],
    keepCase: input.keepCase ?? false,
  });

  // A file of groups alone says nothing about labels, so it replaces none.
  const hasLabels = preview.groups.length === 0 || preview.images.some(({ labels }) => labels.length > 0);
  const counts = new Map<string, number>();
  let [addedCount, removedCount] = [0, 0];
  const images = await timeSlicer.map(hasLabels ? preview.images : [], ({ key, labels: names }) => {
    const labels = parseLabels(names);
    const had = before.get(key)!;
    for (const name of labels) counts.set(name, (counts.get(name) ?? 0) + 1);
    addedCount += labels.filter((name) => !had.includes(name)).length;
    if (input.replace) removedCount += had.filter((name) => !labels.includes(name)).length;
    return { key, labels };
  });
  const memberships = preview.groups.reduce((sum, { members }) => sum + members.length, 0);
  const changes = addedCount + removedCount + memberships + preview.judgements.length;
  checkLimit(changes, LIMITS.factsPerStep, 'changes in one step');
  return {
    images,
    groups: preview.groups.map((group) => ({ ...group, name: parseGroup(group.name) })),
    judgements: preview.judgements,
    labels: [...counts].map(([name, imageCount]) => ({ name, imageCount, isNew: !known.has(name) })),
    addedCount,
    removedCount,
    problems: listProblems(preview),
    notes: preview.notes,
  };
}

/** Reads a file of labels, groups or judgements, and matches it to the collection. Nothing is written. */
export function previewLabels(
  db: Database,
  collection: Collection,
  input: LabelFileInput,
): Promise<LabelImportPlan> {
  return plan(db, collection, input).catch((error: unknown) => {
    throw error instanceof KolmoError ? new KolmoError(error.code, `${input.name}: ${error.message}`) : error;
  });
}

export function importLabels(
  collection: Collection,
  { name, replace }: LabelFileInput,
  { images, groups, judgements, problems }: LabelImportPlan,
): EditOperation {
  if (images.length + groups.length + judgements.length === 0) {
    const first =
      problems.length > 0
        ? ` Line ${problems[0].line} names "${problems[0].file}". ${problems[0].reason}`
        : '';
    throw new KolmoError('NO_MATCH', `${name}: no row matches an image of the collection.${first}`);
  }
  return async (edit) => {
    for (const batch of splitIntoBatches(images, ROWS_PER_STATEMENT)) {
      const ids = await requireIdsByKey(
        edit.tx,
        collection,
        batch.map(({ key }) => key),
      );
      if (replace)
        await keepOnlyLabels(
          edit,
          batch.map(({ labels }, index) => ({ id: ids[index], labels })),
        );
      const labellings = batch.flatMap(({ labels }, index) =>
        labels.map((name) => ({ imageId: ids[index], name })),
      );
      await assignLabels(edit, labellings, 'IMPORTED');
    }
    const getId = await ensureNames(
      edit,
      'group',
      groups.map((group) => group.name),
    );
    const members = groups.flatMap(({ name, members, queries = members }) => {
      const asking = new Set(queries);
      return members.map((key) => ({
        key,
        otherId: getId(name),
        value: { isQuery: asking.has(key), origin: 'IMPORTED' },
      }));
    });
    for (const batch of splitIntoBatches(members, ROWS_PER_STATEMENT)) {
      const ids = await requireIdsByKey(
        edit.tx,
        collection,
        batch.map(({ key }) => key),
      );
      await edit.writeEach(
        'MEMBER',
        batch.map((member, index) => ({ ...member, imageId: ids[index] })),
      );
    }
    for (const batch of splitIntoBatches(judgements, ROWS_PER_STATEMENT)) {
      await storeJudgements(
        edit,
        collection,
        batch.map((row) => ({ ...row, key: row.file })),
        'IMPORTED',
      );
    }
    const parts = [
      images.length > 0 && `labels of ${formatCount(images.length, 'image')}`,
      groups.length > 0 && formatCount(groups.length, 'group'),
      judgements.length > 0 && formatCount(judgements.length, 'judgement'),
    ];
    return `Imported ${parts.filter(Boolean).join(' and ')} from ${name}`;
  };
}
