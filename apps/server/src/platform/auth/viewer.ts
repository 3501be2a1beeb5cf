import { KolmoError } from '@kolmo/core';
import type { Prisma } from '../../generated/prisma/client.js';

/** Each role includes the permissions of those before it. */
export const ROLES = ['reader', 'curator', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** The authenticated caller of a request. */
export interface Viewer {
  readonly id: number;
  /** The key's digest. URL signatures include it, so they expire with the key. */
  readonly digest: string;
  readonly name: string;
  readonly role: Role;
  /** The collections that the key may access. If absent, all. */
  readonly collectionIds?: readonly number[];
}

/** The holder of the admin key, which is not stored. */
export const ADMIN = { id: 0, name: 'admin', role: 'admin' } as const;

export function unauthenticated(): KolmoError {
  return new KolmoError(
    'UNAUTHENTICATED',
    'Send a valid key in the header "Authorization: Bearer KEY", or open the sign-in link that the server printed.',
  );
}

export function requireRole(viewer: Viewer | undefined, role: Role): Viewer {
  if (!viewer) throw unauthenticated();
  if (ROLES.indexOf(viewer.role) < ROLES.indexOf(role)) {
    throw new KolmoError(
      'FORBIDDEN',
      `This needs a key with the role ${role}, but yours has the role ${viewer.role}.`,
    );
  }
  return viewer;
}

/** Guards server-wide resources: keys, backups, metrics and the server's directories. */
export function requireWholeServer({ collectionIds }: Viewer): void {
  if (collectionIds) {
    throw new KolmoError('FORBIDDEN', 'This needs a key for all collections, but yours is for some only.');
  }
}

/** The collections that this viewer may access, deleted ones included. Every lookup uses this or `isVisibleTo`. */
export function whereVisibleTo(viewer: Viewer | undefined): Prisma.CollectionWhereInput {
  const { collectionIds } = requireRole(viewer, 'reader');
  return collectionIds ? { id: { in: [...collectionIds] } } : {};
}

export function isVisibleTo(viewer: Viewer, collectionId: number): boolean {
  return viewer.collectionIds?.includes(collectionId) ?? true;
}
