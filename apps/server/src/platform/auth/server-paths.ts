/** The server's directory layout is shown only to keys that may browse it. */
import { basename } from 'node:path';
import type { Job, Source } from '../../generated/prisma/client.js';
import type { Failure } from '../common/errors.js';
import type { Viewer } from './viewer.js';

/** What replaces the message of each job error that can hold a path of the server. */
const PATHLESS_MESSAGES: Partial<Record<string, string>> = {
  UNREADABLE_FOLDER: 'A folder on the server is offline, empty or unreadable. No image was deleted.',
  FORBIDDEN: 'The folder is outside those that the server may import.',
  INVALID_MEASURE: 'A measure file on the server is faulty or has changed.',
};

/** The condition of the query `folders`. */
export function maySeeServerPaths(viewer: Viewer | undefined): boolean {
  return viewer?.role === 'admin' && !viewer.collectionIds;
}

/** For a restricted key, the directory's name and the source's id, which tells equal names apart. */
export function getVisibleSourcePath(viewer: Viewer | undefined, { id, path }: Source): string {
  return maySeeServerPaths(viewer) ? path : `${basename(path)} (source ${id})`;
}

export function getVisibleJobTitle(viewer: Viewer | undefined, { title, input }: Job): string {
  const { path } = input as { path?: string };
  return path && !maySeeServerPaths(viewer) ? title.replace(path, () => basename(path)) : title;
}

export function getVisibleJobError(viewer: Viewer | undefined, job: Job): Failure | null {
  const { errorCode: code, errorMessage: message } = job;
  if (!code || !message) return null;
  const substitute = !maySeeServerPaths(viewer) && PATHLESS_MESSAGES[code];
  return {
    code,
    message: substitute ? `${substitute} An admin of all collections sees the details.` : message,
  };
}
