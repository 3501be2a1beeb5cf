import { KolmoError } from '@kolmo/core';
import { signatureMeasure } from '@kolmo/search';
import { Prisma, type Collection } from '../../generated/prisma/client.js';
import { isUniqueViolation } from '../../platform/common/errors.js';
import { DAY, LIMITS } from '../../platform/common/limits.js';
import { parseName } from '../../platform/common/text.js';
import { sql } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';

export const RESTORABLE_MILLISECONDS = LIMITS.restorableDays * DAY;

/** Listed, since a prepared `SELECT *` fails once a newer replica has added a column. */
const COLUMNS = Prisma.raw(`"${Object.values(Prisma.CollectionScalarFieldEnum).join('", "')}"`);

/** Nearly every request calls this, so it bypasses Prisma. */
export async function findCollectionByName(
  { db }: Needs<'db'>,
  name: string,
): Promise<Collection | undefined> {
  const [collection] = await db.readShared<Collection>(
    sql`SELECT ${COLUMNS} FROM "Collection" WHERE name = ${name} AND "deletedAt" IS NULL`,
    'collection by name',
  );
  return collection;
}

async function withUniqueName(
  text: string,
  write: (name: string) => Promise<Collection>,
): Promise<Collection> {
  const name = parseName(text, "A collection's name");
  try {
    return await write(name);
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw new KolmoError('NAME_TAKEN', `There is already a collection "${name}". Choose another name.`);
  }
}

export function createCollection(
  { db }: Needs<'db'>,
  name: string,
  sources?: Prisma.CollectionCreateInput['sources'],
): Promise<Collection> {
  return withUniqueName(name, (name) =>
    db.prisma.collection.create({ data: { name, sources, signatureKey: signatureMeasure.feature.key } }),
  );
}

export function renameCollection({ db }: Needs<'db'>, { id }: Collection, name: string): Promise<Collection> {
  return withUniqueName(name, (name) => db.prisma.collection.update({ where: { id }, data: { name } }));
}

export function restoreCollection(
  { db }: Needs<'db'>,
  { id }: Collection,
  name: string,
): Promise<Collection> {
  return withUniqueName(name, (name) =>
    db.prisma.collection.update({ where: { id }, data: { name, deletedAt: null } }),
  );
}
