import { graphql, type ResultOf } from '@/api/graphql';
import { JobFields } from '@/api/job';

/** What a list shows of a run. */
export const RunFields = graphql(
  `
    fragment RunFields on EvaluationRun {
      id
      name
      createdAt
      measures
      metrics
      job {
        ...JobFields
      }
      outline {
        queries
        classes
        cutoffs
        groundTruth
        view
        description
      }
      results {
        measure
        map
      }
    }
  `,
  [JobFields],
);

export const RunQuery = graphql(
  `
    query Run($collection: String!, $id: ID!) {
      collection(name: $collection) {
        run(id: $id) {
          ...RunFields
          notes
          chance {
            metric
            value
          }
          reports {
            format
            name
            url
          }
          results {
            measure
            map
            seconds
            exact
            precisionRecall
            precisionCurve
            metrics {
              name
              mean
              low
              high
              beats
            }
          }
        }
      }
    }
  `,
  [RunFields],
);

export type ListedRun = ResultOf<typeof RunFields>;
type WholeRun = NonNullable<NonNullable<ResultOf<typeof RunQuery>['collection']>['run']>;
export type Result = WholeRun['results'][number];
export type Run = Omit<WholeRun, 'results'> & { results: Result[] };

export function formatScore(score: number): string {
  return score.toFixed(3);
}

/** The metrics that are tested for significance and broken down by class. */
export function getHeadlineMetrics({ outline }: Pick<ListedRun, 'outline'>): string[] {
  return [...outline.cutoffs.map((k) => `P@${k}`), 'mAP'];
}

/** The best mAP first. */
export function sortByMap<Scored extends { map: number | null }>(results: readonly Scored[]): Scored[] {
  return results.toSorted((a, b) => (b.map ?? 0) - (a.map ?? 0));
}

/** a, b, … z, aa, as in the reports. */
export function getRowLetter(index: number): string {
  return (index < 26 ? '' : getRowLetter(Math.floor(index / 26) - 1)) + (10 + (index % 26)).toString(36);
}

/** Distinguishable from each other, and on a light or dark background. */
const COLOURS = ['#6d6af0', '#e0700b', '#0f9b8e', '#dd3d8a', '#6a9c12', '#1391d6', '#b062f0', '#a58048'];

export interface Series extends Result {
  colour: string;
}

/** The measures that the charts show, in the run's order: the best, if there are more than colours. */
export function getChartSeries({ results }: Run): Series[] {
  const best = sortByMap(results).slice(0, COLOURS.length);
  return results
    .filter((result) => best.includes(result))
    .map((result, index) => ({ ...result, colour: COLOURS[index] }));
}
