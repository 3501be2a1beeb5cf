/**
 * Files that travel beside GraphQL, as streams. A module exports its routes, app/schema.ts lists them, and each is
 * served at `/files/NAME`.
 */
import type { Readable } from 'node:stream';
import { Semaphore } from 'async-mutex';
import type { Role } from '../auth/viewer.js';
import { invalidInput } from '../common/errors.js';
import { parseExactJson } from '../common/exact-json.js';
import { LIMITS } from '../common/limits.js';
import { addBasePath } from '../common/public-url.js';
import { checkStorable } from '../common/text.js';
import type { Context } from '../graphql/context.js';

export const FILES_PATH = '/files';

export interface FileRequest {
  readonly context: Context;
  /** The query string. Each value is text that PostgreSQL can store. */
  readonly query: Readonly<Partial<Record<string, string>>>;
}

export interface Upload {
  /** Fails with LIMIT_EXCEEDED past the route's `maxBytes`. */
  readonly body: Readable;
}

export interface Download {
  /** The download's file name. It may contain user text. */
  name: string;
  type: string;
  /** An error after the first chunk destroys the connection, so a truncated file is never mistaken for a complete one. */
  body: string | Uint8Array | Readable | AsyncIterable<string | Uint8Array>;
}

export type FileHandler<Request, Answer> = (request: Request) => Answer | Promise<Answer>;

export type FileRoute = { name: string; role: Role; scope: 'collection' | 'server' } & (
  | { method: 'GET'; handle: FileHandler<FileRequest, Download> }
  | { method: 'POST'; maxBytes: number; handle: FileHandler<FileRequest & Upload, object> }
);

/** A route's URL, relative to the server's origin. It needs a key or the dashboard's cookie. */
export function fileUrl(name: string, query: Record<string, string | number> = {}): string {
  const search = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, String(value)]));
  return `${addBasePath(FILES_PATH)}/${name}${search.size > 0 ? '?' : ''}${search.toString()}`;
}

/** The JSON value of the parameter `name`, or undefined if the URL has none. */
export function parseJsonParameter(query: FileRequest['query'], name: string): unknown {
  const text = query[name];
  let value: unknown;
  try {
    value = text === undefined ? undefined : parseExactJson(text);
  } catch {
    throw invalidInput(`Expected JSON for "${name}", but received "${text!.slice(0, 100)}".`);
  }
  checkStorable(value, name);
  return value;
}

export function parseFlag(query: FileRequest['query'], name: string, defaultValue: boolean): boolean {
  const text = query[name] ?? String(defaultValue);
  if (text === 'true' || text === 'false') return text === 'true';
  throw invalidInput(`Expected true or false for "${name}", but received "${text}".`);
}

/** Bounds the bodies that `readBody` holds at once, in MiB. */
const bodyBudget = new Semaphore(LIMITS.requestBytes / 2 ** 20);

/** Calls `use` with the whole body of a route whose `maxBytes` is at most `LIMITS.requestBytes`. */
export function readBody<Result>(
  { context, body }: FileRequest & Upload,
  use: (bytes: Buffer) => Promise<Result>,
): Promise<Result> {
  const length = Number(context.reply?.request.headers['content-length'] ?? LIMITS.requestBytes);
  const read = async (): Promise<Result> => use(Buffer.concat((await body.toArray()) as Buffer[]));
  return bodyBudget.runExclusive(read, Math.max(1, Math.ceil(length / 2 ** 20)));
}

/** Rejects a parameter other than `collection` and `names`, since ignoring a mistyped filter would give wrong results. */
export function checkParameters(query: FileRequest['query'], names: readonly string[]): void {
  const unknown = Object.keys(query).find((name) => name !== 'collection' && !names.includes(name));
  if (unknown !== undefined)
    throw invalidInput(
      `This route has no parameter "${unknown.slice(0, 100)}". Use any of: ${names.join(', ')}.`,
    );
}
