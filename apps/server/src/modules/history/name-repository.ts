/** Creates, renames and deletes labels and query groups. Their members are annotations. */
import { KolmoError } from '@kolmo/core';
import { Prisma } from '../../generated/prisma/client.js';
import { normaliseName } from '../../platform/common/text.js';
import { intArray, records } from '../../platform/database/bulk.js';
import { sql, type Sql, type Transaction } from '../../platform/database/database.js';
import type { EditTransaction } from './edit-repository.js';

const KINDS = {
  label: {
    table: 'Label',
    fact: 'LABEL',
    members: 'ImageLabel',
    column: 'labelId',
    unknown: 'UNKNOWN_LABEL',
  },
  group: {
    table: 'QueryGroup',
    fact: 'MEMBER',
    members: 'GroupMember',
    column: 'groupId',
    unknown: 'UNKNOWN_GROUP',
  },
} as const;

export type NameKind = keyof typeof KINDS;

/** The user-editable attributes. A group has no colour. */
export type NameAttributes = { name: string; colour?: string | null };

export type NameChange = {
  kind: NameKind;
  id: number;
  before: NameAttributes | null;
  after: NameAttributes | null;
  /** The id of the label that a deleted one was merged into. */
  mergedInto?: number;
};

export interface NameRow {
  id: number;
  attributes: NameAttributes;
}

const getTable = (kind: NameKind): Sql => Prisma.raw(`"${KINDS[kind].table}"`);
const ATTRIBUTE_COLUMNS = sql`to_jsonb(n) - 'id' - 'collectionId' - 'imageCount'`;

/** The entries of `names` that exist. */
export async function findNames(
  { tx, collectionId }: Pick<EditTransaction, 'tx' | 'collectionId'>,
  kind: NameKind,
  names: readonly string[],
): Promise<Map<string, NameRow>> {
  if (names.length === 0) return new Map();
  const rows = await tx.$queryRaw<
    NameRow[]
  >`SELECT id, ${ATTRIBUTE_COLUMNS} AS attributes FROM ${getTable(kind)} n
    WHERE "collectionId" = ${collectionId} AND name = ANY (${names}::text[])`;
  return new Map(rows.map((row) => [row.attributes.name, row]));
}

export async function requireName(edit: EditTransaction, kind: NameKind, text: string): Promise<NameRow> {
  const name = normaliseName(text);
  const found = (await findNames(edit, kind, [name])).get(name);
  if (found) return found;
  throw new KolmoError(
    KINDS[kind].unknown,
    `There is no ${kind} "${name}". It may have been renamed or deleted.`,
  );
}

/** The id of each name. Those that are new are created. */
export async function ensureNames(
  edit: EditTransaction,
  kind: NameKind,
  names: Iterable<string>,
): Promise<(name: string) => number> {
  const requested = [...new Set(names)].sort();
  const found = await findNames(edit, kind, requested);
  const missing = requested.filter((name) => !found.has(name)).map((name) => ({ name }));
  if (missing.length > 0) {
    const created = await edit.tx.$queryRaw<
      NameRow[]
    >`INSERT INTO ${getTable(kind)} AS n ("collectionId", name)
      SELECT ${edit.collectionId}, name FROM ${records(missing, 'name text')} RETURNING id, ${ATTRIBUTE_COLUMNS} AS attributes`;
    for (const { id, attributes } of created) {
      found.set(attributes.name, { id, attributes });
      edit.names.push({ kind, id, before: null, after: attributes });
    }
  }
  return (name) => found.get(name)!.id;
}

export async function requireUnusedName(
  edit: Pick<EditTransaction, 'tx' | 'collectionId'>,
  kind: NameKind,
  name: string,
  advice: string,
): Promise<void> {
  if ((await findNames(edit, kind, [name])).size > 0)
    throw new KolmoError('NAME_TAKEN', `There is already a ${kind} "${name}". ${advice}`);
}

async function setAttributes(
  tx: Transaction,
  kind: NameKind,
  id: number,
  attributes: NameAttributes,
): Promise<void> {
  if (kind === 'label') await tx.label.update({ where: { id }, data: attributes });
  else await tx.queryGroup.update({ where: { id }, data: attributes });
}

export async function alterName(
  edit: EditTransaction,
  kind: NameKind,
  { id, attributes }: NameRow,
  change: Partial<NameAttributes>,
): Promise<void> {
  const after = { ...attributes, ...change };
  if (after.name === attributes.name && after.colour === attributes.colour) return;
  if (after.name !== attributes.name)
    await requireUnusedName(
      edit,
      kind,
      after.name,
      `Choose another name${kind === 'label' ? ', or merge the two' : ''}.`,
    );
  await setAttributes(edit.tx, kind, id, after);
  edit.names.push({ kind, id, before: attributes, after });
}

