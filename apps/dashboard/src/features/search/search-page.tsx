import { Images, LocateFixed, Map as MapIcon, ScanSearch } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { getButtonClass } from '@/components/button';
import { Page } from '@/components/page';
import { Empty } from '@/components/states';
import { ExamplePanel, ExampleStrip, RegionButton } from '@/features/search/example';
import { FeedbackStrip } from '@/features/search/feedback';
import { Results } from '@/features/search/results';
import { ScanResults } from '@/features/search/scan-results';
import { useSearch, type Search } from '@/shared/examples/search';
import { SourceResults } from '@/features/search/source-results';
import { getCollectionHref, href, setParams, SOURCE_MEASURE } from '@/lib/params';
import { SearchByFileButton } from '@/shared/examples/search-by-file';
import { toFilterParams } from '@/shared/filter/filter';
import { FilterPanel } from '@/shared/filter/filter-panel';
import { FilterSummary } from '@/shared/filter/filter-summary';
import { ViewOptions } from '@/shared/images/view-options';
import { MeasurePanel } from '@/shared/measures/measure-panel';

export function SearchPage(): ReactNode {
  const search = useSearch();
  const scan = useSearchParams().get('scan');
  if (!search && !scan) return <StartPage />;
  const findsSource = search?.measure === SOURCE_MEASURE && !scan;
  return (
    <Page
      title={findsSource ? 'Find the source' : 'More like this'}
      actions={
        <>
          {search && <ModeLink findsSource={findsSource} />}
          {search && <MapLink />}
          {search && <RegionButton {...search} />}
          <SearchByFileButton />
          {!findsSource && <ViewOptions />}
        </>
      }
      panel={
        search
          ? {
              title: 'Search options',
              content: <SearchPanel search={search} />,
              summary: (
                <>
                  <ExampleStrip {...search} />
                  <FilterSummary />
                </>
              ),
            }
          : undefined
      }
    >
      {search && !findsSource && <FeedbackStrip search={search} />}
      {scan ? (
        <ScanResults key={scan} id={scan} closable={search !== null} />
      ) : findsSource ? (
        <SourceResults key={JSON.stringify(search)} search={search} />
      ) : (
        search && <Results key={JSON.stringify({ ...search, like: null, unlike: null })} search={search} />
      )}
    </Page>
  );
}

/** Switches between the two searches, and keeps the example, its region and the filter. */
function ModeLink({ findsSource }: { findsSource: boolean }): ReactNode {
  const { defaultMeasure } = useCollection();
  const params = useSearchParams();
  const similarMeasure = defaultMeasure === SOURCE_MEASURE ? 'auto' : null;
  const changes = {
    measure: findsSource ? similarMeasure : SOURCE_MEASURE,
    like: null,
    unlike: null,
    scan: null,
  };
  return (
    <Link
      href={href('/collection/similar/', changes, params)}
      prefetch={false}
      className={getButtonClass('ghost', 'max-md:w-8 max-md:px-0')}
    >
      {findsSource ? <Images /> : <LocateFixed />}
      <span className="max-md:sr-only">{findsSource ? 'More like this' : 'Find the source'}</span>
    </Link>
  );
}

function MapLink(): ReactNode {
  return (
    <Link
      href={href('/collection/map/', { scan: null, preview: null }, useSearchParams())}
      prefetch={false}
      title="Show on the map"
      className={getButtonClass('ghost', 'w-8 px-0')}
    >
      <MapIcon />
      <span className="sr-only">Show on the map</span>
    </Link>
  );
}

function SearchPanel({ search }: { search: Search }): ReactNode {
  return (
    <>
      <ExamplePanel {...search} />
      <MeasurePanel spec={search.measure} onChange={(measure) => setParams({ measure, scan: null })} />
      <FilterPanel
        filter={search.filter}
        onChange={(filter) => setParams({ ...toFilterParams(filter), scan: null })}
      />
    </>
  );
}

function StartPage(): ReactNode {
  const { name } = useCollection();
  return (
    <Page title="Search">
      <Empty
        icon={ScanSearch}
        title="Search by example"
        actions={
          <>
            <SearchByFileButton prominent />
            <Link href={getCollectionHref(name)} className={getButtonClass()}>
              Pick from the gallery
            </Link>
          </>
        }
      >
        Drop or paste an image anywhere to see the ones like it. It is not added to the collection.
      </Empty>
    </Page>
  );
}
