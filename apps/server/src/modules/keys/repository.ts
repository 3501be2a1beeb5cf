import { KolmoError } from '@kolmo/core';
import type { Key } from '../../generated/prisma/client.js';
import { ADMIN, type Role } from '../../platform/auth/viewer.js';
import { invalidInput, isUniqueViolation } from '../../platform/common/errors.js';
import { digest, randomKey } from '../../platform/common/secrets.js';
import { normaliseName, parseName } from '../../platform/common/text.js';
import type { Database } from '../../platform/database/database.js';

export interface KeyRequest {
  name: string;
  role: Role;
  /** Collection names. If absent, the key covers all collections. */
  collections?: readonly string[] | null;
}

export interface KeyDescription {
  name: string;
  role: Role;
  collections: string[] | null;
  createdAt: Date;
}

async function describeKeys({ prisma }: Database, keys: Key[]): Promise<KeyDescription[]> {
  const reached = await prisma.collection.findMany({
    where: { id: { in: keys.flatMap(({ collectionIds }) => collectionIds) }, deletedAt: null },
    orderBy: { name: 'asc' },
  });
  return keys.map(({ name, role, allCollections, collectionIds, createdAt }) => ({
    name,
    role,
    collections: allCollections
      ? null
      : reached.filter(({ id }) => collectionIds.includes(id)).map(({ name }) => name),
    createdAt,
  }));
}

async function resolveCollectionIds({ prisma }: Database, input: readonly string[]): Promise<number[]> {
  if (input.length === 0) throw invalidInput('Name a collection, or leave "collections" out to allow all.');
  const live = await prisma.collection.findMany({ where: { deletedAt: null } });
  const ids = new Map(live.map(({ name, id }) => [name, id]));
  return [...new Set(input.map(normaliseName))].map((name) => {
    const id = ids.get(name);
    if (id !== undefined) return id;
    throw new KolmoError('UNKNOWN_COLLECTION', `There is no collection "${name}". Create it before its key.`);
  });
}

export async function listKeys(db: Database): Promise<KeyDescription[]> {
  return describeKeys(db, await db.prisma.key.findMany({ orderBy: { name: 'asc' } }));
}

/** Only a digest is stored, so this is the one time that the secret can be read. */
export async function createKey(
  db: Database,
  { role, collections, ...request }: KeyRequest,
): Promise<{ key: KeyDescription; secret: string }> {
  const name = parseName(request.name, "A key's name");
  const taken = new KolmoError('NAME_TAKEN', `There is already a key "${name}". Choose another name.`);
  if (name.toLowerCase() === ADMIN.name) throw taken;
  const collectionIds = collections ? await resolveCollectionIds(db, collections) : [];
  const secret = randomKey();
  const row = await db.prisma.key
    .create({ data: { name, role, digest: digest(secret), allCollections: !collections, collectionIds } })
    .catch((error: unknown) => {
      throw isUniqueViolation(error) ? taken : error;
    });
  const [key] = await describeKeys(db, [row]);
  return { key, secret };
}

export async function revokeKey({ prisma }: Database, name: string): Promise<void> {
  const key = await prisma.key.findUnique({ where: { name: normaliseName(name) } });
  if (!key) {
    const advice =
      normaliseName(name) === ADMIN.name
        ? 'To replace the admin key, change KOLMO_ADMIN_KEY or delete the file admin-key, and restart.'
        : 'Check the list of keys.';
    throw new KolmoError('UNKNOWN_KEY', `There is no key "${name}" to revoke. ${advice}`);
  }
  await prisma.$transaction([
    prisma.key.deleteMany({ where: { id: key.id } }),
    prisma.session.deleteMany({ where: { keyDigest: key.digest } }),
  ]);
}
