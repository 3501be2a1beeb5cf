/** File routes that are called with `?collection=NAME`. */
import type { Collection } from '../../generated/prisma/client.js';
import type { Role } from '../../platform/auth/viewer.js';
import { invalidInput } from '../../platform/common/errors.js';
import type { Download, FileHandler, FileRequest, FileRoute, Upload } from '../../platform/http/files.js';
import { requireCollection } from './lookup.js';

export interface CollectionRequest extends FileRequest {
  /** The caller is authorised for it. Scope any other lookup by its id. */
  readonly collection: Collection;
}

function withCollection<Request extends FileRequest, Result>(
  handle: FileHandler<Request & CollectionRequest, Result>,
): FileHandler<Request, Result> {
  return async (request) => {
    const { context, query } = request;
    if (query.collection === undefined) throw invalidInput('Add "?collection=NAME" to the URL.');
    return handle({ ...request, collection: await requireCollection(context, query.collection) });
  };
}

/** `GET /files/NAME?collection=…` */
export function defineDownload(
  name: string,
  { role }: { role: Role },
  handle: FileHandler<CollectionRequest, Download>,
): FileRoute {
  return { name, role, scope: 'collection', method: 'GET', handle: withCollection(handle) };
}

/** `POST /files/NAME?collection=…` with the file as the body. What `handle` returns is sent as JSON. */
export function defineUpload(
  name: string,
  options: { role: Role; maxBytes: number },
  handle: FileHandler<CollectionRequest & Upload, object>,
): FileRoute {
  return {
    name,
    ...options,
    scope: 'collection',
    method: 'POST',
    handle: withCollection<FileRequest & Upload, object>(handle),
  };
}
