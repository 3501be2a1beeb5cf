import { request } from '@/api/client';
import { graphql } from '@/api/graphql';

const NextGroupQuery = graphql(`
  query NextGroupQuery($collection: String!, $group: String!, $after: String) {
    collection(name: $collection) {
      nextGroupQuery(group: $group, after: $after)
    }
  }
`);

/** The key of the group's query that follows the key `after`, or of its first query. */
export async function fetchNextGroupQuery(
  collection: string,
  group: string,
  after?: string | null,
): Promise<string> {
  const key = (await request(NextGroupQuery, { collection, group, after })).collection?.nextGroupQuery;
  if (!key) throw new Error(`The group “${group}” has no queries.`);
  return key;
}
