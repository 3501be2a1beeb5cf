import type { Match } from '@kolmo/search';
import { Client } from '../server/client.js';
import { readExample, REQUEST_CONCURRENCY } from '../server/examples.js';
import { mapFiles, throwFirstFailure } from '../terminal/file-failures.js';
import { Progress } from '../terminal/progress.js';
import { type QueryResult, reportSearch } from './search-report.js';
import type { SearchOptions } from './search.js';

const MAX_PAGE_SIZE = 1000;

const SIMILAR = `query ($collection: String!, $to: Example!, $region: Region, $like: [Example!], $unlike: [Example!],
  $measure: String, $maxDistance: Float, $minScore: Float, $first: Int, $after: String) {
  similar(collection: $collection, to: $to, region: $region, like: $like, unlike: $unlike, measure: $measure,
    maxDistance: $maxDistance, minScore: $minScore, first: $first, after: $after) {
    exact measure pageInfo { hasNextPage endCursor }
    nodes {
      distance score verdict image { key thumbnailUrl }
      alignment { polygon { x y } examplePolygon { x y } inlierCount }
    }
  }
}`;

const PREVIEW = `query ($collection: String!, $base64: String!) { examplePreview(collection: $collection, base64: $base64) }`;

interface SimilarPage {
  exact: boolean;
  measure: string;
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: (Omit<Match, 'id'> & { image: { key: string; thumbnailUrl: string } })[];
}

/** Reads `--like` or `--unlike` files. The server decodes each once, so that a failure names that file and not a query. */
async function readFurtherExamples(
  client: Client,
  collection: string,
  paths: readonly string[] = [],
): Promise<{ base64: string }[]> {
  const { results, unreadable } = await mapFiles(paths, REQUEST_CONCURRENCY, async (path) => {
    const example = await readExample(path);
    await client.request(PREVIEW, { collection, ...example });
    return example;
  });
  throwFirstFailure(unreadable);
  return results;
}

export async function searchCollection(
  queryPaths: readonly string[],
  collection: string,
  options: SearchOptions,
): Promise<void> {
  const { k: resultCount, region, maxDistance, minScore } = options;
  const client = await Client.connect(options);
  const like = await readFurtherExamples(client, collection, options.like);
  const unlike = await readFurtherExamples(client, collection, options.unlike);
  const variables = {
    collection,
    region,
    like,
    unlike,
    maxDistance,
    minScore,
    measure: options.measure?.spec,
  };
  let measure = variables.measure;

  async function runQuery(query: string): Promise<QueryResult> {
    const to = await readExample(query);
    const matches: QueryResult['matches'] = [];
    for (let after: string | null = null; ;) {
      const first = Math.min(MAX_PAGE_SIZE, resultCount - matches.length);
      const { similar }: { similar: SimilarPage } = await client.request(SIMILAR, {
        ...variables,
        to,
        first,
        after,
      });
      for (const { image, alignment, ...match } of similar.nodes) {
        const source = (): Promise<Uint8Array> => client.download(image.thumbnailUrl);
        matches.push({ path: image.key, ...match, alignment: alignment ?? undefined, source });
      }
      measure = similar.measure;
      after = similar.pageInfo.endCursor;
      if (!similar.pageInfo.hasNextPage || matches.length >= resultCount)
        return { query, matches, exact: similar.exact };
    }
  }

  const outcomes = await Progress.during('Searching', queryPaths.length, (progress) =>
    mapFiles(queryPaths, REQUEST_CONCURRENCY, (query) => runQuery(query).finally(() => progress.advance())),
  );
  await reportSearch(outcomes, { scope: `the collection "${collection}"`, details: { measure } }, options);
}