/** Deletes a label or group, and returns its image count. */
export async function deleteName(
  edit: EditTransaction,
  kind: NameKind,
  { id, attributes }: NameRow,
  mergedInto?: number,
): Promise<number> {
  const { fact, members, column } = KINDS[kind];
  const cached = await edit.write(
    fact,
    sql`SELECT "imageId", ${id}::int, NULL::jsonb FROM ${Prisma.raw(`"${members}" WHERE "${column}"`)} = ${id}`,
  );
  await edit.tx.$executeRaw`DELETE FROM ${getTable(kind)} WHERE id = ${id}`;
  edit.names.push({ kind, id, before: attributes, after: null, mergedInto });
  return cached;
}

const RENAME_FIRST = 'Rename that one, and try again.';

export async function findNameById(
  tx: Transaction,
  kind: NameKind,
  id: number,
): Promise<NameRow | undefined> {
  const rows = await tx.$queryRaw<
    NameRow[]
  >`SELECT id, ${ATTRIBUTE_COLUMNS} AS attributes FROM ${getTable(kind)} n WHERE id = ${id}`;
  return rows.at(0);
}

/** Recreates a label or group with its former id. */
export async function insertName(
  { tx, collectionId }: Pick<EditTransaction, 'tx' | 'collectionId'>,
  kind: NameKind,
  { id, attributes }: NameRow,
): Promise<void> {
  await requireUnusedName({ tx, collectionId }, kind, attributes.name, RENAME_FIRST);
  await tx.$executeRaw`INSERT INTO ${getTable(kind)} (id, "collectionId", name) VALUES (${id}, ${collectionId}, ${attributes.name})`;
  await setAttributes(tx, kind, id, attributes);
}

/** Restores the names that an edit deleted or altered, unless they have been altered since. */
export async function restoreNames(
  tx: Transaction,
  collectionId: number,
  changes: readonly NameChange[],
): Promise<void> {
  for (const { kind, id, before, after } of changes) {
    if (!before) continue;
    if (!after) {
      await insertName({ tx, collectionId }, kind, { id, attributes: before });
      continue;
    }
    const now = await findNameById(tx, kind, id);
    if (!now) continue;
    const { name } = now.attributes.name === after.name ? before : now.attributes;
    const { colour } = now.attributes.colour === after.colour ? before : now.attributes;
    if (name !== now.attributes.name) await requireUnusedName({ tx, collectionId }, kind, name, RENAME_FIRST);
    await setAttributes(tx, kind, id, { name, colour });
  }
}

/** Deletes the names that an edit created, unless another edit has used or altered them. */
export async function dropCreatedNames(tx: Transaction, changes: readonly NameChange[]): Promise<void> {
  for (const kind of ['label', 'group'] as const) {
    const created = changes.filter((change) => change.kind === kind && !change.before);
    if (created.length === 0) continue;
    await tx.$executeRaw`DELETE FROM ${getTable(kind)} n USING ${records(created, 'id int, after jsonb')}
      WHERE n.id = r.id AND n."imageCount" = 0 AND ${ATTRIBUTE_COLUMNS} = r.after
        AND NOT EXISTS (SELECT FROM "EditedFact"
          WHERE "otherId" = n.id AND kind = ${KINDS[kind].fact}::"FactKind" AND before IS NOT NULL)
        AND NOT EXISTS (SELECT FROM "DeletedFact" WHERE "otherId" = n.id AND kind = ${KINDS[kind].fact}::"FactKind")`;
  }
}

/** Each label that a merge has deleted, with the label at the end of its chain of merges. */
export async function readLabelMerges(
  tx: Transaction,
  collectionId: number,
): Promise<{ fromId: number; toId: number }[]> {
  const merges = await tx.$queryRaw<{ fromId: number; toId: number }[]>`
    SELECT (change ->> 'id')::int AS "fromId", (change ->> 'mergedInto')::int AS "toId"
    FROM "Edit", jsonb_path_query(names, '$[*] ? (exists(@.mergedInto))') AS change
    WHERE "collectionId" = ${collectionId} AND "undoneAt" IS NULL ORDER BY id DESC`;
  const targets = new Map<number, number>();
  for (const { fromId, toId } of merges) targets.set(fromId, targets.get(toId) ?? toId);
  return [...targets].map(([fromId, toId]) => ({ fromId, toId }));
}

/** Adds the label `toId` to every image that has one of `fromIds`. */
export async function moveImagesToLabel(
  edit: EditTransaction,
  fromIds: readonly number[],
  toId: number,
): Promise<void> {
  await edit.write(
    'LABEL',
    sql`SELECT "imageId", ${toId}::int, jsonb_build_object('origin', min(origin)) FROM "ImageLabel"
      WHERE "labelId" = ANY (${intArray(fromIds)}) GROUP BY "imageId"`,
  );
}
