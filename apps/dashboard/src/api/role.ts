import { useViewer, type Viewer } from '@/api/session';

export type Role = Viewer['role'];

export const ROLES: Record<Role, { label: string; description: string }> = {
  READER: { label: 'Reader', description: 'Searches, browses and downloads. Changes nothing.' },
  CURATOR: { label: 'Curator', description: 'Also adds and deletes images, labels them and starts jobs.' },
  ADMIN: {
    label: 'Admin',
    description:
      'Also renames and deletes collections. With all collections, it creates them, imports the server’s folders, and manages keys and backups.',
  },
};

/** An `admin` key is for all collections. A `collection-admin` may be for some only. */
export type Permission = 'curator' | 'collection-admin' | 'admin';

const PERMISSIONS: Record<Permission, { isGranted: (viewer: Viewer) => boolean; key: string }> = {
  curator: { isGranted: ({ role }) => role !== 'READER', key: 'a curator’s key' },
  'collection-admin': { isGranted: ({ role }) => role === 'ADMIN', key: 'an admin’s key' },
  admin: {
    isGranted: ({ role, allCollections }) => role === 'ADMIN' && allCollections,
    key: 'an admin’s key for all collections',
  },
};

/** The message to show if the signed-in key lacks `permission`. The server enforces it independently. */
export function useDenialReason(permission: Permission | undefined): string | undefined {
  const viewer = useViewer(false).data;
  return !permission || (viewer && PERMISSIONS[permission].isGranted(viewer))
    ? undefined
    : `This needs ${PERMISSIONS[permission].key}.`;
}

export function usePermission(permission: Permission): boolean {
  return useDenialReason(permission) === undefined;
}
