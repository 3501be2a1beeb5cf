import { builder } from '../../platform/graphql/builder.js';
import { parseOffset, parsePageSize } from '../../platform/graphql/paging.js';

/** These lists are ranked again after each change, so they are paged by offset rather than by cursor. */
export const offsetArgs = builder.args((t) => ({
  first: t.int({ defaultValue: 20 }),
  offset: t.int({ description: 'Skips this many.' }),
}));

export function getPageOffsets(args: {
  first?: number | null;
  offset?: number | null;
}): [start: number, end: number] {
  const start = parseOffset(args.offset);
  return [start, start + parsePageSize(args.first)];
}
