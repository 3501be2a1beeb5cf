import assert from 'node:assert/strict';
import type { Session } from './session.js';

const PAGE = 20;

export async function pageRows(session: Session): Promise<void> {
  const { watch, keys } = session;
  const page = (args: string, count = ''): (() => Promise<void>) => {
    const field = `images(first: ${PAGE}, ${args}) { ${count} nodes { key labels thumbnailUrl } }`;
    return async () => assert.equal((await session.read<{ nodes: unknown[] }>(field)).nodes.length, PAGE);
  };
  const last = keys.length - PAGE;
  const { pageInfo } = await session.read<{ pageInfo: { endCursor: string } }>(
    `images(first: 1, offset: ${last - 1}) { pageInfo { endCursor } }`,
  );
  const label = keys[last].split('/')[0];
  await watch.few('the first page, with the count', page('', 'totalCount'));
  await watch.few('the last page, by cursor', page(`after: "${pageInfo.endCursor}"`));
  await watch.scan('the last page, by offset', page(`offset: ${last}`));
  await watch.few(
    'a page of a label, with its count',
    page(`filter: { labels: ["${label}"] }`, 'totalCount'),
  );
  await watch.few(
    'a page of the unlabelled, with their count',
    page('filter: { unlabelled: true }', 'totalCount'),
  );
  await watch.scan(
    'a page by metadata, with its count',
    page('filter: { metadata: { site: "north" } }', 'totalCount'),
  );
}
