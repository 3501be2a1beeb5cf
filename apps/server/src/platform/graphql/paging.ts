import { KolmoError } from '@kolmo/core';
import { invalidInput } from '../common/errors.js';
import { checkLimit, LIMITS } from '../common/limits.js';
import { builder } from './builder.js';

export interface PageInfo {
  hasNextPage: boolean;
  endCursor: string | null;
}

export interface Page<Node> {
  nodes: Node[];
  pageInfo: PageInfo;
}

export const PageInfoType = builder.objectRef<PageInfo>('PageInfo').implement({
  fields: (t) => ({
    hasNextPage: t.exposeBoolean('hasNextPage'),
    endCursor: t.exposeString('endCursor', { nullable: true }),
  }),
});

type Ref<Shape> = ReturnType<typeof builder.objectRef<Shape>>;

/** The type of a page of `node`s, named after it. */
export function definePageType<Node>(node: Pick<Ref<Node>, 'name' | '$inferType'>): Ref<Page<Node>> {
  const page = builder.objectRef<Page<Node>>(`${node.name}Page`);
  page.implement({
    fields: (t) => ({
      nodes: t.field({ type: [node as Ref<unknown>], resolve: ({ nodes }) => nodes }),
      pageInfo: t.field({ type: PageInfoType, resolve: ({ pageInfo }) => pageInfo }),
    }),
  });
  return page;
}

export function parseOffset(offset: number | null | undefined): number {
  if (offset && offset < 0) throw invalidInput(`Expected 0 or more for "offset", but received ${offset}.`);
  return offset ?? 0;
}

export function parsePageSize(first: number | null | undefined): number {
  if (typeof first !== 'number' || first < 0) {
    throw invalidInput(`Expected 0 to ${LIMITS.pageSize} for "first", but received ${first}.`);
  }
  checkLimit(first, LIMITS.pageSize, 'results a page');
  return first;
}

/** Makes a page of rows that were fetched with a limit of `size + 1`. `position` is what they are sorted by. */
export function toPage<Node>(rows: Node[], size: number, position: (node: Node) => string): Page<Node> {
  const nodes = rows.slice(0, size);
  const last = nodes.at(-1);
  const endCursor = last ? Buffer.from(position(last)).toString('base64url') : null;
  return { nodes, pageInfo: { hasNextPage: rows.length > size, endCursor } };
}

/** The position in a cursor of `toPage`. */
export function parseCursor(cursor: string | null | undefined): string | undefined {
  if (!cursor) return undefined;
  const position = Buffer.from(cursor, 'base64url').toString();
  if (Buffer.from(position).toString('base64url') !== cursor || position.includes('\0')) {
    throw new KolmoError('INVALID_CURSOR', 'Pass the endCursor of the page before as "after", unchanged.');
  }
  return position;
}
