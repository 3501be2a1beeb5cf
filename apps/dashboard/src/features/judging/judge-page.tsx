import { Scale, Shuffle } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { STEADY } from '@/api/cache';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { fetchNextGroupQuery } from '@/api/group-queries';
import { NO_PAGE, useApi, usePaged } from '@/api/hooks';
import { useMeasures } from '@/api/measures';
import { Button } from '@/components/button';
import { Checkbox, SelectField } from '@/components/field';
import { Page, PageBody, PanelSection } from '@/components/page';
import { PagedList } from '@/components/paged-list';
import { Empty, Loaded } from '@/components/states';
import { isGradingStep, JudgePool } from '@/features/judging/judge-pool';
import { formatCount } from '@/lib/format';
import { href, setParams } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { showError } from '@/lib/toast';
import { useHistoryKeys } from '@/shared/history/hooks';
import { ImageRow } from '@/shared/images/image-row';

const PoolQuery = graphql(`
  query JudgementPool($collection: String!, $query: String!, $measures: [String!]!, $depth: Int!) {
    collection(name: $collection) {
      image(key: $query) {
        key
        thumbnailUrl
        previewUrl
      }
    }
    judgementPool(
      collection: $collection
      query: $query
      measures: $measures
      depth: $depth
      includeJudged: true
    ) {
      image {
        key
        thumbnailUrl
        previewUrl
      }
    }
  }
`);

const JudgedQuery = graphql(`
  query JudgedQueries($collection: String!, $after: String) {
    collection(name: $collection) {
      judgedQueries(first: 50, after: $after) {
        nodes {
          key
          judgedCount
          relevantCount
          image {
            thumbnailUrl
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

const KeyAtQuery = graphql(`
  query KeyAt($collection: String!, $offset: Int!) {
    collection(name: $collection) {
      images(first: 1, offset: $offset) {
        nodes {
          key
        }
      }
    }
  }
`);

const DEPTHS = [5, 10, 20, 50];
const DEFAULT_DEPTH = 10;
/** Fast measures that compare different properties. */
const OTHER_MEASURES = ['context', 'rgb'];

interface Pooling {
  measures: string[];
  depth: number;
}

export function JudgePage(): ReactNode {
  const { name: collection, imageCount, defaultMeasure } = useCollection();
  const params = useSearchParams();
  const query = params.get('key');
  const pooling = {
    measures: params.has('pool') ? params.getAll('pool') : [...new Set([defaultMeasure, ...OTHER_MEASURES])],
    depth: Number(params.get('depth')) || DEFAULT_DEPTH,
  };
  const group = params.get('group');
  const fetchRandomKey = async (): Promise<string | undefined> => {
    const offset = Math.floor(Math.random() * imageCount);
    return (await request(KeyAtQuery, { collection, offset })).collection?.images.nodes.at(0)?.key;
  };
  const drawRandomQuery = (): void =>
    void (group ? fetchNextGroupQuery(collection, group, query) : fetchRandomKey()).then(
      (key) => setParams({ key }),
      showError,
    );
  useShortcuts('Judging', [{ keys: 'n', label: 'Draw another query', run: drawRandomQuery }]);
  useHistoryKeys(isGradingStep);
  const drawButton = (
    <Button icon={Shuffle} disabled={imageCount < 2} onClick={drawRandomQuery}>
      {group ? 'Next query' : 'Draw a query'}
    </Button>
  );
  return (
    <Page
      title="Judge"
      detail={group && `Group “${group}”`}
      actions={drawButton}
      panel={{ title: 'Pool', content: <PoolPanel {...pooling} /> }}
    >
      {query ? <Judging query={query} {...pooling} /> : <JudgedQueries />}
    </Page>
  );
}

function Judging(variables: Pooling & { query: string }): ReactNode {
  const pool = useApi(PoolQuery, { collection: useCollection().name, ...variables }, { meta: STEADY });
  return (
    <Loaded query={pool} what="the results">
      {({ collection, judgementPool }) =>
        collection?.image && (
          <JudgePool
            key={JSON.stringify(variables)}
            query={collection.image}
            results={judgementPool.map(({ image }) => image)}
          />
        )
      }
    </Loaded>
  );
}

function JudgedQueries(): ReactNode {
  const collection = useCollection().name;
  const params = useSearchParams();
  const queries = usePaged(
    ['JudgedQueries', collection],
    async (after, signal) =>
      (await request(JudgedQuery, { collection, after }, signal)).collection?.judgedQueries ?? NO_PAGE,
  );
  const empty = (
    <Empty icon={Scale} title="Nothing is judged yet">
      Draw a query, and grade its results with the keys 0 to 3. They are pooled from several measures, so that
      the grades favour none.
    </Empty>
  );
  return (
    <PageBody>
      <PagedList list={queries} label="Judged queries" empty={empty}>
        {({ key, image, judgedCount, relevantCount }) => (
          <li key={key} className="flex">
            <ImageRow
              href={href('/collection/judge/', { key }, params)}
              src={image?.thumbnailUrl}
              title={key}
            >
              {formatCount(judgedCount)} judged, {formatCount(relevantCount)} relevant
            </ImageRow>
          </li>
        )}
      </PagedList>
    </PageBody>
  );
}

function PoolPanel({ measures, depth }: Pooling): ReactNode {
  const names = useMeasures().data?.measures.map(({ name }) => name) ?? [];
  return (
    <>
      <PanelSection title="Depth">
        <SelectField
          label="Results of each measure"
          value={depth}
          onChange={(event) => setParams({ depth: event.target.value })}
        >
          {[...new Set([...DEPTHS, depth])].map((option) => (
            <option key={option}>{option}</option>
          ))}
        </SelectField>
      </PanelSection>
      <PanelSection title="Measures">
        {[...new Set([...names, ...measures])].map((name) => (
          <Checkbox
            key={name}
            label={name}
            checked={measures.includes(name)}
            disabled={measures.length === 1 && measures[0] === name}
            onChange={(event) =>
              setParams({
                pool: event.target.checked ? [...measures, name] : measures.filter((other) => other !== name),
              })
            }
          />
        ))}
      </PanelSection>
    </>
  );
}
