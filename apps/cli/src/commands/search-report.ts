/** The output of `kolmo search`, for a directory and for a server's collection. */
import type { Match } from '@kolmo/search';
import type { SheetImage } from '../reports/contact-sheet.js';
import { type FileOutcomes, throwFirstFailure } from '../terminal/file-failures.js';
import { parseView } from '../terminal/options.js';
import { count, formatScore, print, printable, printJson, printTable, warn } from '../terminal/output.js';
import type { SearchOptions } from './search.js';

export interface QueryResult {
  /** The path as the user gave it. */
  query: string;
  matches: (Omit<Match, 'id'> & Pick<SheetImage, 'path' | 'source'>)[];
  exact: boolean;
}

interface SearchSummary {
  /** What was searched, as messages name it. */
  scope: string;
  /** Further fields of the JSON. */
  details: object;
}

function printMatches({ matches }: QueryResult, scope: string, options: SearchOptions): void {
  if (matches.length === 0) return warn(`Nothing matches in ${scope}.`);
  const rows = matches.map(({ path, score, verdict, distance }, rank) => [
    String(rank + 1),
    formatScore(score),
    verdict.toLowerCase(),
    distance.toFixed(4),
    path,
  ]);
  const firstWeakRank = matches.findIndex(({ verdict }) => verdict === 'WEAK');
  printTable(['#', 'score', 'verdict', 'distance', 'path'], rows, { ruleBeforeRow: firstWeakRank });
  if (firstWeakRank !== 0) return;
  warn(`Nothing in ${scope} is close to the example. Every match is weak.`);
  if (!options.measure) warn('If the example is a crop or a screenshot, try --measure keypoints.');
}

async function writeSheet(
  outputPath: string,
  results: readonly QueryResult[],
  scope: string,
  options: SearchOptions,
): Promise<void> {
  const { writeContactSheet } = await import('../reports/contact-sheet.js');
  await writeContactSheet(outputPath, {
    title: `Search in ${scope}`,
    summary: `${count(results.length, 'example')}, each followed by its matches from the best down.`,
    view: parseView(options),
    sections: results.map(({ query, matches }) => ({
      heading: query,
      images: [
        {
          path: query,
          caption: 'query',
          source: { path: query, region: options.region },
          isHighlighted: true,
        },
        ...matches.map(({ path, source, score, verdict, alignment }, rank) => ({
          path,
          source,
          polygon: alignment?.polygon,
          caption: `${rank + 1}. ${verdict.toLowerCase()}, ${formatScore(score)}`,
        })),
      ],
    })),
  });
}

/** Prints the results, and then throws if a query could not be read. */
export async function reportSearch(
  { results, unreadable }: FileOutcomes<QueryResult>,
  { scope, details }: SearchSummary,
  options: SearchOptions,
): Promise<void> {
  const isSingleQuery = results.length + unreadable.length === 1;
  if (isSingleQuery) throwFirstFailure(unreadable);
  if (options.json) {
    const queries = results.map(({ query, matches, exact }) => ({
      query,
      results: matches.map((match) => ({ ...match, source: undefined })),
      exact,
    }));
    printJson({ ...(isSingleQuery && queries[0]), ...details, queries, unreadable });
  } else {
    for (const [index, result] of results.entries()) {
      if (!isSingleQuery) print(`${index > 0 ? '\n' : ''}${printable(result.query)}:`);
      printMatches(result, scope, options);
    }
  }
  if (options.html) await writeSheet(options.html, results, scope, options);
  throwFirstFailure(unreadable, options.json);
}
