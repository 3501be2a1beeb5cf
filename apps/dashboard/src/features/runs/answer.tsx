import { Check, ImageOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { formatScore } from '@/features/runs/run';
import { formatCount } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { GridImageFields } from '@/shared/images/grid-image';
import { Tile, TileBadge } from '@/shared/images/tile';

const RunImageFields = graphql(
  `
    fragment RunImageFields on RunImage {
      key
      classes
      current {
        ...GridImageFields
      }
    }
  `,
  [GridImageFields],
);

export const AnswerFields = graphql(
  `
    fragment AnswerFields on Answer {
      index
      measure
      relevantCount
      score(metric: $metric)
      query {
        ...RunImageFields
      }
      results(first: $depth) {
        rank
        relevant
        image {
          ...RunImageFields
        }
      }
    }
  `,
  [RunImageFields],
);

type Answer = ResultOf<typeof AnswerFields>;

const MAX_QUERIES_PER_PAGE = 10;
/** The server's page size limit. */
const MAX_RESULTS = 1000;

/** How many results show for a metric: those that it counts, up to `MAX_RESULTS`. */
export function getResultLimit(metric: string): number {
  return Math.min(MAX_RESULTS, Number(metric.split('@')[1]) || 20);
}

/** The number of queries on a page, which together show at most `MAX_RESULTS` results of a measure. */
export function getPageSize(metric: string): number {
  return Math.min(MAX_QUERIES_PER_PAGE, Math.floor(MAX_RESULTS / getResultLimit(metric)));
}

/** An image of a run, which leads to a search, or a placeholder if it has left the collection. */
function RunImage({ image, children }: { image: Answer['query']; children?: ReactNode }): ReactNode {
  const collection = useCollection().name;
  const { current, key } = image;
  if (current) {
    return (
      <Tile image={current} href={getCollectionHref(collection, 'similar', { key: current.key })}>
        {children}
      </Tile>
    );
  }
  return (
    <div
      title={`${key} is no longer in the collection`}
      className="relative grid aspect-square place-items-center rounded-md bg-wash text-muted"
    >
      <ImageOff />
      <span className="sr-only">{key} is no longer in the collection</span>
      <div className="absolute inset-x-1.5 bottom-1.5 flex gap-1">{children}</div>
    </div>
  );
}

/** A ranking. The relevant results are marked, and the others say what they are. `isHighlighted` dims all but some. */
export function Ranking({
  answer,
  isHighlighted,
}: {
  answer: Answer;
  isHighlighted?: (classes: string[]) => boolean;
}): ReactNode {
  if (answer.results.length === 0) return <p className="text-muted">This query got no results.</p>;
  return (
    <div className="@container">
      <ol
        aria-label={`Results of ${answer.measure} for ${answer.query.key}`}
        className="grid grid-cols-4 gap-1.5 @sm:grid-cols-5 @3xl:grid-cols-10 @[120rem]:grid-cols-20"
      >
        {answer.results.map(({ rank, relevant, image }) => (
          <li
            key={rank}
            className={twMerge(
              'rounded-lg border-2 p-px',
              relevant ? 'border-success' : 'border-transparent',
              isHighlighted && !isHighlighted(image.classes) && 'not-hover:[&_img]:opacity-30',
            )}
          >
            <RunImage image={image}>
              {relevant ? (
                <TileBadge className="bg-[#15733f] px-1">
                  <Check className="my-1 size-3" />
                  <span className="sr-only">Relevant</span>
                </TileBadge>
              ) : (
                image.classes.length > 0 && <TileBadge>{image.classes.join(', ')}</TileBadge>
              )}
            </RunImage>
          </li>
        ))}
      </ol>
      {answer.results.length === MAX_RESULTS && (
        <p className="mt-2 text-xs text-muted">
          Only the first {formatCount(MAX_RESULTS)} results are shown.
        </p>
      )}
    </div>
  );
}

/** A ranking under a name and its score, to stand beside others. */
export function TitledRanking({
  title,
  metric,
  answer,
}: {
  title: string;
  metric: string;
  answer: Answer;
}): ReactNode {
  return (
    <div className="space-y-1.5">
      <h3 className="font-medium wrap-anywhere">
        {title}
        <span className="ml-2 font-normal text-muted tabular-nums">
          {metric} {formatScore(answer.score)}
        </span>
      </h3>
      <Ranking answer={answer} />
    </div>
  );
}

/** A query's image, with its rankings beside or below it. */
export function QueryRow({
  answer,
  details,
  children,
}: {
  answer: Answer;
  details?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { query, relevantCount } = answer;
  return (
    <li className="flex gap-x-5 gap-y-3 py-4 max-md:flex-col">
      <div className="flex shrink-0 gap-x-3 gap-y-1.5 md:w-36 md:flex-col">
        <div className="w-24 shrink-0 md:w-full">
          <RunImage image={query} />
        </div>
        <div className="min-w-0 text-xs wrap-anywhere">
          <p className="text-sm font-medium">{query.key}</p>
          <p className="text-muted">
            {[...query.classes, `${formatCount(relevantCount)} relevant`].join(' · ')}
          </p>
          {details}
        </div>
      </div>
      <div className="min-w-0 flex-1">{children}</div>
    </li>
  );
}
